#include "model/table.h"

#include "base/error.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { EXPORTED_ROWS = 1 << 16, EXPORTED_BYTES = 64 << 20 };

typedef struct number_cell {
    int64_t integer;
    double real;
    char text[];
} number_cell;

typedef struct column {
    char *name;
    tacit_type type;
} column;

struct tacit_table {
    column *columns;
    size_t column_count;
    const char **cells;
    size_t cell_count, cell_capacity;
    arena text;
    bool failed;
};

static const char *cell_of_number(arena *storage, tacit_value value) {
    size_t size = strlen(value.text) + 1;
    number_cell *cell = arena_alloc(storage, sizeof *cell + size);
    if (!cell)
        return NULL;
    cell->integer = value.integer;
    cell->real = value.real;
    return memcpy(cell->text, value.text, size);
}

const char *cell_of_integer(arena *storage, int64_t value) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    return cell_of_number(storage, (tacit_value){TACIT_INTEGER, text, value, (double)value});
}

const char *cell_of_real(arena *storage, double value, int decimals) {
    if (!isfinite(value))
        return "";
    char format[16], text[400];
    snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(text, sizeof text, format, value);
    double scale = pow(10, decimals), rounded = (double)nearbyintl((long double)value * scale) / scale;
    return cell_of_number(storage, (tacit_value){TACIT_REAL, text, 0, rounded});
}

tacit_value cell_value(const char *cell, tacit_type type) {
    if (!*cell || type == TACIT_TEXT)
        return (tacit_value){.type = *cell ? TACIT_TEXT : TACIT_NULL, .text = cell};
    const number_cell *number = (const void *)(cell - offsetof(number_cell, text));
    return (tacit_value){type, cell, type == TACIT_INTEGER ? number->integer : 0, number->real};
}

tacit_table *table_new(const char *columns) {
    tacit_table *table = g_new0(tacit_table, 1);
    g_auto(GStrv) names = g_strsplit(columns, " ", 0);
    for (char **name = names; *name; name++) {
        tacit_type type = **name == '#' ? TACIT_INTEGER : **name == '.' ? TACIT_REAL : TACIT_TEXT;
        table_add_column(table, *name + (type != TACIT_TEXT), type);
    }
    return table;
}

void table_add_column(tacit_table *table, const char *name, tacit_type type) {
    table->columns = g_renew(column, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = (column){g_utf8_make_valid(name, -1), type};
}

static void add_cell(tacit_table *table, const char *cell, tacit_type type) {
    if (table->failed || !cell || !RESERVE(table->cells, table->cell_capacity, table->cell_count + 1)) {
        table->failed = true;
        return;
    }
    column *into = &table->columns[table->cell_count % table->column_count];
    assert(!*cell || (type == TACIT_TEXT) == (into->type == TACIT_TEXT));
    if (type == TACIT_REAL)
        into->type = type;
    table->cells[table->cell_count++] = cell;
}

void table_add(tacit_table *table, slice text) {
    bool is_valid = !text.size || g_utf8_validate_len(text.data, text.size, NULL);
    g_autofree char *repaired = is_valid ? NULL : g_utf8_make_valid(text.data, (gssize)text.size);
    if (repaired)
        text = slice_of(repaired);
    add_cell(table, text.size ? arena_copy(&table->text, text) : "", TACIT_TEXT);
}

void table_add_text(tacit_table *table, const char *text) {
    table_add(table, slice_of(text ? text : ""));
}

void table_add_integer(tacit_table *table, int64_t value) {
    add_cell(table, cell_of_integer(&table->text, value), TACIT_INTEGER);
}

void table_add_count(tacit_table *table, uint64_t count) {
    table_add_integer(table, (int64_t)MIN(count, INT64_MAX));
}

void table_add_number(tacit_table *table, double number, int decimals) {
    add_cell(table, cell_of_real(&table->text, number, decimals), TACIT_REAL);
}

void table_add_value(tacit_table *table, tacit_value value) {
    if (value.type == TACIT_INTEGER || value.type == TACIT_REAL)
        add_cell(table, cell_of_number(&table->text, value), value.type);
    else
        table_add_text(table, value.text);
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

tacit_type tacit_table_column_type(const tacit_table *table, size_t index) {
    return index < table->column_count ? table->columns[index].type : TACIT_NULL;
}

bool tacit_table_column_is_number(const tacit_table *table, size_t index) {
    return index < table->column_count && table->columns[index].type != TACIT_TEXT;
}

const char *tacit_table_cell(const tacit_table *table, size_t row, size_t index) {
    bool inside = row < tacit_table_rows(table) && index < table->column_count;
    return inside ? table->cells[row * table->column_count + index] : "";
}

tacit_value tacit_table_value(const tacit_table *table, size_t row, size_t index) {
    return cell_value(tacit_table_cell(table, row, index), tacit_table_column_type(table, index));
}

tacit_value tacit_table_get(const tacit_table *table, size_t row, const char *name) {
    size_t index = 0;
    while (index < table->column_count && g_strcmp0(table->columns[index].name, name))
        index++;
    return tacit_table_value(table, row, index);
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

arrow_type arrow_type_of(tacit_type type) {
    return type == TACIT_INTEGER ? ARROW_INTEGER : type == TACIT_REAL ? ARROW_REAL : ARROW_TEXT;
}

void arrow_add_value(arrow_builder *self, tacit_value value) {
    if (value.type == TACIT_TEXT)
        arrow_add_text(self, slice_of(value.text));
    else if (value.type == TACIT_INTEGER)
        arrow_add_integer(self, value.integer);
    else if (value.type == TACIT_REAL)
        arrow_add_real(self, value.real);
    else
        arrow_add_null(self);
}

typedef struct table_stream {
    const tacit_table *table;
    tacit_table *owned;
    arrow_builder batch;
    size_t next_row;
} table_stream;

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    arrow_export_schema(&((table_stream *)stream->private_data)->batch, out);
    return 0;
}

static int give_rows(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    table_stream *self = stream->private_data;
    for (; self->next_row < tacit_table_rows(self->table) && self->batch.rows < EXPORTED_ROWS &&
           self->batch.text_bytes < EXPORTED_BYTES;
         self->next_row++)
        for (size_t index = 0; index < self->table->column_count; index++)
            arrow_add_value(&self->batch, tacit_table_value(self->table, self->next_row, index));
    out->release = NULL;
    return !self->batch.rows || arrow_export_rows(&self->batch, out, NULL) ? 0 : ENOMEM;
}

static const char *give_error(struct ArrowArrayStream *stream G_GNUC_UNUSED) {
    return "out of memory";
}

static void release_stream(struct ArrowArrayStream *stream) {
    table_stream *self = stream->private_data;
    tacit_table_free(self->owned);
    arrow_builder_free(&self->batch);
    g_free(self);
    stream->release = NULL;
}

void table_lend(const tacit_table *table, struct ArrowArrayStream *out) {
    table_stream *self = g_new0(table_stream, 1);
    self->table = table;
    for (const column *each = table->columns; each < table->columns + table->column_count; each++)
        arrow_add_column(&self->batch, each->name, arrow_type_of(each->type));
    *out = (struct ArrowArrayStream){give_schema, give_rows, give_error, release_stream, self};
}

void tacit_table_export(tacit_table *table, struct ArrowArrayStream *out) {
    table_lend(table, out);
    ((table_stream *)out->private_data)->owned = table;
}
