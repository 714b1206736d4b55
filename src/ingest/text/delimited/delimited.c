/* Rows of tab, comma, semicolon or pipe separated text. A row by RFC 4180 on one line is cut at its marks. */
#include "ingest/text/delimited/cells.h"
#include "ingest/text/delimited/dialect.h"
#include "ingest/text/escapes.h"
#include "ingest/text/marks.h"

static const skip_reason unclosed_quote = {"a quote is never closed", false};

typedef struct splitter {
    marks found;
    cell_list cells;
    mark_rule rule;       /* the one that the last lines needed */
    size_t regular_lines; /* how many the last search found */
} splitter;

static void free_splitter(void *state) {
    free(((splitter *)state)->cells.items);
    g_free(state);
}

/* Joined files repeat it, perhaps after a byte-order mark. */
static bool is_header(const layout *shape, slice line) {
    size_t extra = line.size - shape->header.size;
    return shape->header.size && line.size &&
           (line.data[0] == shape->header.data[0] || line.data[0] == '\xEF') &&
           (extra == 0 || (extra == 3 && line.data[0] == '\xEF')) &&
           slice_equal(slice_from(line, extra), shape->header);
}

static bool fits(const layout *shape, const cell_list *cells) {
    return cells->count == shape->width + shape->ends_in_delimiter;
}

/* Whether the line can be cut on its own. */
static bool cut_line(const layout *shape, cell_list *cells, slice line) {
    char delimiter = shape->delimiter;
    /* The backslashes in the sample may have been text, so the row's width has the last word. */
    if (shape->backslashes && cells_cut(cells, line, delimiter, CUT_ESCAPED) &&
        (cells->count >= shape->least_width || shape->ragged))
        return true;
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

static slice undouble(rows *batch, slice cell) {
    char *plain = rows_scratch(batch, cell.size);
    return plain ? (slice){plain, cell_undouble(cell, plain)} : cell;
}

static void unquote_selected(rows *batch) {
    slice *cells = rows_cells(batch, batch->count - 1);
    for (slice *cell = cells; cell < cells + batch->width; cell++) {
        bool doubled;
        *cell = cell_unwrap(*cell, &doubled);
        if (doubled)
            *cell = undouble(batch, *cell);
        if (batch->shape->backslashes)
            *cell = slice_equal(*cell, SLICE("\\N"))
                        ? SLICE("")
                        : unescape_backslashes(batch, *cell, batch->shape->delimiter);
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

/* Fills the cells of the rows from `first_row` on, which are the lines from `first_line` on. */
static void cut_at_marks(const layout *shape, rows *batch, const marks *found, const char *text,
                         size_t first_row, size_t first_line) {
    const size_t width = batch->width, count = batch->count - first_row;
    const uint32_t expected = (uint32_t)shape->width + shape->ends_in_delimiter, *places = found->places,
                   *line_ends = found->line_ends + first_line;
    for (size_t index = 0; index < width; index++) {
        slice *cell = rows_cells(batch, first_row) + index;
        const int column = shape->selected[index];
        if (column == NO_COLUMN) {
            for (size_t row = 0; row < count; row++, cell += width)
                *cell = SLICE("");
            continue;
        }
        /* Cells before the elastic one count from the line's start, and those after it from its end. */
        const uint32_t *begins = line_ends + (column > shape->elastic),
                       *ends = line_ends + (column >= shape->elastic);
        const uint32_t begin_step = (uint32_t)column - (column > shape->elastic ? expected : 0),
                       end_step = (uint32_t)column + 1 - (column >= shape->elastic ? expected : 0);
        const bool is_last = (uint32_t)column + 1 == expected;
        for (size_t row = 0; row < count; row++, cell += width) {
            const char *begin = text + (uint32_t)(places[(uint32_t)(begins[row] + begin_step)] + 1);
            *cell = slice_between(begin, is_last ? slice_end(batch->texts[first_row + row])
                                                 : text + places[(uint32_t)(ends[row] + end_step)]);
        }
    }
}

/* The marks have shown that a cell which starts with a quote ends with one. */
static void unquote_marked(rows *batch, const marks *found, size_t first_row) {
    for (slice *cell = rows_cells(batch, first_row), *end = rows_cells(batch, batch->count); cell < end;
         cell++) {
        size_t quoted = cell->data[0] == '"';
        *cell = (slice){cell->data + quoted, cell->size - 2 * quoted};
        if (found->has_doubled_quote && memchr(cell->data, '"', cell->size))
            *cell = undouble(batch, *cell);
    }
}

/* Takes lines from `line` on, as long as their marks alone cut them rightly. */
static size_t take_plain_lines(const layout *shared, rows *batch, const marks *found, slice text,
                               size_t line) {
    const layout shape = *shared; /* a copy, which the stores below cannot change */
    const size_t expected = shape.width + shape.ends_in_delimiter, first_row = batch->count,
                 first_line = line, most = shape.elastic == NO_COLUMN ? expected : SIZE_MAX,
                 end = MIN(found->line_count, line + batch->capacity - first_row);
    const uint64_t lines_before = batch->line;
    const bool has_quote = found->has_quote;
    const char *start = batch->rest.data;
    for (; line < end; line++) {
        const char *feed = text.data + found->places[found->line_ends[line + 1]];
        size_t count = found->line_ends[line + 1] - found->line_ends[line];
        slice row = slice_between(start, feed);
        row.size -= row.size && feed[-1] == '\r';
        if (G_UNLIKELY(
                count < expected || count > most || row.size < count || *start == ' ' ||
                is_header(&shape, row) ||
                (shape.ends_in_delimiter && slice_end(row)[-1] != shape.delimiter) ||
                (has_quote && (count > expected || row.size < 3 * count) && memchr(row.data, '"', row.size))))
            break;
        batch->texts[first_row + line - first_line] = row;
        batch->lines[first_row + line - first_line] = lines_before + line - first_line + 1;
        start = feed + 1;
    }
    batch->count += line - first_line;
    batch->line += line - first_line;
    batch->rest = slice_between(start, slice_end(text));
    cut_at_marks(shared, batch, found, text.data, first_row, first_line);
    if (has_quote)
        unquote_marked(batch, found, first_row);
    return line;
}

static void find_marks(splitter *self, const layout *shape, slice text, size_t most_lines) {
    marks *found = &self->found;
    /* A stray quote wastes the search beyond it, so where they are common the searches are short. */
    most_lines = MIN(most_lines, 4 * self->regular_lines + 4);
    marks_find(found, text, self->rule, shape->delimiter, most_lines, shape->simd);
    if (found->has_quote && self->rule == MARK_DELIMITERS)
        marks_find(found, text, MARK_UNQUOTED, shape->delimiter, most_lines, shape->simd);
    self->rule = found->has_quote ? MARK_UNQUOTED : MARK_DELIMITERS;
    self->regular_lines =
        found->line_count < most_lines ? found->line_count : MAX(self->regular_lines, most_lines);
}

static void split_some(splitter *self, const layout *shape, rows *batch) {
    marks *found = &self->found;
    const slice text = batch->rest;
    found->line_count = 0;
    if (shape->delimiter != ' ' && !shape->backslashes)
        find_marks(self, shape, text, batch->capacity - batch->count);
    if (!found->line_count)
        split_carefully(shape, batch, &self->cells);
    const uint64_t lines_before = batch->line;
    while (batch->line - lines_before < found->line_count && rows_wanted(batch) && !batch->failed)
        if (take_plain_lines(shape, batch, found, text, batch->line - lines_before) < found->line_count &&
            rows_wanted(batch))
            split_carefully(shape, batch, &self->cells);
}

static void split(const layout *shape, rows *batch) {
    if (!batch->state) {
        batch->state = g_new0(splitter, 1);
        batch->free_state = free_splitter;
    }
    while (rows_wanted(batch) && !batch->failed)
        split_some(batch->state, shape, batch);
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
    .other_names = "tsv csv",
    .matches = matches_anything,
    .describe = dialect_describe,
    .split = split,
    .whole_rows = whole_rows,
};
