#include "ingest/rows.h"

/* Wide rows come in smaller batches, which stay in the cache. */
enum { BATCH_CELLS = 8192 };

const skip_reason row_too_narrow = {"too few columns", false};
const skip_reason row_too_wide = {"too many columns", false};
const skip_reason row_repeats_header = {"the header again", true};
const skip_reason row_is_comment = {"a comment", true};
const skip_reason row_is_title = {"a title above the header", true};
const skip_reason row_is_empty = {"empty", true};
static const skip_reason row_too_long = {"longer than 1 MiB, which is the limit", false};

rows *rows_new(void) {
    return g_new0(rows, 1);
}

static void drop_state(rows *self) {
    if (self->state && self->free_state)
        self->free_state(self->state);
    self->state = NULL;
}

void rows_start(rows *self, const layout *shape, slice text, uint64_t lines_before) {
    if (self->state_format != shape->format)
        drop_state(self);
    self->state_format = shape->format;
    self->shape = shape;
    self->rest = text;
    self->typed = (typed_rows){0};
    self->line = lines_before;
    self->count = 0;
    self->width = shape->selected_count;
    self->capacity = CLAMP(BATCH_CELLS / MAX(self->width, 1), 1, BATCH_ROWS);
    self->failed = !RESERVE(self->cells, self->cell_capacity, self->capacity * self->width + 1);
}

void rows_start_typed(rows *self, const layout *shape, typed_rows typed, slice printed,
                      uint64_t lines_before) {
    rows_start(self, shape, printed, lines_before);
    self->typed = typed;
}

bool rows_next(rows *self) {
    self->count = 0;
    if (!(self->rest.size || self->typed.count) || self->failed)
        return false;
    arena_clear(&self->scratch);
    self->shape->format->split(self->shape, self);
    return !self->failed;
}

void rows_free(rows *self) {
    if (!self)
        return;
    drop_state(self);
    arena_free(&self->scratch);
    buffer_free(&self->printer.text);
    free(self->cells);
    g_free(self);
}

bool rows_take_line(rows *self, slice *line) {
    *line = slice_take_line(&self->rest);
    self->line++;
    /* 0x1A ends some files that Windows programs write. */
    bool empty = !slice_trim(*line).size || slice_equal(*line, SLICE("\x1A"));
    if (line->size > LONGEST_LINE || empty)
        rows_skip(self, line->size > LONGEST_LINE ? &row_too_long : &row_is_empty);
    return line->size <= LONGEST_LINE && !empty;
}

void rows_add(rows *self, slice text, const slice *cells) {
    slice *kept = rows_cells(self, self->count);
    for (size_t index = 0; index < self->width; index++) {
        int column = self->shape->selected[index];
        kept[index] = column == NO_COLUMN || !cells[column].data ? SLICE("") : cells[column];
    }
    self->texts[self->count] = text;
    self->lines[self->count++] = self->line;
}

void rows_skip(rows *self, const skip_reason *reason) {
    skips_add(&self->skipped, reason, self->line);
}

void *rows_scratch(rows *self, size_t size) {
    void *room = arena_alloc(&self->scratch, size);
    self->failed = self->failed || !room;
    return room;
}
