/* Zeek's TSV logs. */
#include "ingest/text/weblog/weblog.h"

#define FIELDS SLICE("#fields")

static bool matches(slice sample) {
    return directives_find(sample, SLICE("#fields\t")).size ||
           (slice_starts(sample, SLICE("#separator ")) && directives_find(sample, FIELDS).size);
}

static bool describe(layout *self, slice sample, const tacit_options *options, tacit_error **error) {
    (void)options;
    slice names;
    if (!directives_describe(self, sample, FIELDS, &names, error))
        return false;
    self->delimiter = names.data[0];
    names = slice_from(names, 1);
    do
        layout_add_column(self, slice_take(&names, self->delimiter));
    while (names.size && self->width < MOST_COLUMNS);
    return true;
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    bool has_escapes = memchr(line.data, '\\', line.size);
    slice rest = line;
    for (size_t column = 0; column < shape->width; column++) {
        slice cell = slice_take(&rest, shape->delimiter);
        bool is_last = slice_end(cell) == slice_end(line);
        if (is_last != (column + 1 == shape->width))
            return is_last ? &row_too_narrow : &row_too_wide;
        cell = slice_equal(cell, SLICE("(empty)")) ? SLICE("") : unless_unset(cell);
        cells[column] = has_escapes ? unescape_backslashes(batch, cell, 0) : cell;
    }
    return NULL;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

static size_t next_header(slice text) {
    return directives_next(text, FIELDS);
}

const table_format zeek_format = {.name = "zeek",
                                  .syntax = CELLS_ZEEK,
                                  .matches = matches,
                                  .describe = describe,
                                  .split = split,
                                  .next_header = next_header};
