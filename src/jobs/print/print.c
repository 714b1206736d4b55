#include "jobs/print/print.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "base/plain_text.h"
#include "jobs/print/workbook.h"
#include "model/table.h"

#include <errno.h>
#include <math.h>

enum { PAGE_BYTES = 64 << 10, PIECE_BYTES = 4 << 20 };

typedef enum { AS_TSV, AS_CSV, AS_ALIGNED, AS_JSON, AS_WORKBOOK } form;

/* Takes tables of the same columns, one after another. */
typedef struct printer {
    form form;
    const tacit_options *options;
    tacit_writer *write;
    void *context;
    bool has_begun, has_rows;
    buffer page;
    int *widths;
    workbook *book;
} printer;

static printer printer_for(const tacit_options *options, tacit_writer *write, void *context) {
    static const char *const names[] = {"tsv", "csv", "table", "json", "xlsx"};
    form chosen = AS_WORKBOOK;
    while (chosen != AS_TSV && !option_is(options, "output", names[chosen]))
        chosen--;
    return (printer){.form = chosen, .options = options, .write = write, .context = context};
}

/* Row 0 is the header. */
static const char *text_at(const tacit_table *table, size_t row, size_t column) {
    return row ? tacit_table_cell(table, row - 1, column) : tacit_table_column_name(table, column);
}

static void add_csv_text(const char *text, buffer *out) {
    /* An apostrophe makes a spreadsheet show a formula as text. */
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@\t\r\n", first);
    bool quoted = is_formula || strpbrk(text, ",;\"\t\r\n");
    buffer_add(out, is_formula ? SLICE("\"'") : quoted ? SLICE("\"") : SLICE(""));
    for (; *text; text++)
        buffer_add(out, *text == '"' ? SLICE("\"\"") : (slice){text, 1});
    buffer_add(out, quoted ? SLICE("\"") : SLICE(""));
}

static void add_delimited(printer *self, const tacit_table *table, size_t row) {
    for (size_t column = 0; column < tacit_table_columns(table); column++) {
        const char *text = text_at(table, row, column);
        if (column)
            buffer_add_char(&self->page, self->form == AS_CSV ? ',' : '\t');
        if (row && tacit_table_column_is_number(table, column))
            buffer_add(&self->page, slice_of(text));
        else if (self->form == AS_CSV)
            add_csv_text(text, &self->page);
        else
            plain_text_add(&self->page, slice_of(text));
    }
    buffer_add_char(&self->page, '\n');
}

static void add_object(printer *self, const tacit_table *table, size_t row) {
    buffer_add(&self->page, self->has_rows ? SLICE(",\n{") : SLICE("\n{"));
    for (size_t column = 0; column < tacit_table_columns(table); column++) {
        const char *text = text_at(table, row, column);
        buffer_add(&self->page, column ? SLICE(",") : SLICE(""));
        json_add_string(&self->page, slice_of(text_at(table, 0, column)));
        buffer_add_char(&self->page, ':');
        if (tacit_table_column_is_number(table, column))
            buffer_add(&self->page, slice_of(*text ? text : "null"));
        else
            json_add_string(&self->page, slice_of(text));
    }
    buffer_add_char(&self->page, '}');
}

static int screen_width(const char *text) {
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    return width;
}

static void widen_columns(printer *self, const tacit_table *table) {
    if (!self->widths)
        self->widths = g_new0(int, tacit_table_columns(table));
    for (size_t row = 0; row <= tacit_table_rows(table); row++)
        for (size_t column = 0; column < tacit_table_columns(table); column++)
            self->widths[column] = MAX(self->widths[column], screen_width(text_at(table, row, column)));
}

static void add_aligned(printer *self, const tacit_table *table, size_t row) {
    buffer *out = &self->page;
    size_t start = out->size;
    for (size_t column = 0; column < tacit_table_columns(table); column++) {
        const char *text = text_at(table, row, column);
        int padding = self->widths[column] - screen_width(text);
        int before = tacit_table_column_is_number(table, column) ? padding : 0;
        buffer_printf(out, "%*s", before, "");
        plain_text_add(out, slice_of(text));
        buffer_printf(out, "%*s", padding - before + 2, "");
    }
    while (out->size > start && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_add_char(out, '\n');
}

static bool flush(printer *self, tacit_error **error) {
    size_t size = self->page.size;
    self->page.size = 0;
    return (!self->page.failed || fail_memory(error)) && options_check_cancel(self->options, error) &&
           (!size || self->write(self->context, self->page.data, size, error));
}

static bool printer_add(printer *self, const tacit_table *table, tacit_error **error) {
    if (self->form == AS_WORKBOOK)
        return (self->book || (self->book = workbook_open(table, error))) &&
               workbook_add_rows(self->book, table, error);
    if (self->form == AS_ALIGNED)
        widen_columns(self, table);
    for (size_t row = self->has_begun; row <= tacit_table_rows(table); row++) {
        if (self->form == AS_ALIGNED)
            add_aligned(self, table, row);
        else if (self->form != AS_JSON)
            add_delimited(self, table, row);
        else if (row)
            add_object(self, table, row);
        else
            buffer_add_char(&self->page, '[');
        self->has_begun = true;
        self->has_rows = row > 0;
        if (self->page.size > PAGE_BYTES && !flush(self, error))
            return false;
    }
    return flush(self, error);
}

/* Ends the output if all is `ok`, and frees the printer either way. */
static bool printer_close(printer *self, bool ok, tacit_error **error) {
    if (self->form == AS_JSON)
        buffer_add(&self->page, self->has_begun ? SLICE("\n]\n") : SLICE("[]\n"));
    ok = ok &&
         (self->book ? workbook_write(self->book, self->write, self->context, error) : flush(self, error));
    workbook_discard(self->book);
    buffer_free(&self->page);
    g_free(self->widths);
    return ok;
}

bool tacit_table_write(const tacit_table *table, const tacit_options *options, tacit_writer *write,
                       void *context, tacit_error **error) {
    if (option_is(options, "output", "parquet")) {
        struct ArrowArrayStream rows;
        table_lend(table, &rows);
        return tacit_parquet_write(&rows, write, context, error);
    }
    printer out = printer_for(options, write, context);
    return printer_close(&out, printer_add(&out, table, error), error);
}

/* Typed batches */

static tacit_type type_of(const typed_column *column) {
    bool is_fixed = column->kind == VALUE_INTEGER || column->kind == VALUE_UNSIGNED;
    return is_fixed && !column->scale               ? TACIT_INTEGER
           : is_fixed || column->kind == VALUE_REAL ? TACIT_REAL
                                                    : TACIT_TEXT;
}

static tacit_table *table_of(typed_rows some, tacit_error **error) {
    const typed_batch *batch = some.batch;
    tacit_table *table = table_new("");
    for (size_t index = 0; index < batch->width; index++)
        table_add_column(table, batch->columns[index]->name, type_of(batch->columns[index]));
    value_printer speller = {0};
    for (size_t row = some.first; row < some.first + some.count; row++)
        for (size_t index = 0; index < batch->width; index++) {
            const typed_column *column = batch->columns[index];
            slice text = typed_text(column, row, &speller);
            double number = type_of(column) == TACIT_TEXT ? NAN : typed_number(column, row);
            g_autofree char *digits = isfinite(number) ? g_strndup(text.data, text.size) : NULL;
            /* Printing reads only the spelling, and a workbook the real. */
            if (digits)
                table_add_value(table, (tacit_value){type_of(column), digits, 0, number});
            else
                table_add(table, type_of(column) == TACIT_TEXT ? text : SLICE(""));
        }
    buffer_free(&speller.text);
    return table_finish(table, error);
}

/* A source as an Arrow stream of times, reals and text. */
typedef struct typed_stream {
    typed_source *rows;
    arrow_builder batch;
    value_printer speller;
    tacit_error *error;
} typed_stream;

static arrow_type arrow_type_for(const typed_column *column) {
    return column->kind == VALUE_TIME ? ARROW_TIME : arrow_type_of(type_of(column));
}

static void add_typed(typed_stream *self, const typed_column *column, size_t row) {
    arrow_type type = arrow_type_for(column);
    slice text = type == ARROW_TEXT ? typed_text(column, row, &self->speller) : SLICE("");
    int64_t time = type == ARROW_TIME ? typed_time(column, row) : NO_TIME;
    double number = type == ARROW_INTEGER || type == ARROW_REAL ? typed_number(column, row) : NAN;
    if (text.size)
        arrow_add_text(&self->batch, text);
    else if (time != NO_TIME)
        arrow_add_integer(&self->batch, time);
    else if (!isfinite(number))
        arrow_add_null(&self->batch);
    else if (type == ARROW_REAL)
        arrow_add_real(&self->batch, number);
    else
        arrow_add_integer(&self->batch, (int64_t)number);
}

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    arrow_export_schema(&((typed_stream *)stream->private_data)->batch, out);
    return 0;
}

static int give_rows(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    typed_stream *self = stream->private_data;
    typed_rows some;
    out->release = NULL;
    if (!typed_source_next(self->rows, PIECE_BYTES, &some, &self->error))
        return EIO;
    for (size_t row = some.first; row < some.first + some.count; row++)
        for (size_t index = 0; index < some.batch->width; index++)
            add_typed(self, some.batch->columns[index], row);
    return !some.batch || arrow_export_rows(&self->batch, out, &self->error) ? 0 : ENOMEM;
}

static const char *give_error(struct ArrowArrayStream *stream) {
    const typed_stream *self = stream->private_data;
    return self->error ? tacit_error_message(self->error) : NULL;
}

static void forget_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

static bool write_parquet(typed_source *rows, tacit_writer *write, void *context, tacit_error **error) {
    if (!typed_source_peek(rows, 1, error))
        return false;
    typed_stream self = {.rows = rows};
    const typed_rows *first = g_queue_peek_head(&rows->waiting);
    for (size_t index = 0; first && index < first->batch->width; index++)
        arrow_add_column(&self.batch, first->batch->columns[index]->name,
                         arrow_type_for(first->batch->columns[index]));
    struct ArrowArrayStream stream = {give_schema, give_rows, give_error, forget_stream, &self};
    bool ok = tacit_parquet_write(&stream, write, context, &self.error);
    error_move(error, self.error);
    arrow_builder_free(&self.batch);
    buffer_free(&self.speller.text);
    return ok;
}

static bool write_pieces(typed_source *rows, printer *out, tacit_error **error) {
    typed_rows some;
    bool ok = true;
    while (ok && (ok = typed_source_next(rows, PIECE_BYTES, &some, error)) && some.batch) {
        tacit_table *piece = table_of(some, error);
        ok = piece && printer_add(out, piece, error);
        tacit_table_free(piece);
    }
    return printer_close(out, ok, error);
}

bool print_typed(typed_source *rows, const tacit_options *options, tacit_writer *write, void *context,
                 tacit_error **error) {
    printer out = printer_for(options, write, context);
    bool ok = option_is(options, "output", "parquet") ? write_parquet(rows, write, context, error)
                                                      : write_pieces(rows, &out, error);
    typed_source_close(rows);
    return ok;
}
