/* Picks the wanted values out of a line of JSON without building its tree: the fast path before json-c. */
#pragma once

#include "ingest/text/marks.h"

enum { MOST_PICKED = 64, LONGEST_PICKED_NAME = 120, MOST_GAPS = 128 };

/* What stands before one value of a line, or after the last: punctuation and keys. */
typedef struct json_gap {
    slice text;
    size_t marks;
    uint64_t cells; /* that the value fills */
} json_gap;

/* A set of cells is one bit for each. */
typedef struct json_picker {
    uint64_t all;
    uint64_t key_ends_at[LONGEST_PICKED_NAME + 1]; /* the cells whose name has a dot there, or its end */
    char names[MOST_PICKED][LONGEST_PICKED_NAME + 8];
    /* Of the last line that was read in full. One with the same gaps needs only its values checked. */
    json_gap gaps[MOST_GAPS];
    size_t gap_count;
} json_picker;

/* For the layout's selected columns, and one text. False when they are too many, or a name is too long. */
bool json_picker_start(json_picker *self, const layout *shape);

/* Fills the cells of the batch's next row from a line of `text`, whose marks were found by MARK_JSON. Eight
 * bytes of the text must follow the line. False leaves the line to json-c: it is not strict JSON, or it has a
 * wanted key twice, or a wanted value that json-c would spell anew. */
bool json_pick(json_picker *self, const char *text, const marks *found, size_t line, rows *batch);
