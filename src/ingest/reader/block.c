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

section *section_open(layout *shape, slice opening, section_binder *bind, void *context,
                      tacit_error **error) {
    if (!shape)
        return NULL;
    section *self = g_atomic_rc_box_new0(section);
    self->shape = shape;
    if (shape->body && shape->body < opening.size)
        opening.size = shape->body + section_extent(self, slice_from(opening, shape->body), false);
    if (!bind(context, self, opening, error))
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
