#include "model/table.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>

typedef struct column {
    char *name;
    bool is_number;
} column;

struct tacit_table {
    column *columns;
    size_t column_count;
    const char **cells;
    size_t cell_count, cell_capacity;
    arena text;
    bool failed;
};

tacit_table *table_new(const char *columns) {
    tacit_table *table = g_new0(tacit_table, 1);
    g_auto(GStrv) names = g_strsplit(columns, " ", 0);
    for (char **name = names; *name; name++)
        table_add_column(table, *name + (**name == '#'), **name == '#');
    return table;
}

void table_add_column(tacit_table *table, const char *name, bool is_number) {
    table->columns = g_renew(column, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = (column){g_utf8_make_valid(name, -1), is_number};
}

void table_add(tacit_table *table, slice text) {
    bool is_valid = !text.size || g_utf8_validate_len(text.data, text.size, NULL);
    g_autofree char *repaired = is_valid ? NULL : g_utf8_make_valid(text.data, (gssize)text.size);
    if (repaired)
        text = slice_of(repaired);
    const char *copy = text.size ? arena_copy(&table->text, text) : "";
    if (copy && RESERVE(table->cells, table->cell_capacity, table->cell_count + 1))
        table->cells[table->cell_count++] = copy;
    else
        table->failed = true;
}

void table_add_text(tacit_table *table, const char *text) {
    table_add(table, slice_of(text ? text : ""));
}

void table_add_count(tacit_table *table, uint64_t count) {
    char text[24];
    g_snprintf(text, sizeof text, "%" PRIu64, count);
    table_add_text(table, text);
}

void table_add_number(tacit_table *table, double number, int decimals) {
    char format[16], text[400];
    g_snprintf(format, sizeof format, "%%.%df", decimals);
    table_add_text(table, isfinite(number) ? g_ascii_formatd(text, sizeof text, format, number) : "");
}

void table_keep_rows(tacit_table *table, const bool *kept) {
    size_t count = 0;
    for (size_t cell = 0; cell < table->cell_count; cell++)
        if (kept[cell / table->column_count])
            table->cells[count++] = table->cells[cell];
    table->cell_count = count;
}

tacit_table *table_finish(tacit_table *table, tacit_error **error) {
    if (!table->failed)
        return table;
    tacit_table_free(table);
    fail_memory(error);
    return NULL;
}

size_t tacit_table_rows(const tacit_table *table) {
    return table->column_count ? table->cell_count / table->column_count : 0;
}

size_t tacit_table_columns(const tacit_table *table) {
    return table->column_count;
}

const char *tacit_table_column_name(const tacit_table *table, size_t index) {
    return index < table->column_count ? table->columns[index].name : "";
}

bool tacit_table_column_is_number(const tacit_table *table, size_t index) {
    return index < table->column_count && table->columns[index].is_number;
}

const char *tacit_table_cell(const tacit_table *table, size_t row, size_t index) {
    bool inside = row < tacit_table_rows(table) && index < table->column_count;
    return inside ? table->cells[row * table->column_count + index] : "";
}

void tacit_table_free(tacit_table *table) {
    if (!table)
        return;
    for (size_t index = 0; index < table->column_count; index++)
        g_free(table->columns[index].name);
    g_free(table->columns);
    free((void *)table->cells);
    arena_free(&table->text);
    g_free(table);
}
