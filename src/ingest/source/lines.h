/* Cuts a source into blocks of whole lines, for feeds. */
#pragma once

#include "base/memory.h"
#include "ingest/source/source.h"

enum { TAIL_BYTES = 1024 };

/* The caller sets the first three fields and zeroes the rest. */
typedef struct line_reader {
    source *input;
    bool fills; /* reads never wait, so blocks can be full, and the same from run to run */
    bool grows; /* the input's end may be the middle of a line, which is then not given */

    bool began, ended, ends_lines_with_cr;
    uint64_t offset, lines; /* up to the end of the last block */
    buffer text, head;
    size_t given;            /* of `text`, in the last block */
    char behind[TAIL_BYTES]; /* what came just before `text` */
    size_t behind_size;
    uint64_t gap_end; /* the offset by which a part of an overlong line was last left out, or 0 */
} line_reader;

/* Copies the input's first bytes to `head`. Call it first, if at all. */
bool line_reader_keep_head(line_reader *self, tacit_error **error);
/* The whole lines of `head`. */
slice line_reader_head(const line_reader *self);
/* Reads on to `offset`, or to the input's end if that comes first. */
bool line_reader_skip(line_reader *self, uint64_t offset, tacit_error **error);
/* Waits for a line, and gives all that have come; none at the end. */
bool line_reader_next(line_reader *self, size_t most_bytes, slice *lines, tacit_error **error);
/* Takes back the block's last lines if they start a quoted cell that goes on. For when more is coming. */
void line_reader_hold_open_quote(line_reader *self, slice *lines);
/* A hash of the bytes just before the end of the last block, less `unread`, or 0 when they are not known.
 * Files may share a long start, such as a header, but hardly this too. */
uint64_t line_reader_tail(const line_reader *self, size_t unread);
/* The same for the last TAIL_BYTES, or all that there are, which it may change. */
uint64_t tail_hash(char *tail, size_t size);
/* After line_reader_skip: whether it has stopped inside a line. */
bool line_reader_is_mid_line(const line_reader *self);
/* Closes the input too. */
void line_reader_free(line_reader *self);

static inline bool line_reader_has_rest(const line_reader *self) {
    return self->given < self->text.size;
}
