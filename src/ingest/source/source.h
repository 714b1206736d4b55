/* A stream of bytes. A kind of source embeds this struct as its first member. */
#pragma once

#include "base/slice.h"

#include <sys/types.h>
#include <tacit/core.h>

typedef struct source source;

typedef struct source_kind {
    /* Waits for at least one byte. Returns how many it stored, 0 at the end, or -1 on failure. */
    ssize_t (*read)(source *self, char *into, size_t capacity, tacit_error **error);
    /* Frees the kind's own fields. May be NULL. */
    void (*release)(source *self);
} source_kind;

struct source {
    const source_kind *kind;
    source *inner;  /* what it decodes, or NULL; closed with it */
    int descriptor; /* a regular file that can also be read at any offset, or -1 */
    char *peeked;
    size_t peeked_start, peeked_end;
    uint64_t consumed; /* bytes that `read` has given */
    /* Whether no byte comes within that time. NULL for a source that never has to wait. */
    bool (*is_silent)(source *self, int milliseconds);
};

/* Allocates a zeroed struct of `size` bytes that starts with a source. It takes over `inner`. */
void *source_new(const source_kind *kind, size_t size, source *inner);
ssize_t source_read(source *self, char *into, size_t capacity, tacit_error **error);
/* Reads until `capacity` bytes or the end. */
ssize_t source_read_fully(source *self, char *into, size_t capacity, tacit_error **error);
/* The next `size` bytes, fewer only at the end, which stay to be read. */
bool source_peek(source *self, size_t size, slice *bytes, tacit_error **error);
/* Bytes taken so far from the file or pipe underneath all decoders. */
uint64_t source_progress(const source *self);
void source_close(source *self);

/* A file's bytes as they are, or standard input's for "-". Errors, here and in reading, leave the naming of
 * the input to the caller. */
source *source_open_file(const char *path, tacit_error **error);
/* Borrows the bytes. */
source *source_open_memory(slice bytes);

/* Each of these takes over `inner`, even when it fails, and returns `inner` itself when its content needs no
 * decoding. A NULL `inner` gives NULL, so that calls can nest. */

/* Undoes gzip and zstd. */
source *source_decompress(source *inner, tacit_error **error);
/* Turns UTF-16 with a byte-order mark into UTF-8. */
source *source_as_utf8(source *inner, tacit_error **error);

/* "standard input" for "-", else the path. */
const char *source_name(const char *path);
