#include "recognize/text_ids.h"

/* The rest is for the batches that are under way when it fills. */
enum { MOST_TEXTS = 3 << (TEXT_ID_BITS - 2) };

static size_t cache_bytes(const id_cache *self) {
    return self->bucket_count * CACHE_WAYS * sizeof *self->ways;
}

bool id_cache_resize(id_cache *self, size_t bytes) {
    id_cache_free(self);
    self->bucket_count = 1;
    while (self->bucket_count < TEXT_ID_MASK && 2 * cache_bytes(self) <= bytes)
        self->bucket_count *= 2;
    return (self->ways = pages_new(cache_bytes(self)));
}

void id_cache_forget(id_cache *self) {
    self->salt += 0x9E3779B97F4A7C15;
}

void id_cache_put(id_cache *self, uint64_t hash, uint32_t id) {
    _Atomic uint64_t *bucket = id_cache_bucket(self, hash);
    for (size_t way = CACHE_WAYS - 1; way; way--)
        atomic_store_explicit(&bucket[way], atomic_load_explicit(&bucket[way - 1], memory_order_relaxed),
                              memory_order_relaxed);
    atomic_store_explicit(bucket, ((hash ^ self->salt) & ~TEXT_ID_MASK) | (uint32_t)(id + 1),
                          memory_order_relaxed);
}

void id_cache_free(id_cache *self) {
    pages_free((void *)self->ways, cache_bytes(self));
    *self = (id_cache){0};
}

void text_ids_init(text_ids *self) {
    *self = (text_ids){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

uint32_t text_ids_add(text_ids *self, uint64_t hash, slice text) {
    pthread_mutex_lock(&self->lock);
    uint32_t id = dictionary_add(&self->texts, text);
    atomic_store_explicit(&self->bytes, dictionary_bytes(&self->texts), memory_order_relaxed);
    if (self->texts.count == MOST_TEXTS)
        self->is_full = true;
    pthread_mutex_unlock(&self->lock);
    id_cache_put(&self->cache, hash, id);
    return id;
}

dictionary text_ids_take(text_ids *self) {
    dictionary taken = self->texts;
    id_cache_forget(&self->cache);
    self->texts = (dictionary){0};
    self->bytes = 0;
    self->is_full = false;
    return taken;
}

void text_ids_free(text_ids *self) {
    id_cache_free(&self->cache);
    dictionary_free(&self->texts);
    pthread_mutex_destroy(&self->lock);
}
