#include "ingest/capture/tables/recent.h"

#include "base/memory.h"

typedef struct recent_entry {
    uint32_t tag, second;
    uint64_t value;
} recent_entry;

/* A bucket is one cache line. */
enum { WAYS = 4, BUCKET_BYTES = WAYS * sizeof(recent_entry), MOST_BYTES = 16 << 20 };

static recent_entry *bucket_of(const recent_cache *self, uint64_t key) {
    return self->slots + ((key & UINT32_MAX) * self->bucket_count >> 32) * WAYS;
}

/* Never 0, which marks a free slot. */
static uint32_t tag_of(uint64_t key) {
    return (uint32_t)(key >> 32) | 1;
}

static int64_t age_of(const recent_entry *each, int64_t now) {
    int64_t seconds = (int32_t)((uint32_t)(now / G_USEC_PER_SEC) - each->second);
    return each->tag ? ABS(seconds) : INT64_MAX;
}

uint64_t recent_find(const recent_cache *self, uint64_t key, int64_t now, int64_t seconds) {
    for (size_t way = 0; self->slots && way < WAYS; way++) {
        recent_entry *each = bucket_of(self, key) + way;
        if (each->tag == tag_of(key) && age_of(each, now) <= seconds)
            return each->value;
    }
    return 0;
}

bool recent_add(recent_cache *self, uint64_t key, int64_t now, uint64_t value) {
    self->bucket_count = MIN(self->most_bytes, MOST_BYTES) / BUCKET_BYTES;
    if (!self->slots && !(self->slots = pages_new(self->bucket_count * BUCKET_BYTES)))
        return false;
    /* A bucket runs from the newest to the oldest. */
    recent_entry *bucket = bucket_of(self, key);
    size_t way = 0;
    while (way < WAYS - 1 && bucket[way].tag != tag_of(key))
        way++;
    memmove(bucket + 1, bucket, way * sizeof *bucket);
    *bucket = (recent_entry){tag_of(key), (uint32_t)(now / G_USEC_PER_SEC), value};
    return true;
}

void recent_prefetch(const recent_cache *self, uint64_t key) {
    if (self->slots)
        __builtin_prefetch(bucket_of(self, key));
}

void recent_free(recent_cache *self) {
    pages_free(self->slots, self->bucket_count * BUCKET_BYTES);
    self->slots = NULL;
}
