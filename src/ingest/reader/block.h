/* Whole rows under one header: what the reader cuts files, feeds and typed sources into. */
#pragma once

#include "ingest/rows.h"
#include "ingest/sample.h"

/* A stretch of input under one header. Shared by count, as GLib's atomic boxes. */
typedef struct section {
    layout *shape;
    void *binding;
    /* A binder sets these for typed rows: blocks may come in any order; it reads unselected columns too. */
    bool in_any_order, needs_all_columns;
} section;

/* Chooses a section's columns. What it stores in `binding` is freed with g_free. `opening` is what the layout
 * was detected from. */
typedef bool section_binder(void *context, section *part, slice opening, tacit_error **error);

/* Takes over `shape` and binds it. NULL when that fails, or `shape` is NULL. */
section *section_open(layout *shape, slice opening, section_binder *bind, void *context, tacit_error **error);
/* Tells a typed source that no columns are needed but those that the sections bound so far have selected. */
void section_settle_columns(const section *self);
/* How much of the text, which is whole lines, comes before the next header. With `must_advance`, the first
 * line is no header: one that took no lines would be found for ever. */
size_t section_extent(const section *self, slice text, bool must_advance);
void section_release(section **part);
/* Nothing but white space and a byte-order mark. */
bool is_blank(slice text);

/* Starts as {0}, and is reused from call to call. */
typedef struct row_block {
    slice text; /* of typed rows, only after block_print */
    typed_rows typed;
    section *part;
    uint64_t sequence;    /* from 0, within its input */
    bool opens_section;   /* the section's header lines come just before it */
    uint64_t input_bytes; /* its share of the file, for progress */
    buffer storage;
    uint64_t rows_before; /* of typed rows from typed_input_next, in their input */
} row_block;

/* The number of the line before its first row. */
uint64_t block_lines_before_rows(const row_block *self, uint64_t lines_before);
/* Starts the batch on the block's rows, counting the header lines before them. */
void block_start_rows(const row_block *self, rows *batch, uint64_t lines_before);
/* Gives typed rows a `text`, as TSV. */
bool block_print(row_block *self, tacit_error **error);
void block_free(row_block *self);
