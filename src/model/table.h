/* Building a result table: name the columns, then add cells from left to right, row after row. */
#pragma once

#include "base/slice.h"

#include <tacit/core.h>

/* Names separated by spaces; a leading # marks a column of numbers: "tac model #records". */
tacit_table *table_new(const char *columns);
/* Only before the first cell. */
void table_add_column(tacit_table *table, const char *name, bool is_number);

void table_add(tacit_table *table, slice text);
/* NULL is an empty cell. */
void table_add_text(tacit_table *table, const char *text);
void table_add_count(tacit_table *table, uint64_t count);
/* NaN is an empty cell. */
void table_add_number(tacit_table *table, double number, int decimals);

/* Drops the rows for which `kept` is false. */
void table_keep_rows(tacit_table *table, const bool *kept);

/* Returns the table or, if it ran out of memory, frees it and returns NULL. */
tacit_table *table_finish(tacit_table *table, tacit_error **error);
