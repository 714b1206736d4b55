/* What may come again: retransmitted, or on the next interface of its way. A cache of fixed size, as to
 * forget one early only risks taking a late copy of it for new. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

#define WORD_LIST(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})
/* A key from a topic's four letters and a list of numbers. It has no secret, so that every run forgets the
 * same entries. */
#define RECENT_KEY(topic, ...)                                                                               \
    XXH3_64bits(WORD_LIST((uint64_t)(topic)[0] << 24 | (topic)[1] << 16 | (topic)[2] << 8 | (topic)[3],      \
                          __VA_ARGS__))

/* Starts as {.most_bytes = ...}. */
typedef struct recent_cache {
    size_t most_bytes, bucket_count;
    struct recent_entry *slots; /* NULL until the first is added */
} recent_cache;

/* The key's value, or 0 when there is none from within `seconds` of `now`, which is in microseconds. */
uint64_t recent_find(const recent_cache *self, uint64_t key, int64_t now, int64_t seconds);
/* Takes the place of the key's own entry, or else of an old one. False when out of memory. */
bool recent_add(recent_cache *self, uint64_t key, int64_t now, uint64_t value);
void recent_prefetch(const recent_cache *self, uint64_t key);
void recent_free(recent_cache *self);
