/* Cuts one row of delimited text into cells, quotes and all: the careful path behind the fast one. */
#pragma once

#include "base/memory.h"

/* Starts as {0}; free `items` with free. */
typedef struct cell_list {
    slice *items; /* as written, with their quotes */
    size_t count, capacity;
    bool failed; /* out of memory */
} cell_list;

typedef enum {
    CUT_PLAIN,    /* at every delimiter */
    CUT_QUOTED,   /* not inside a quoted cell */
    CUT_BRACKETS, /* nor inside ( ) or [ ], where an unquoted agent keeps its commas and semicolons */
    CUT_ESCAPED,  /* as CUT_QUOTED, and not after a backslash */
} cut_rule;

/* A space as the delimiter means any run of blanks. False when a quote never closes. */
bool cells_cut(cell_list *self, slice row, char delimiter, cut_rule rule);

/* For a row whose first line leaves a quote open: how much of `text` it takes, without the line ending.
 * 0 when the quote does not close by RFC 4180 within 100 lines; SIZE_MAX when the text ends first. */
size_t cells_row_size(slice text, char delimiter);

/* The cell inside its quotes, if it has any, and whether doubled quotes remain there. */
slice cell_unwrap(slice cell, bool *has_doubled_quotes);
/* Writes the text with each doubled quote single, and returns its size. */
size_t cell_undouble(slice text, char *out);
