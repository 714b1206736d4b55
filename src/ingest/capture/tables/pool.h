/* Structs of one size that come and go, in huge pages: sessions are reached at random, and through malloc's
 * small pages each visit would also miss the TLB. */
#pragma once

#include <stddef.h>

/* Starts as {.item_size = ...}. */
typedef struct pool {
    size_t item_size;
    struct pool_chunk *chunk;
    size_t used; /* of the newest chunk */
    void *spare;
} pool;

/* Not zeroed; NULL when out of memory. */
void *pool_take(pool *self);
void pool_give_back(pool *self, void *item);
void pool_free(pool *self);
