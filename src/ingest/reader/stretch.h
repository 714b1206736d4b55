/* Follows the layout of a stream's blocks, for tasks that read tables: it changes with each stretch, and at
 * each new header inside one. */
#pragma once

#include "ingest/layout.h"

#include <tacit/stream.h>

/* The caller sets the fields above the gap and zeroes the rest. */
typedef struct stretch_reader {
    /* Picks the columns of a new layout. `sample` is what it was detected from. */
    bool (*describe)(void *context, layout *shape, slice sample, tacit_error **error);
    /* Takes whole rows below the header; the arguments suit rows_start. */
    bool (*take)(void *context, const layout *shape, slice text, uint64_t lines_before, tacit_error **error);
    void *context;
    const tacit_options *options;
    /* In place of layout_detect, for a task with formats of its own. May be NULL. */
    layout *(*detect)(slice sample, const tacit_options *options, tacit_error **error);

    layout *shape;
    buffer opening; /* the stretch so far, while it has shown no row */
    uint64_t lines_before_opening;
    /* The last header line. A rotated file or a resumed topic goes on without one, so a task saves it. */
    buffer header;
} stretch_reader;

/* Errors of detection and of `describe` get the stretch's name in front. */
bool stretch_read(stretch_reader *self, const tacit_block *block, tacit_error **error);
void stretch_reader_free(stretch_reader *self);
