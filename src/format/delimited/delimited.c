/* Rows of tab, comma, semicolon or pipe separated text. A row without quotes is cut at its marks. */
#include "format/delimited/cells.h"
#include "format/delimited/dialect.h"
#include "format/delimited/marks.h"

static const skip_reason unclosed_quote = {"a quote is never closed", false};

typedef struct splitter {
    marks found;
    cell_list cells;
} splitter;

static void free_splitter(void *state) {
    free(((splitter *)state)->cells.items);
    g_free(state);
}

/* Joined files repeat it, perhaps after a byte-order mark. */
static bool is_header(const layout *shape, slice line) {
    size_t extra = line.size - shape->header.size;
    return (extra == 0 || (extra == 3 && line.data[0] == '\xEF')) && shape->header.size &&
           slice_equal(slice_from(line, extra), shape->header);
}

static bool fits(const layout *shape, const cell_list *cells) {
    return cells->count == shape->width + shape->ends_in_delimiter;
}

/* Whether the line can be cut on its own. */
static bool cut_line(const layout *shape, cell_list *cells, slice line) {
    char delimiter = shape->delimiter;
    bool closed = cells_cut(cells, line, delimiter, CUT_QUOTED);
    if ((closed && fits(shape, cells)) || !delimiter_is_rare(delimiter))
        return closed;
    return (cells_cut(cells, line, delimiter, CUT_PLAIN) && fits(shape, cells)) ||
           cells_cut(cells, line, delimiter, CUT_QUOTED);
}

/* Extends a line that leaves a quote open over the lines that finish its row. */
static bool take_more_lines(const layout *shape, rows *batch, cell_list *cells, slice *row) {
    size_t size = cells_row_size(slice_between(row->data, slice_end(batch->rest)), shape->delimiter);
    if (size == SIZE_MAX || size <= row->size ||
        !cells_cut(cells, (slice){row->data, size}, shape->delimiter, CUT_QUOTED) || !fits(shape, cells))
        return false;
    for (row->size = size; batch->rest.size && batch->rest.data <= slice_end(*row); batch->line++)
        slice_take_line(&batch->rest);
    return true;
}

static bool all_blank(const slice *cells, size_t count) {
    bool doubled;
    for (size_t index = 0; index < count; index++)
        if (slice_trim(cell_unwrap(cells[index], &doubled)).size)
            return false;
    return true;
}

/* Brings the cells to the layout's width, or says why they can't be. */
static const skip_reason *fit_cells(const layout *shape, cell_list *cells, slice row) {
    size_t width = shape->width;
    cells->count -= shape->ends_in_delimiter && cells->count > width && !cells->items[cells->count - 1].size;
    if (cells->count != width && row.data[0] == '#')
        return &row_is_comment;
    if (cells->count > width && shape->elastic != NO_COLUMN) {
        slice *elastic = &cells->items[shape->elastic];
        size_t surplus = cells->count - width;
        if (slice_starts(*elastic, SLICE("\"")))
            return &row_too_wide;
        *elastic = slice_between(elastic->data, slice_end(elastic[surplus]));
        memmove(elastic + 1, elastic + 1 + surplus, (width - (size_t)shape->elastic - 1) * sizeof *elastic);
    } else if (cells->count > width && !all_blank(cells->items + width, cells->count - width) &&
               !(cells_cut(cells, row, shape->delimiter, CUT_BRACKETS) && shape->delimiter != '\t' &&
                 fits(shape, cells))) {
        return &row_too_wide;
    }
    if (cells->count < shape->least_width)
        return &row_too_narrow;
    cells->failed = cells->failed || !RESERVE(cells->items, cells->capacity, width);
    while (!cells->failed && cells->count < width)
        cells->items[cells->count++] = SLICE("");
    return NULL;
}

static void unquote_selected(rows *batch) {
    slice *cells = rows_cells(batch, batch->count - 1);
    for (size_t index = 0; index < batch->width; index++) {
        bool doubled;
        cells[index] = cell_unwrap(cells[index], &doubled);
        char *plain = doubled ? rows_scratch(batch, cells[index].size) : NULL;
        if (plain)
            cells[index] = (slice){plain, cell_undouble(cells[index], plain)};
    }
}

static void split_carefully(const layout *shape, rows *batch, cell_list *cells) {
    slice row;
    if (!rows_take_line(batch, &row))
        return;
    uint64_t first_line = batch->line;
    const skip_reason *reason;
    if (is_header(shape, row))
        reason = &row_repeats_header;
    else if (!cut_line(shape, cells, row) &&
             !(shape->multiline && take_more_lines(shape, batch, cells, &row)))
        reason = &unclosed_quote;
    else
        reason = all_blank(cells->items, cells->count) ? &row_is_empty : fit_cells(shape, cells, row);
    if (cells->failed) {
        batch->failed = true;
    } else if (reason) {
        rows_skip(batch, reason);
    } else {
        rows_add(batch, row, cells->items);
        batch->lines[batch->count - 1] = first_line;
        unquote_selected(batch);
    }
}

/* `before` is the mark before the row's first cell. */
static inline void add_marked(const layout *shape, rows *batch, const char *text, const uint32_t *before,
                              size_t surplus, slice row) {
    slice *cells = rows_cells(batch, batch->count);
    uint32_t row_end = (uint32_t)(slice_end(row) - text);
    for (size_t index = 0; index < batch->width; index++) {
        int column = shape->selected[index];
        if (column == NO_COLUMN) {
            cells[index] = SLICE("");
            continue;
        }
        uint32_t begin = before[(size_t)column + (column > shape->elastic ? surplus : 0)] + 1;
        uint32_t end = before[(size_t)column + 1 + (column >= shape->elastic ? surplus : 0)];
        cells[index] = (slice){text + begin, MIN(end, row_end) - begin};
    }
    batch->texts[batch->count] = row;
    batch->lines[batch->count++] = ++batch->line;
}

static void split(const layout *shape, rows *batch) {
    if (!batch->state) {
        batch->state = g_new0(splitter, 1);
        batch->free_state = free_splitter;
    }
    splitter *self = batch->state;
    marks *found = &self->found;
    const slice text = batch->rest;
    found->line_count = 0;
    if (shape->delimiter != ' ')
        marks_find(found, text, shape->delimiter, batch->capacity, shape->simd);
    if (!found->line_count)
        split_carefully(shape, batch, &self->cells);

    size_t expected = shape->width + shape->ends_in_delimiter;
    uint32_t first = 0;
    for (size_t line = 0; line < found->line_count && batch->count < batch->capacity;
         first = found->line_ends[line++]) {
        const uint32_t *before = &found->places[first], *feed = &found->places[found->line_ends[line]];
        slice row = slice_between(text.data + (uint32_t)(*before + 1), text.data + *feed);
        if (row.data != batch->rest.data)
            continue; /* a row of several lines took this one */
        row.size -= row.size && slice_end(row)[-1] == '\r';
        size_t count = (size_t)(feed - before);
        bool plain = (count == expected || (count > expected && shape->elastic != NO_COLUMN)) &&
                     row.size >= count && row.data[0] != ' ' && !is_header(shape, row) &&
                     !(shape->ends_in_delimiter && slice_end(row)[-1] != shape->delimiter) &&
                     !(found->has_quote && memchr(row.data, '"', row.size));
        if (plain) {
            add_marked(shape, batch, text.data, before, count - expected, row);
            batch->rest = slice_from(text, *feed + 1);
        } else {
            split_carefully(shape, batch, &self->cells);
        }
    }
}

static size_t whole_rows(const layout *shape, slice text) {
    cell_list cells = {0};
    slice rest = text;
    while (rest.size) {
        slice start = rest, line = slice_take_line(&rest);
        if (!slice_contains(line, SLICE("\"")) || cut_line(shape, &cells, line))
            continue;
        size_t size = cells_row_size(start, shape->delimiter);
        if (size == SIZE_MAX) {
            rest = start;
            break;
        }
        while (rest.size && rest.data <= start.data + size)
            slice_take_line(&rest);
    }
    free(cells.items);
    return text.size - rest.size;
}

static bool matches_anything(slice sample) {
    (void)sample;
    return true;
}

const table_format delimited_format = {
    .name = "delimited",
    .matches = matches_anything,
    .describe = dialect_describe,
    .split = split,
    .whole_rows = whole_rows,
};
