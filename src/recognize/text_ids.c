#include "recognize/text_ids.h"

/* The rest is for the batches that are under way when it fills. */
enum { MOST_TEXTS = 3 << (TEXT_ID_BITS - 2) };

static size_t cache_size(const text_ids *self) {
    return self->bucket_count * CACHE_WAYS * sizeof *self->cache;
}

bool text_ids_init(text_ids *self, size_t cache_bytes) {
    *self = (text_ids){.bucket_count = 1, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    while (self->bucket_count < TEXT_ID_MASK && 2 * cache_size(self) <= cache_bytes)
        self->bucket_count *= 2;
    return (self->cache = pages_new(cache_size(self)));
}

uint32_t text_ids_add(text_ids *self, uint64_t hash, slice text) {
    pthread_mutex_lock(&self->lock);
    uint32_t id = dictionary_add(&self->texts, text);
    atomic_store_explicit(&self->bytes, dictionary_bytes(&self->texts), memory_order_relaxed);
    if (self->texts.count == MOST_TEXTS)
        self->is_full = true;
    pthread_mutex_unlock(&self->lock);
    _Atomic uint64_t *bucket = text_ids_bucket(self, hash);
    for (size_t way = CACHE_WAYS - 1; way; way--)
        atomic_store_explicit(&bucket[way], atomic_load_explicit(&bucket[way - 1], memory_order_relaxed),
                              memory_order_relaxed);
    atomic_store_explicit(bucket, (hash & ~TEXT_ID_MASK) | (uint32_t)(id + 1), memory_order_relaxed);
    return id;
}

dictionary text_ids_take(text_ids *self) {
    dictionary taken = self->texts;
    if (taken.count)
        memset((void *)self->cache, 0, cache_size(self));
    self->texts = (dictionary){0};
    self->bytes = 0;
    self->is_full = false;
    return taken;
}

void text_ids_free(text_ids *self) {
    pages_free((void *)self->cache, cache_size(self));
    dictionary_free(&self->texts);
    pthread_mutex_destroy(&self->lock);
}
