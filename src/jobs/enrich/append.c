#include "jobs/enrich/append.h"

static bool has_column(const layout *shape, const char *name) {
    g_autofree char *folded = column_name_fold(name);
    return layout_find(shape, folded) != NO_COLUMN;
}

char *name_apart_from(const layout *shape, const char *name) {
    GString *apart = g_string_new(name);
    while (has_column(shape, apart->str))
        g_string_prepend(apart, "tacit_");
    return g_string_free(apart, FALSE);
}

void appender_set_columns(appender *self, const layout *shape, const char *const *names) {
    self->shape = shape;
    self->style = cell_style_of(shape);
    g_strfreev(self->names);
    self->names = g_strdupv((char **)names);
    for (char **name = self->names; *name; name++) {
        if (self->style.syntax == CELLS_W3C)
            g_strdelimit(*name, " ", '-');
        g_autofree char *wanted = *name;
        *name = name_apart_from(shape, wanted);
    }
}

void appender_write_cell(const appender *self, size_t column, slice text, buffer *suffix) {
    buffer_add_char(suffix, self->style.delimiter);
    if (self->style.syntax == CELLS_JSON) {
        cell_write(self->style, slice_of(self->names[column]), suffix);
        buffer_add_char(suffix, ':');
    }
    cell_write(self->style, text, suffix);
}

static void extend_if_header(appender *self, slice line) {
    cell_style style = self->style;
    line = slice_from(line, slice_starts(line, SLICE("\xEF\xBB\xBF")) ? 3 : 0);
    bool is_types = style.syntax == CELLS_ZEEK && slice_starts(line, SLICE("#types"));
    if (!is_types && !(line.size && slice_equal(line, self->shape->header)))
        return;
    if (style.syntax == CELLS_W3C && !slice_contains(line, SLICE("\t")))
        style.delimiter = ' ';
    for (char **name = self->names; *name; name++) {
        buffer_add_char(&self->page, style.delimiter);
        cell_write(style, slice_of(is_types ? "string" : *name), &self->page);
    }
}

void appender_copy_lines(appender *self, const char *end) {
    for (slice rest = slice_between(self->done, end); rest.size;) {
        slice line = slice_take_line(&rest);
        /* The reader kept only the start of it. */
        if (line.size > LONGEST_LINE)
            continue;
        buffer_add(&self->page, line);
        extend_if_header(self, line);
        buffer_add(&self->page, slice_between(slice_end(line), rest.data));
    }
    self->done = end;
}

/* Where the row's last column ends, which is before any spare delimiters; and how many columns it lacks. */
static const char *end_of_columns(appender *self, slice row, size_t *missing) {
    const layout *shape = self->shape;
    bool ends_empty = slice_end(row)[-1] == shape->delimiter;
    if (shape->ragged || (ends_empty && shape->elastic == NO_COLUMN)) {
        cell_list *cells = &self->cells;
        if (!cells_cut(cells, row, shape->delimiter, CUT_QUOTED) &&
            !cells_cut(cells, row, shape->delimiter, CUT_PLAIN))
            return slice_end(row);
        *missing = shape->width - MIN(shape->width, cells->count);
        if (!*missing && ends_empty && shape->elastic == NO_COLUMN)
            return slice_end(cells->items[shape->width - 1]);
        ends_empty = ends_empty && cells->count > shape->width;
    }
    return slice_end(row) - (ends_empty && shape->ends_in_delimiter);
}

void appender_copy_row(appender *self, slice row, slice suffix) {
    if (row.data - self->done > (ptrdiff_t)strlen("\r\n"))
        appender_copy_lines(self, row.data);
    const char *end = slice_end(row);
    size_t missing = 0;
    if (self->style.syntax == CELLS_DELIMITED) {
        end = end_of_columns(self, row, &missing);
    } else if (self->style.syntax == CELLS_JSON) {
        end = memrchr(row.data, '}', row.size);
        if (!end || slice_end(slice_trim(slice_between(row.data, end)))[-1] == '{')
            return;
    }
    buffer_add(&self->page, slice_between(self->done, end));
    while (missing--)
        buffer_add_char(&self->page, self->style.delimiter);
    buffer_add(&self->page, suffix);
    if (end != slice_end(row))
        buffer_add(&self->page, slice_between(end, slice_end(row)));
    self->done = slice_end(row);
}

void appender_free(appender *self) {
    g_strfreev(self->names);
    buffer_free(&self->page);
    free(self->cells.items);
}
