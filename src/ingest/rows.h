/* A batch of rows split from text or typed columns. One for each thread; cells last until the next rows_next.
 */
#pragma once

#include "ingest/layout.h"
#include "model/record.h"

struct rows {
    size_t count;
    slice texts[BATCH_ROWS];    /* each row as it was written, without its line ending */
    uint64_t lines[BATCH_ROWS]; /* each row's line number */
    int64_t times[BATCH_ROWS];  /* for a layout with a time_cell */
    slice *cells;               /* `width` for each row, unquoted and unescaped */
    size_t width;

    const layout *shape;
    slice rest;
    typed_rows typed; /* the rest, for typed_format */
    uint64_t line;    /* the number of the last line taken */
    skips skipped;    /* callers add their own reasons, and reset it when they like */
    bool failed;      /* out of memory */

    size_t capacity, cell_capacity;
    arena scratch; /* for cells that differ from the text */
    value_printer printer;
    /* A format's own working memory. */
    void *state;
    void (*free_state)(void *state);
    const table_format *state_format;
};

rows *rows_new(void);
/* `text` is whole rows below the header, though the last needs no line ending. Its first line gets the number
 * after `lines_before`. */
void rows_start(rows *self, const layout *shape, slice text, uint64_t lines_before);
/* The same for typed_format. `printed` is the rows as typed_print_rows gives them, for `texts`, or empty. */
void rows_start_typed(rows *self, const layout *shape, typed_rows typed, slice printed,
                      uint64_t lines_before);
/* False at the end of the text. A batch may be empty. */
bool rows_next(rows *self);
void rows_free(rows *self);

static inline slice *rows_cells(const rows *self, size_t row) {
    return self->cells + row * self->width;
}

/* For formats: a `split` takes lines while rows_wanted, and adds or skips each. */

static inline bool rows_wanted(const rows *self) {
    return self->rest.size && self->count < self->capacity;
}

/* Takes the next line. False when it is empty or too long, and so already counted as skipped. */
bool rows_take_line(rows *self, slice *line);
/* Adds the last line taken as a row, given all the layout's `width` cells, and keeps the selected ones. */
void rows_add(rows *self, slice text, const slice *cells);
void rows_skip(rows *self, const skip_reason *reason);
/* Room that lasts as long as the batch; NULL, with `failed` set, when out of memory. */
void *rows_scratch(rows *self, size_t size);

extern const skip_reason row_too_narrow, row_too_wide, row_repeats_header, row_is_comment, row_is_title,
    row_is_empty;
