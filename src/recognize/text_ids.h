/* Numbers the texts of many threads' records. A cache that they share without a lock answers for nearly every
 * row, so that each distinct text is scrubbed and stored about once. */
#pragma once

#include "base/dictionary.h"

#include <pthread.h>
#include <stdatomic.h>

/* A way of the cache holds an id under the top 43 bits of its text's hash. The text itself is not compared,
 * which would be a second wait for memory in every row: under a random secret, a new text passes for
 * another once in 2^41 times. */
enum { TEXT_ID_BITS = 21, CACHE_WAYS = 4 };
#define TEXT_ID_MASK (((uint64_t)1 << TEXT_ID_BITS) - 1)

/* Starts as {0}, and is of use once it has a size. */
typedef struct id_cache {
    _Atomic uint64_t *ways;
    size_t bucket_count;
    uint64_t salt; /* another one forgets every id, without a write to the ways */
} id_cache;

/* Empties it, and gives it at most so many bytes. False when out of memory. */
bool id_cache_resize(id_cache *self, size_t bytes);
void id_cache_forget(id_cache *self);
void id_cache_put(id_cache *self, uint64_t hash, uint32_t id);
void id_cache_free(id_cache *self);

static inline _Atomic uint64_t *id_cache_bucket(const id_cache *self, uint64_t hash) {
    return self->ways + (hash & (self->bucket_count - 1)) * CACHE_WAYS;
}

/* NO_ID when the cache lacks it. */
static inline uint32_t id_cache_find(const id_cache *self, uint64_t hash) {
    _Atomic uint64_t *bucket = id_cache_bucket(self, hash);
    /* Only the right way is left with nothing but its id, so the least will do, without a branch. */
    uint64_t least = UINT64_MAX, tag = (hash ^ self->salt) & ~TEXT_ID_MASK;
    for (size_t way = 0; way < CACHE_WAYS; way++) {
        uint64_t rest = atomic_load_explicit(&bucket[way], memory_order_relaxed) ^ tag;
        least = MIN(least, rest);
    }
    return least <= TEXT_ID_MASK ? (uint32_t)least - 1 : NO_ID;
}

typedef struct text_ids {
    id_cache cache;

    char apart[64]; /* what follows is written, and would slow the readers of its cache line */
    pthread_mutex_t lock;
    dictionary texts;
    atomic_size_t bytes;
    atomic_bool is_full; /* ids are running out */
    char apart_from_next[64];
} text_ids;

/* Its cache has no size yet. */
void text_ids_init(text_ids *self);
/* Stores `text` as what the hash stands for. NO_ID when out of memory. */
uint32_t text_ids_add(text_ids *self, uint64_t hash, slice text);
/* Hands over the texts, and starts again. */
dictionary text_ids_take(text_ids *self);
void text_ids_free(text_ids *self);
