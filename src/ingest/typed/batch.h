/* Rows that come as typed columns, in Arrow's layout, and not as text: from captures, Parquet and other
 * programs. */
#pragma once

#include "base/memory.h"
#include "base/timestamp.h"

#include <stdatomic.h>
#include <tacit/arrow.h>

typedef enum {
    VALUE_NONE, /* all null, or a type that no job reads, such as a map */
    VALUE_TEXT,
    VALUE_TEXT_VIEW,
    VALUE_FIXED_TEXT,
    VALUE_INTEGER, /* or a decimal or a duration, with `scale` digits after the point */
    VALUE_UNSIGNED,
    VALUE_REAL,
    VALUE_BOOLEAN,
    VALUE_TIME, /* these three count in 10^-scale seconds, or days */
    VALUE_DATE,
    VALUE_TIME_OF_DAY,
    VALUE_DICTIONARY,
    VALUE_LIST,
    VALUE_FIXED_LIST,
    VALUE_STRUCT,
} value_kind;

typedef struct typed_column {
    value_kind kind;
    int width; /* the bytes of a value, offset or index; a fixed list's items */
    int scale;
    const struct ArrowArray *array;
    int64_t offset;                    /* of row 0 in the array's buffers */
    const struct typed_column *parent; /* the struct that holds it, or NULL */
    const struct typed_column *items;  /* a dictionary's values, or a list's */
    const char *name;
    int field; /* the batch's field that it is, or lies in */
} typed_column;

/* Lets a job tell a source which fields it reads, so that the source may leave the others null. Shared by
 * count. */
typedef struct column_choice {
    bool *fields;        /* by typed_column.field */
    atomic_bool is_made; /* nothing more is added */
} column_choice;

void column_choice_release(column_choice *self);

/* Shared by count. Any number of threads may read one. */
typedef struct typed_batch {
    struct ArrowArray array;
    size_t width;
    const typed_column **columns; /* nested structs are flattened */
    uint64_t number;              /* tells its dictionaries from those of other batches; never 0 */
    column_choice *choice;        /* NULL where the source always gives every column */
    GPtrArray *owned;
} typed_batch;

/* Some of a batch's rows. `batch` is NULL for none. */
typedef struct typed_rows {
    typed_batch *batch;
    size_t first, count;
} typed_rows;

/* Takes over `array`, even when it fails. */
typed_batch *typed_batch_new(const struct ArrowSchema *schema, struct ArrowArray *array, tacit_error **error);
/* The same rows, with a share of their own in the batch. */
typed_rows typed_rows_keep(typed_rows some);
void typed_rows_release(typed_rows *some);
/* About the memory that the rows hold. */
size_t typed_rows_bytes(typed_rows some);

/* Room for the text of a value that is not one. Starts as {0}. */
typedef struct value_printer {
    buffer text;
    int64_t second;
    char second_text[TIME_TEXT_SIZE];
} value_printer;

/* The value as a log would spell it; empty for a null. Unless typed_is_text, it lasts until the next call. */
slice typed_text(const typed_column *column, size_t row, value_printer *printer);
bool typed_is_text(const typed_column *column);
/* The texts of `count` rows of such a column, each `step` slices after the last. */
void typed_texts(const typed_column *column, size_t first, size_t count, slice *out, size_t step);
/* Of a VALUE_TIME column, in microseconds; NO_TIME for a null. */
int64_t typed_time(const typed_column *column, size_t row);
/* NaN for a null, or a column that is not of numbers. */
double typed_number(const typed_column *column, size_t row);
/* Where a list's items are among the rows of `column->items`. False for a null. */
bool typed_list(const typed_column *column, size_t row, size_t *first, size_t *count);

/* Appends the columns' names as a line of TSV, or the rows. Control characters become spaces. */
void typed_print_header(const typed_batch *batch, buffer *out);
void typed_print_rows(typed_rows some, buffer *out);
