/* Numbers the agents, or the keys, of many threads' records. A cache that they share without a lock answers
 * for nearly every row, so that each distinct text is scrubbed and stored about once. */
#pragma once

#include "base/dictionary.h"

#include <pthread.h>
#include <stdatomic.h>

/* A way of the cache holds an id under the top 43 bits of its text's hash. The text itself is not compared,
 * which would be a second wait for memory in every row: under a random secret, a new text passes for
 * another once in 2^41 times. */
enum { TEXT_ID_BITS = 21, CACHE_WAYS = 4 };
#define TEXT_ID_MASK (((uint64_t)1 << TEXT_ID_BITS) - 1)

typedef struct text_ids {
    _Atomic uint64_t *cache;
    size_t bucket_count;

    char apart[64]; /* what follows is written, and would slow the readers of its cache line */
    pthread_mutex_t lock;
    dictionary texts;
    atomic_size_t bytes;
    atomic_bool is_full; /* ids are running out */
} text_ids;

/* False when out of memory; free it all the same. */
bool text_ids_init(text_ids *self, size_t cache_bytes);
/* Hands over the texts, and starts again. */
dictionary text_ids_take(text_ids *self);
void text_ids_free(text_ids *self);

static inline _Atomic uint64_t *text_ids_bucket(const text_ids *self, uint64_t hash) {
    return self->cache + (hash & (self->bucket_count - 1)) * CACHE_WAYS;
}

/* NO_ID when the cache lacks it. */
static inline uint32_t text_ids_find(const text_ids *self, uint64_t hash) {
    _Atomic uint64_t *bucket = text_ids_bucket(self, hash);
    /* Only the right way is left with nothing but its id, so the least will do, without a branch. */
    uint64_t least = UINT64_MAX;
    for (size_t way = 0; way < CACHE_WAYS; way++) {
        uint64_t rest = atomic_load_explicit(&bucket[way], memory_order_relaxed) ^ (hash & ~TEXT_ID_MASK);
        least = MIN(least, rest);
    }
    return least <= TEXT_ID_MASK ? (uint32_t)least - 1 : NO_ID;
}

/* Stores `text` as what the hash stands for. NO_ID when out of memory. */
uint32_t text_ids_add(text_ids *self, uint64_t hash, slice text);
