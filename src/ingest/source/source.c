#include "ingest/source/source.h"

void *source_new(const source_kind *kind, size_t size, source *inner) {
    source *self = g_malloc0(size);
    *self = (source){.kind = kind, .inner = inner, .descriptor = -1};
    return self;
}

static ssize_t read_new(source *self, char *into, size_t capacity, tacit_error **error) {
    ssize_t size = self->kind->read(self, into, capacity, error);
    self->consumed += (uint64_t)MAX(size, 0);
    return size;
}

ssize_t source_read(source *self, char *into, size_t capacity, tacit_error **error) {
    size_t size = MIN(capacity, self->peeked_end - self->peeked_start);
    if (!size)
        return read_new(self, into, capacity, error);
    memcpy(into, self->peeked + self->peeked_start, size);
    self->peeked_start += size;
    return (ssize_t)size;
}

ssize_t source_read_fully(source *self, char *into, size_t capacity, tacit_error **error) {
    size_t filled = 0;
    for (ssize_t size = 1; size && filled < capacity; filled += (size_t)size)
        if ((size = source_read(self, into + filled, capacity - filled, error)) < 0)
            return -1;
    return (ssize_t)filled;
}

bool source_peek(source *self, size_t size, slice *bytes, tacit_error **error) {
    if (self->peeked_end - self->peeked_start < size)
        self->peeked = g_realloc(self->peeked, self->peeked_start + size);
    while (self->peeked_end - self->peeked_start < size) {
        size_t missing = self->peeked_start + size - self->peeked_end;
        ssize_t got = read_new(self, self->peeked + self->peeked_end, missing, error);
        if (got < 0)
            return false;
        if (!got)
            break;
        self->peeked_end += (size_t)got;
    }
    *bytes = (slice){self->peeked + self->peeked_start, MIN(size, self->peeked_end - self->peeked_start)};
    return true;
}

uint64_t source_progress(const source *self) {
    while (self->inner)
        self = self->inner;
    return self->consumed;
}

void source_close(source *self) {
    while (self) {
        if (self->kind->release)
            self->kind->release(self);
        source *inner = self->inner;
        g_free(self->peeked);
        g_free(self);
        self = inner;
    }
}

const char *source_name(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

typedef struct memory_source {
    source base;
    slice rest;
} memory_source;

static ssize_t read_memory(source *base, char *into, size_t capacity, tacit_error **error) {
    (void)error;
    memory_source *self = (memory_source *)base;
    size_t size = MIN(capacity, self->rest.size);
    if (size) {
        memcpy(into, self->rest.data, size);
        self->rest = slice_from(self->rest, size);
    }
    return (ssize_t)size;
}

source *source_open_memory(slice bytes) {
    static const source_kind kind = {read_memory, NULL};
    memory_source *self = source_new(&kind, sizeof *self, NULL);
    self->rest = bytes;
    return &self->base;
}
