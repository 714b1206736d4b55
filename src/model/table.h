/* Building a result table: name the columns, then add cells from left to right, row after row. */
#pragma once

#include "base/memory.h"
#include "model/arrow_builder.h"

#include <tacit/core.h>

/* A cell is its printed text, and "" when it is empty. A number's value is kept just before its text, so a
 * row is a plain array of strings that still gives typed values. NULL when out of memory. */
const char *cell_of_integer(arena *storage, int64_t value);
/* Rounded as it is printed, so that every output has the same number. NaN is empty. */
const char *cell_of_real(arena *storage, double value, int decimals);
/* `type` is that of the cell's column. */
tacit_value cell_value(const char *cell, tacit_type type);

/* Names separated by spaces; a leading # marks integers, and a point reals: "tac #records .share". */
tacit_table *table_new(const char *columns);
/* Only before the first cell. A column of integers becomes one of reals when it gets one. */
void table_add_column(tacit_table *table, const char *name, tacit_type type);

void table_add(tacit_table *table, slice text);
/* NULL is an empty cell, in a column of any type. */
void table_add_text(tacit_table *table, const char *text);
void table_add_integer(tacit_table *table, int64_t value);
void table_add_count(tacit_table *table, uint64_t count);
/* As cell_of_real. */
void table_add_number(tacit_table *table, double number, int decimals);
/* With its own spelling, which may hold more digits than a double. */
void table_add_value(tacit_table *table, tacit_value value);

/* Drops the rows for which `kept` is false. */
void table_keep_rows(tacit_table *table, const bool *kept);

/* Returns the table or, if it ran out of memory, frees it and returns NULL. */
tacit_table *table_finish(tacit_table *table, tacit_error **error);

arrow_type arrow_type_of(tacit_type type);
/* `value` is null, or of its column's type. */
void arrow_add_value(arrow_builder *self, tacit_value value);
/* As tacit_table_export, but the table stays the caller's and must outlive the stream. */
void table_lend(const tacit_table *table, struct ArrowArrayStream *out);
