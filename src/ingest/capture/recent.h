/* Requests that may come again: retransmitted, or on the next interface of their way. A cache of fixed size,
 * as to forget one early only risks listing a late copy of it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct recent_request {
    uint32_t tag, second;
    uint32_t content, handset; /* hashes, for the caller to fill */
} recent_request;

typedef struct recent_cache {
    recent_request *slots; /* NULL until the first is added */
    size_t most_bytes, bucket_count;
} recent_cache;

/* `now` is in microseconds. NULL when there is none from the last two minutes. */
recent_request *recent_find(const recent_cache *self, uint64_t key, int64_t now);
/* Takes the place of the key's own entry, or else of an old one. NULL when out of memory. */
recent_request *recent_add(recent_cache *self, uint64_t key, int64_t now);
void recent_prefetch(const recent_cache *self, uint64_t key);
void recent_free(recent_cache *self);
