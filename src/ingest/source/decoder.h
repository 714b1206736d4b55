/* The loop that gzip, zstd and UTF-16 share: refill, step, and notice an input that ends too early. */
#pragma once

#include "ingest/source/source.h"

enum { DECODER_BYTES = 128 << 10 };

typedef struct decoder {
    source base;
    /* Takes from `pending` and returns the bytes written, perhaps 0, or -1. Sets `midway`. */
    ssize_t (*step)(struct decoder *self, char *into, size_t capacity, tacit_error **error);
    const char *name;
    slice pending;
    bool midway; /* the input may not end here */
    char input[DECODER_BYTES];
} decoder;

/* The `read` of a decoder's source_kind. */
ssize_t decoder_read(source *base, char *into, size_t capacity, tacit_error **error);

source *gzip_open(source *inner);
source *zstd_open(source *inner);
