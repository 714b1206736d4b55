#include "ingest/reader/block.h"

#include "base/error.h"

static void clear_section(void *address) {
    section *part = address;
    layout_free(part->shape);
    g_free(part->binding);
}

void section_release(section **part) {
    if (*part)
        g_atomic_rc_box_release_full(g_steal_pointer(part), clear_section);
}

static column_choice *choice_of(const section *self) {
    return self->shape->first_rows ? self->shape->first_rows->batch->choice : NULL;
}

static void choose_columns(const section *self) {
    column_choice *choice = choice_of(self);
    if (!choice || choice->is_made)
        return;
    const typed_batch *batch = self->shape->first_rows->batch;
    if (!choice->fields)
        choice->fields = g_new0(bool, batch->array.n_children);
    if (self->needs_all_columns)
        memset(choice->fields, true, (size_t)batch->array.n_children);
    for (size_t index = 0; index < self->shape->selected_count; index++)
        if (self->shape->selected[index] != NO_COLUMN)
            choice->fields[batch->columns[self->shape->selected[index]]->field] = true;
}

void section_settle_columns(const section *self) {
    if (choice_of(self))
        choice_of(self)->is_made = true;
}

section *section_open(layout *shape, slice opening, section_binder *bind, void *context,
                      tacit_error **error) {
    if (!shape)
        return NULL;
    section *self = g_atomic_rc_box_new0(section);
    self->shape = shape;
    if (shape->body && shape->body < opening.size)
        opening.size = shape->body + section_extent(self, slice_from(opening, shape->body), false);
    if (bind(context, self, opening, error))
        choose_columns(self);
    else
        section_release(&self);
    return self;
}

size_t section_extent(const section *self, slice text, bool must_advance) {
    size_t (*next_header)(slice) = self->shape->format->next_header;
    if (!next_header || !text.size)
        return text.size;
    /* The format looks past the first line, so that line is tried again behind an empty one. */
    slice rest = text, first = slice_take_line(&rest);
    g_autoptr(GString) probe = g_string_append_len(g_string_new("\n"), first.data, (gssize)first.size);
    g_string_append_c(probe, '\n');
    return !must_advance && next_header((slice){probe->str, probe->len}) < probe->len ? 0 : next_header(text);
}

bool is_blank(slice text) {
    text = slice_trim(text);
    return !text.size || slice_equal(text, SLICE("\xEF\xBB\xBF"));
}

uint64_t block_lines_before_rows(const row_block *self, uint64_t lines_before) {
    return lines_before + (self->opens_section ? self->part->shape->lines_above_body : 0);
}

void block_start_rows(const row_block *self, rows *batch, uint64_t lines_before) {
    const layout *shape = self->part->shape;
    for (uint64_t title = 0; self->opens_section && title < shape->titles; title++)
        skips_add(&batch->skipped, &row_is_title, lines_before + 1);
    rows_start_typed(batch, shape, self->typed, self->text, block_lines_before_rows(self, lines_before));
}

bool block_print(row_block *self, tacit_error **error) {
    if (!self->typed.batch)
        return true;
    self->storage.size = 0;
    typed_print_rows(self->typed, &self->storage);
    self->text = buffer_text(&self->storage);
    return !self->storage.failed || fail_memory(error);
}

void block_free(row_block *self) {
    section_release(&self->part);
    typed_rows_release(&self->typed);
    buffer_free(&self->storage);
}
