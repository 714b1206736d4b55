#include "ingest/reader/table_reader.h"

#include "base/error.h"
#include "ingest/reader/input.h"
#include "ingest/rows.h"

struct table_reader {
    char *name;
    input *text;
    row_block current;
    section *first;
    sample first_rows;
    rows *batch;
    size_t next_row;
};

static bool bind_all(void *context, section *part, slice opening, tacit_error **error) {
    table_reader *self = context;
    layout *shape = part->shape;
    if (self->first)
        return shape->width == self->first->shape->width ||
               fail(error, "its columns change part of the way through");
    self->first = g_atomic_rc_box_acquire(part);
    bool ok = sample_read(&self->first_rows, shape, opening, error);
    shape->multiline = true;
    shape->least_width = 1;
    return ok;
}

static bool next_block(table_reader *self, tacit_error **error) {
    if (!input_next(self->text, &self->current, error))
        return error_prefix(error, self->name);
    if (self->current.part)
        block_start_rows(&self->current, self->batch, self->batch->line);
    return true;
}

table_reader *table_reader_open(const char *path, const tacit_options *options, tacit_error **error) {
    input_content opened;
    const char *name = source_name(path);
    if (content_open(&opened, source_open_file(path, error), (content_request){.name = name}, error))
        return table_reader_over(opened, name, options, error);
    error_prefix(error, name);
    return NULL;
}

table_reader *table_reader_over(input_content opened, const char *name, const tacit_options *options,
                                tacit_error **error) {
    table_reader *self = g_new0(table_reader, 1);
    self->name = g_strdup(name);
    self->text = input_new(opened, options, bind_all, self);
    self->batch = rows_new();
    if (next_block(self, error) && (self->first || fail(error, "%s: the file is empty", self->name)))
        return self;
    table_reader_close(self);
    return NULL;
}

const layout *table_reader_layout(const table_reader *self) {
    return self->first->shape;
}

const sample *table_reader_sample(const table_reader *self) {
    return &self->first_rows;
}

bool table_reader_next(table_reader *self, const slice **cells, tacit_error **error) {
    while (self->current.part && self->next_row >= self->batch->count) {
        self->next_row = 0;
        if (!rows_next(self->batch) && !(self->batch->failed ? fail_memory(error) : next_block(self, error)))
            return false;
    }
    *cells = self->current.part ? rows_cells(self->batch, self->next_row++) : NULL;
    return true;
}

uint64_t table_reader_line(const table_reader *self) {
    return self->next_row ? self->batch->lines[self->next_row - 1] : self->batch->line;
}

void table_reader_skip(table_reader *self, const skip_reason *reason) {
    skips_add(&self->batch->skipped, reason, table_reader_line(self));
}

bool table_reader_finish(table_reader *self, const tacit_options *options, tacit_error **error) {
    if (!skips_check(&self->batch->skipped, options, self->name, "line", error))
        return false;
    skips_report(&self->batch->skipped, options, self->name, "row", "line");
    return true;
}

void table_reader_close(table_reader *self) {
    if (!self)
        return;
    block_free(&self->current);
    section_release(&self->first);
    input_free(self->text);
    sample_free(&self->first_rows);
    rows_free(self->batch);
    g_free(self->name);
    g_free(self);
}
