#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_CHUNK = 4 << 10, LARGE_CHUNK = 1 << 20, HUGE_PAGE = 2 << 20, WORTH_HUGE_PAGES = 2 * HUGE_PAGE };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t capacity;
    char data[];
};

bool array_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size) {
    void *items;
    memcpy(&items, items_address, sizeof items);
    size_t grown = MAX(MAX(needed, 8), *capacity * 2);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

static void advise(void *start, size_t size, int advice) {
    size_t before = (uintptr_t)start % (uintptr_t)getpagesize();
    (void)madvise((char *)start - before, before + size, advice);
}

void prefer_huge_pages(void *start, size_t size) {
    if (size >= WORTH_HUGE_PAGES)
        advise(start, size, MADV_HUGEPAGE);
}

/* A fresh page that is first read and then written faults twice, and the second time stops every thread. */
void *slots_new(size_t count, size_t size) {
    enum { WORTH_A_CALL = 64 << 10, POPULATE_WRITE = 23 /* Linux 5.14's, which older headers lack */ };
    void *slots = calloc(count, size);
    if (slots && count * size >= WORTH_A_CALL) {
        prefer_huge_pages(slots, count * size);
        advise(slots, count * size, POPULATE_WRITE);
    }
    return slots;
}

void *pages_new(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    (void)madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size) {
    if (pages)
        munmap(pages, size);
}

char *buffer_room(buffer *self, size_t size) {
    if (RESERVE(self->data, self->capacity, self->size + size + 1))
        return self->data + self->size;
    self->failed = true;
    return NULL;
}

void buffer_printf(buffer *self, const char *format, ...) {
    for (size_t size = 64; buffer_room(self, size);) {
        va_list arguments;
        va_start(arguments, format);
        size_t needed = (size_t)vsnprintf(self->data + self->size, size + 1, format, arguments);
        va_end(arguments);
        if (needed <= size) {
            self->size += needed;
            return;
        }
        size = needed;
    }
}

void buffer_free(buffer *self) {
    free(self->data);
    *self = (buffer){0};
}

static bool is_huge_page(size_t capacity) {
    return capacity == HUGE_PAGE - sizeof(struct arena_chunk);
}

void *arena_alloc(arena *self, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (!self->chunk || self->chunk->capacity - self->used < size) {
        size_t capacity =
            MAX(size, self->bytes < WORTH_HUGE_PAGES ? CLAMP(self->bytes, FIRST_CHUNK, LARGE_CHUNK)
                                                     : HUGE_PAGE - sizeof *self->chunk);
        struct arena_chunk *chunk = (is_huge_page(capacity) ? pages_new : malloc)(sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->previous = self->chunk;
        chunk->capacity = capacity;
        *self = (arena){chunk, 0, self->bytes + capacity};
    }
    self->used += size;
    return self->chunk->data + self->used - size;
}

char *arena_copy(arena *self, slice text) {
    char *copy = arena_alloc(self, text.size + 1);
    if (!copy)
        return NULL;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

static void free_chunks(struct arena_chunk *chunk) {
    while (chunk) {
        struct arena_chunk *previous = chunk->previous;
        if (is_huge_page(chunk->capacity))
            pages_free(chunk, HUGE_PAGE);
        else
            free(chunk);
        chunk = previous;
    }
}

void arena_clear(arena *self) {
    if (!self->chunk)
        return;
    free_chunks(self->chunk->previous);
    self->chunk->previous = NULL;
    *self = (arena){self->chunk, 0, self->chunk->capacity};
}

void arena_free(arena *self) {
    free_chunks(self->chunk);
    *self = (arena){0};
}
