/* Coordinates from cells, arrays, svmlight rows and typed columns. Each reader returns NULL, or why the row
 * is skipped. */
#pragma once

#include "base/memory.h"
#include "base/skips.h"
#include "ingest/layout.h"

enum { LARGEST_INDEX = 1 << 24 };

/* The coordinates of rows, one after another. Starts as {0}. */
typedef struct coordinates {
    float *values;
    uint32_t *indices; /* only for sparse rows */
    size_t count, value_capacity, index_capacity;
    bool failed; /* out of memory */
} coordinates;

/* Whether all of `text` is a number, perhaps not a finite one. "true" and "false" are 1 and 0. */
bool number_read(slice text, char decimal_mark, double *number);
/* Whether it is one of the words, which spaces separate, in any case. */
bool is_one_of(slice text, const char *words);
/* Empty, or a word such as NA that stands for no value. */
bool is_missing(slice text);
bool is_array(slice text);

/* Each cell is a number or an array of them, such as [1, 2.5]. */
const skip_reason *read_cells(coordinates *into, const slice *cells, size_t count, char decimal_mark);
/* The same for a row of these typed columns, each of numbers, of lists of them, or of text. */
const skip_reason *read_typed_row(coordinates *into, const typed_batch *batch, size_t row, const int *columns,
                                  size_t count, char decimal_mark);
/* Whether the values of a typed column, or the items of its lists, are numbers. */
bool holds_numbers(const typed_column *column);
/* "[LABEL] [qid:N] INDEX:VALUE... [# COMMENT]", with the indices in any order. */
const skip_reason *read_svmlight(coordinates *into, slice line);

bool coordinates_add(coordinates *self, uint32_t index, float value);
void coordinates_free(coordinates *self);
