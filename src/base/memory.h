/* Memory that grows with the input. Unlike GLib's, these allocations report failure. */
#pragma once

#include "base/slice.h"

#include <stdint.h>
#include <stdlib.h>

/* Makes room for `needed` items in a malloc'ed array, doubling it as it goes. False when out of memory. */
#define RESERVE(items, capacity, needed)                                                                     \
    ((needed) <= (capacity) || array_grow((void *)&(items), &(capacity), (needed), sizeof *(items)))
bool array_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size);

/* As calloc, for a hash table, which soon touches all of its pages. */
void *slots_new(size_t count, size_t size);
/* For a large allocation that will be used whole. */
void prefer_huge_pages(void *start, size_t size);

/* Zeroed, aligned pages for a table that is probed at random; huge pages where the system offers them. */
void *pages_new(size_t size);
void pages_free(void *pages, size_t size);

/* Growing bytes. A failed append sets `failed` and does nothing, so a caller checks once, at the end. */
typedef struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
} buffer;

/* Room for `size` more bytes, or NULL. The caller adds what it wrote to `size`. */
char *buffer_room(buffer *self, size_t size);
void buffer_printf(buffer *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void buffer_free(buffer *self);

static inline void buffer_add(buffer *self, slice text) {
    char *room =
        self->capacity - self->size > text.size ? self->data + self->size : buffer_room(self, text.size);
    if (room && text.size) {
        memcpy(room, text.data, text.size);
        self->size += text.size;
    }
}

static inline void buffer_add_char(buffer *self, char byte) {
    buffer_add(self, (slice){&byte, 1});
}

static inline slice buffer_text(const buffer *self) {
    return (slice){self->data ? self->data : "", self->size};
}

/* Many small allocations that never move and are freed together. Starts as {0}. */
typedef struct arena {
    struct arena_chunk *chunk;
    size_t used; /* of the newest chunk */
    size_t bytes;
} arena;

/* Aligned to 8 bytes; NULL when out of memory. */
void *arena_alloc(arena *self, size_t size);
/* A terminated copy; NULL when out of memory. */
char *arena_copy(arena *self, slice text);
/* Forgets every allocation, but keeps a chunk for the next ones. */
void arena_clear(arena *self);
void arena_free(arena *self);
