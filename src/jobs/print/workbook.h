/* An Excel workbook of one sheet, in which text stays text, with its leading zeros, even when it is edited.
 */
#pragma once

#include <tacit/core.h>

typedef struct workbook workbook;

/* Its heading is the names of the table's columns, whose widths fit the table's rows. */
workbook *workbook_open(const tacit_table *first_rows, tacit_error **error);
bool workbook_add_rows(workbook *self, const tacit_table *rows, tacit_error **error);
bool workbook_write(workbook *self, tacit_writer *write, void *context, tacit_error **error);
void workbook_discard(workbook *self);
