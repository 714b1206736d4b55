/* Cuts what a feed brings into blocks. The layout changes with each stretch, and at each new header inside
 * one. */
#pragma once

#include "ingest/reader/block.h"
#include "ingest/source/feed.h"

#include <tacit/stream.h>

/* What the engine really hands a task. Only a job that takes typed rows gets any; `lines` then has no text.
 */
typedef struct stream_block {
    tacit_block lines;
    typed_rows typed;
    feed_file file;
} stream_block;

static inline stream_block stream_block_from(const feed_block *got) {
    return (stream_block){
        {got->text.data, got->text.size, got->name, got->lines_before, got->head.data, got->head.size},
        got->typed,
        got->file};
}

/* Takes off the block's first lines or rows, as many as it has up to `count`, with its head. */
stream_block stream_block_take(stream_block *self, uint64_t count);

static inline const stream_block *stream_block_of(const tacit_block *lines) {
    return (const stream_block *)lines;
}

/* The caller sets the fields above the gap and zeroes the rest. */
typedef struct stretch_reader {
    section_binder *bind;
    /* The arguments suit block_start_rows. */
    bool (*take)(void *context, const row_block *some, uint64_t lines_before, tacit_error **error);
    void *context;
    const tacit_options *options;
    /* In place of layout_detect, for a task with formats of its own. May be NULL. */
    layout *(*detect)(slice sample, const tacit_options *options, tacit_error **error);
    bool is_preview; /* another reader follows, and may need other columns of typed rows */

    section *part, *earlier; /* `earlier` is the stretch's last one that another header ended */
    buffer opening;          /* the stretch so far, while it has shown no row */
    uint64_t lines_before_opening;
    /* The last header line. A rotated file or a resumed topic goes on without one, so a task saves it. */
    buffer header;
} stretch_reader;

/* Errors of detection and of `bind` get the stretch's name in front. */
bool stretch_read(stretch_reader *self, const stream_block *arrived, tacit_error **error);
void stretch_reader_free(stretch_reader *self);
