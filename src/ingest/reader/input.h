/* One input, cut into blocks of whole rows that threads can take. */
#pragma once

#include "ingest/sample.h"
#include "ingest/source/source.h"

/* A stretch of input under one header. */
typedef struct section {
    layout *shape;
    void *binding;
} section;

/* Chooses a section's columns. What it stores in `binding` is freed with g_free. */
typedef bool section_binder(void *context, section *part, const sample *first_rows, tacit_error **error);

/* Starts as {0}, and is reused from call to call. */
typedef struct block {
    slice text;
    section *part;
    uint64_t sequence;    /* from 0, within its input */
    bool opens_section;   /* the section's header lines come just before it */
    uint64_t input_bytes; /* its share of the file, for progress */
    buffer storage;
} block;

typedef struct input input;

/* Takes over `text`, a source of UTF-8. */
input *input_new(source *text, const tacit_options *options, section_binder *bind, void *context);
/* For text that was cut, between lines, from further on in a file: takes the layout from that file's start.
 * Fails for a file that cannot be cut so. Call it before input_next. */
bool input_borrow_head(input *self, const char *path, tacit_error **error);
/* Any number of threads may call it. At the end, `out->part` is NULL. Errors don't name the input. */
bool input_next(input *self, block *out, tacit_error **error);
void input_free(input *self);
/* Starts the batch on the block's rows, counting the header lines before them. */
void block_start_rows(const block *self, rows *batch, uint64_t lines_before);
/* Sections are shared by count, as GLib's atomic boxes. */
void section_release(section **part);
void block_free(block *self);
