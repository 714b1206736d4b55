/* Copies a log, byte for byte, with cells appended to its rows and their names to its headers. */
#pragma once

#include "ingest/text/cell_writer.h"
#include "ingest/text/delimited/cells.h"

/* For one section and one thread. Starts as {0}. */
typedef struct appender {
    const layout *shape;
    cell_style style;
    char **names;     /* of the new columns, apart from the log's own */
    const char *done; /* how far the text has been copied */
    buffer page;
    cell_list cells;
} appender;

/* A new column's name, with a prefix if the log has one like it. The caller frees it. */
char *name_apart_from(const layout *shape, const char *name);

void appender_set_columns(appender *self, const layout *shape, const char *const *names);
/* Adds one new cell, with its delimiter or key, to a row's suffix. */
void appender_write_cell(const appender *self, size_t column, slice text, buffer *suffix);

/* Copies the lines from `done` up to `end`, which are no rows: headers, comments, bad lines. */
void appender_copy_lines(appender *self, const char *end);
/* Copies whatever precedes the row, and the row with the suffix. */
void appender_copy_row(appender *self, slice row, slice suffix);
void appender_free(appender *self);
