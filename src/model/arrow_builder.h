/* Makes Arrow batches: name the columns, then add cells from left to right, row after row. */
#pragma once

#include "base/memory.h"

#include <tacit/arrow.h>

typedef enum { ARROW_TEXT, ARROW_INTEGER, ARROW_REAL, ARROW_TIME } arrow_type;

/* Starts as {0}. */
typedef struct arrow_builder {
    struct built_column *columns;
    size_t width, next, rows;
    size_t text_bytes; /* a batch holds 2 GiB at most */
} arrow_builder;

void arrow_add_column(arrow_builder *self, const char *name, arrow_type type);
void arrow_add_null(arrow_builder *self);
void arrow_add_text(arrow_builder *self, slice text);
/* Also for a time, in microseconds since 1970. */
void arrow_add_integer(arrow_builder *self, int64_t value);
void arrow_add_real(arrow_builder *self, double value);
/* Forgets the rows from this one on. */
void arrow_keep_rows(arrow_builder *self, size_t count);

/* The schema is a struct of the columns. Its children, like a batch's, may be moved out on their own. */
void arrow_export_schema(const arrow_builder *self, struct ArrowSchema *out);
/* Moves the rows out, and starts the next batch. */
bool arrow_export_rows(arrow_builder *self, struct ArrowArray *out, tacit_error **error);
void arrow_builder_free(arrow_builder *self);

/* Empty structs with room for `width` children, which the caller fills or moves in. */
void arrow_struct_schema(struct ArrowSchema *out, size_t width);
void arrow_struct_array(struct ArrowArray *out, size_t width, size_t rows);
