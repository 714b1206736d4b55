/* Reads a table row by row on one thread: lists, catalogues and other inputs that need no tuned path.
 * It takes what every input takes: "-", compression, UTF-16, any format, titles above the header. */
#pragma once

#include "ingest/content.h"
#include "ingest/layout.h"

typedef struct table_reader table_reader;

/* `options` may be NULL, so that a job's --format and --delimiter don't apply to its side inputs. */
table_reader *table_reader_open(const char *path, const tacit_options *options, tacit_error **error);
/* The same for content that is open. It takes that over. */
table_reader *table_reader_over(input_content opened, const char *name, const tacit_options *options,
                                tacit_error **error);
const layout *table_reader_layout(const table_reader *self);
/* The first rows of the table, for telling columns by content; see sample.h. */
const struct sample *table_reader_sample(const table_reader *self);
/* Sets `cells` to all the cells of the next row, or to NULL at the end. They last until the next call. */
bool table_reader_next(table_reader *self, const slice **cells, tacit_error **error);
uint64_t table_reader_line(const table_reader *self);
/* Counts the last row as skipped. */
void table_reader_skip(table_reader *self, const skip_reason *reason);
/* Warns of the skipped rows through `options`, or fails for them with --strict. */
bool table_reader_finish(table_reader *self, const tacit_options *options, tacit_error **error);
void table_reader_close(table_reader *self);
