#include "ingest/capture/tables/pool.h"

#include "base/memory.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

enum { FIRST_CHUNK_BYTES = 64 << 10, LARGEST_CHUNK_BYTES = 16 << 20, CACHE_LINE = 64 };

typedef struct pool_chunk {
    struct pool_chunk *older;
    size_t size;
} pool_chunk;

static bool add_chunk(pool *self) {
    size_t size = self->chunk ? MIN(self->chunk->size * 2, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
    pool_chunk *added = pages_new(size);
    if (!added)
        return false;
    *added = (pool_chunk){self->chunk, size};
    self->chunk = added;
    self->used = CACHE_LINE;
    return true;
}

void *pool_take(pool *self) {
    void *item = self->spare;
    if (item) {
        ASAN_UNPOISON_MEMORY_REGION(item, self->item_size);
        self->spare = *(void **)item;
    } else if ((self->chunk && self->used + self->item_size <= self->chunk->size) || add_chunk(self)) {
        item = (char *)self->chunk + self->used;
        self->used += self->item_size;
    }
    return item;
}

void pool_give_back(pool *self, void *item) {
    *(void **)item = self->spare;
    self->spare = item;
    ASAN_POISON_MEMORY_REGION(item, self->item_size);
}

void pool_free(pool *self) {
    while (self->chunk) {
        pool_chunk freed = *self->chunk;
        ASAN_UNPOISON_MEMORY_REGION(self->chunk, freed.size);
        pages_free(self->chunk, freed.size);
        self->chunk = freed.older;
    }
    self->spare = NULL;
}
