/* The first rows of an input with all their cells, for telling columns by their content. */
#pragma once

#include "ingest/layout.h"

enum { SAMPLE_ROWS = 1000 };

typedef struct sample {
    size_t count, width;
    slice *cells;
    arena text;
} sample;

/* `text` is what layout_detect was given, and empty for typed_format. Call it while all columns are selected.
 */
bool sample_read(sample *self, const layout *shape, slice text, tacit_error **error);
void sample_free(sample *self);

static inline slice sample_cell(const sample *self, size_t row, int column) {
    return self->cells[row * self->width + (size_t)column];
}
