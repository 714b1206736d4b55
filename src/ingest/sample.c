#include "ingest/sample.h"

#include "base/error.h"
#include "ingest/rows.h"

enum { SAMPLE_CELLS = 1 << 18 };

static bool start(sample *self, size_t width, size_t most_rows) {
    *self = (sample){.width = width, .cells = malloc((most_rows * width + 1) * sizeof(slice))};
    return self->cells;
}

static bool add_row(sample *self, const slice *cells) {
    slice *row = self->cells + self->count++ * self->width;
    for (size_t column = 0; column < self->width; column++)
        if (!(row[column] = (slice){arena_copy(&self->text, cells[column]), cells[column].size}).data)
            return false;
    return true;
}

static bool add_rows(sample *self, rows *batch, size_t most) {
    bool ok = true;
    while (ok && self->count < most && rows_next(batch))
        for (size_t row = 0; ok && row < batch->count && self->count < most; row++)
            ok = add_row(self, rows_cells(batch, row));
    return ok && !batch->failed;
}

bool sample_read(sample *self, const layout *shape, slice text, tacit_error **error) {
    size_t most = CLAMP(SAMPLE_CELLS / MAX(shape->width, 1), 4, SAMPLE_ROWS);
    layout lenient = *shape;
    lenient.least_width = shape->ragged ? 1 : shape->least_width;
    rows *batch = rows_new();
    bool ok = start(self, shape->width, most);
    rows_start(batch, &lenient, slice_from(text, MIN(shape->body, text.size)), 0);
    ok = ok && add_rows(self, batch, most);
    for (const typed_rows *each = shape->first_rows; ok && each && each->batch; each++) {
        rows_start_typed(batch, shape, *each, SLICE(""), 0);
        ok = add_rows(self, batch, most);
    }
    rows_free(batch);
    return ok || fail_memory(error);
}

void sample_free(sample *self) {
    free(self->cells);
    arena_free(&self->text);
    *self = (sample){0};
}
