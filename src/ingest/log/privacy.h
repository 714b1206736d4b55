/* Which columns identify people, and how the others are masked.
 *
 * mask_ids alone would wipe out times, cell ids, byte counts and band lists, which look like phone numbers.
 * So a column's name and first rows decide how long a number in it may be. */
#pragma once

#include "ingest/sample.h"

typedef enum {
    COLUMN_ORDINARY,
    COLUMN_DOUBTFUL, /* numbers as long as a phone's, under a name that doesn't say what they are */
    COLUMN_PERSONAL, /* IMEIs, IMSIs, phone numbers, addresses */
} column_risk;

typedef struct column_guard {
    column_risk risk;
    size_t longest_number; /* that passes unmasked; 0 in free text */
} column_guard;

column_guard guard_column(const layout *shape, const sample *first_rows, int column);
/* Appends the cell with its ids masked. True if it masked any. */
bool guard_cell(column_guard guard, slice cell, buffer *out);
/* The same as one trimmed line of plain text. */
bool guard_line(column_guard guard, slice cell, buffer *out);
/* The column's name with ids masked, or column_7 when it has none. The caller frees it. */
char *guarded_name(const layout *shape, int column);
