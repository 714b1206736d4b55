/* A job's result: rows under named, typed columns. */
#ifndef TACIT_TABLE_H
#define TACIT_TABLE_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tacit_table tacit_table;
struct ArrowArrayStream;

/* TACIT_NULL is the type of an empty cell, and of a column or row that is not there. A TAC is text. */
typedef enum { TACIT_NULL, TACIT_TEXT, TACIT_INTEGER, TACIT_REAL } tacit_type;

typedef struct tacit_value {
    tacit_type type;
    const char *text; /* of any type, as it is printed: valid UTF-8, and "" for TACIT_NULL */
    int64_t integer;  /* of TACIT_INTEGER */
    double real;      /* of either kind of number */
} tacit_value;

TACIT_API size_t tacit_table_rows(const tacit_table *table);
TACIT_API size_t tacit_table_columns(const tacit_table *table);
TACIT_API const char *tacit_table_column_name(const tacit_table *table, size_t column);
TACIT_API tacit_type tacit_table_column_type(const tacit_table *table, size_t column);
TACIT_API bool tacit_table_column_is_number(const tacit_table *table, size_t column);
/* Valid UTF-8; "" when there is no value. It lives as long as the table, as does a value's text. */
TACIT_API const char *tacit_table_cell(const tacit_table *table, size_t row, size_t column);
TACIT_API tacit_value tacit_table_value(const tacit_table *table, size_t row, size_t column);
/* By the column's exact name. */
TACIT_API tacit_value tacit_table_get(const tacit_table *table, size_t row, const char *column);

/* Makes `out` a stream of the rows, in nullable columns of string, int64 and float64; an empty cell is null.
 * The stream takes over the table, and frees it when it is released. */
TACIT_API void tacit_table_export(tacit_table *table, struct ArrowArrayStream *out);
/* Writes it in the form that the option `output` names, or as TSV. */
TACIT_API bool tacit_table_write(const tacit_table *table, const tacit_options *options, tacit_writer *write,
                                 void *context, tacit_error **error);
TACIT_API void tacit_table_free(tacit_table *table);

#ifdef __cplusplus
}
#endif

#endif
