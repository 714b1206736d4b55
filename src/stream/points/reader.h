/* Turns rows into points, on several threads, and hands them over in order. Its two functions suit a
 * stretch_reader, with point_layout_detect. */
#pragma once

#include "ingest/reader/block.h"
#include "stream/points/space.h"

/* One input row. Borrowed for the call. */
typedef struct point_row {
    const skip_reason *skipped; /* why it is no point, or NULL */
    const float *values;
    const uint32_t *indices; /* NULL for a dense point */
    size_t count;
    slice terms; /* in place of values, in a space of terms: as terms_split gives them */
    slice text;  /* that the point was made from, with `keeps_texts` */
} point_row;

/* It may refuse a point, by storing a reason in `row->skipped`. */
typedef bool point_sink(void *context, point_row *row, tacit_error **error);

/* The caller sets the fields above the gap and zeroes the rest. */
typedef struct point_reader {
    const tacit_options *options;
    point_space *space;
    const dictionary *stop_words; /* or NULL */
    bool needs_direction;         /* a point of zeros is skipped */
    bool keeps_texts;
    point_sink *take;
    void *context;

    skips skipped; /* the caller reports and resets them */
    char *note;    /* on the last choice of columns, or NULL */
    struct reader_part *parts;
} point_reader;

bool point_reader_bind(void *reader, section *part, slice opening, tacit_error **error);
bool point_reader_take(void *reader, const row_block *some, uint64_t lines_before, tacit_error **error);
void point_reader_free(point_reader *self);
