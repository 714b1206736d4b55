/* A job's result: rows under named columns. */
#ifndef TACIT_TABLE_H
#define TACIT_TABLE_H

#include <tacit/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tacit_table tacit_table;

TACIT_API size_t tacit_table_rows(const tacit_table *table);
TACIT_API size_t tacit_table_columns(const tacit_table *table);
TACIT_API const char *tacit_table_column_name(const tacit_table *table, size_t column);
TACIT_API bool tacit_table_column_is_number(const tacit_table *table, size_t column);
/* Valid UTF-8; "" when there is no value. It lives as long as the table. */
TACIT_API const char *tacit_table_cell(const tacit_table *table, size_t row, size_t column);
TACIT_API void tacit_table_free(tacit_table *table);

#ifdef __cplusplus
}
#endif

#endif
