/* Gives typed columns to the jobs as rows of cells, like those of any text format. */
#include "base/error.h"
#include "ingest/rows.h"

static void add_printed(const typed_column *column, size_t first, slice *cell, rows *batch) {
    for (size_t row = 0; row < batch->count; row++, cell += batch->width) {
        slice text = typed_text(column, first + row, &batch->printer);
        char *copy = text.size ? rows_scratch(batch, text.size) : NULL;
        *cell = copy ? (slice){memcpy(copy, text.data, text.size), text.size} : SLICE("");
    }
    batch->failed |= batch->printer.text.failed;
}

static void split(const layout *self, rows *batch) {
    typed_rows *rest = &batch->typed;
    batch->count = MIN(batch->capacity, rest->count);
    for (size_t row = 0; row < batch->count; row++) {
        batch->texts[row] = batch->rest.size ? slice_take(&batch->rest, '\n') : SLICE("");
        batch->lines[row] = ++batch->line;
    }
    for (size_t index = 0; index < batch->width; index++) {
        static const typed_column absent = {.kind = VALUE_NONE};
        const typed_column *column =
            self->selected[index] == NO_COLUMN ? &absent : rest->batch->columns[self->selected[index]];
        bool is_time = (int)index == self->time_cell;
        for (size_t row = 0; is_time && row < batch->count; row++)
            batch->times[row] = typed_time(column, rest->first + row);
        if (is_time || typed_is_text(column))
            typed_texts(is_time ? &absent : column, rest->first, batch->count, batch->cells + index,
                        batch->width);
        else
            add_printed(column, rest->first, batch->cells + index, batch);
    }
    rest->first += batch->count;
    rest->count -= batch->count;
}

const table_format typed_format = {.name = "typed", .split = split};

layout *layout_of_typed(const typed_rows *first_rows, size_t count, const tacit_options *options,
                        tacit_error **error) {
    const typed_batch *first = first_rows->batch;
    layout *self = layout_new(&typed_format, options);
    self->named = true;
    self->delimiter = '\t';
    for (size_t column = 0; column < first->width; column++)
        layout_add_column(self, slice_of(first->columns[column]->name));
    self->first_rows = g_new0(typed_rows, count + 1);
    for (size_t index = 0; index < count; index++)
        self->first_rows[index] = typed_rows_keep(first_rows[index]);
    buffer header = {0};
    typed_print_header(first, &header);
    slice line = buffer_text(&header);
    self->header = (slice){line.data, line.size - (line.size > 0)};
    self = layout_finish(self, line, first->width || fail(error, "the table has no columns"), error);
    buffer_free(&header);
    return self;
}
