#include "ingest/text/weblog/weblog.h"

#include "base/error.h"

/* Takes the # lines and empty lines at the front, and gives the last that starts with the directive. */
static slice take_block(slice *rest, slice directive, uint64_t *line_count) {
    slice found = {0};
    while (rest->size && (rest->data[0] == '#' || rest->data[0] == '\r' || rest->data[0] == '\n')) {
        slice line = slice_take_line(rest);
        ++*line_count;
        if (slice_starts(line, directive))
            found = line;
    }
    return found;
}

slice directives_find(slice text, slice directive) {
    uint64_t line_count = 0;
    slice line = take_block(&text, directive, &line_count);
    return line.size ? slice_from(line, directive.size) : SLICE("");
}

bool directives_describe(layout *self, slice text, slice directive, slice *names, tacit_error **error) {
    slice rest = text;
    self->lines_above_body = 0;
    self->header = take_block(&rest, directive, &self->lines_above_body);
    if (!self->header.size && self->earlier)
        self->header = self->earlier->header;
    if (self->header.size <= directive.size)
        return fail(error, "no %.*s line names the columns; give the log with its header",
                    (int)directive.size, directive.data);
    self->body = text.size - rest.size;
    self->named = true;
    *names = slice_from(self->header, directive.size);
    return true;
}

size_t directives_next(slice text, slice directive) {
    for (slice rest = text; rest.size;) {
        const char *found = memmem(rest.data, rest.size, directive.data, directive.size);
        if (!found)
            break;
        if (found > text.data && found[-1] == '\n')
            return (size_t)(found - text.data);
        rest = slice_between(found + 1, slice_end(text));
    }
    return text.size;
}

void split_lines(const layout *shape, rows *batch, cell_splitter *split_cells) {
    slice *cells = rows_scratch(batch, shape->width * sizeof *cells);
    for (slice line; cells && rows_wanted(batch);) {
        /* Where # lines are the format's own, as Zeek's #close is, they are no rows. */
        if (!rows_take_line(batch, &line) || (line.data[0] == '#' && shape->format->next_header))
            continue;
        const skip_reason *reason =
            line.data[0] == '#' ? &row_is_comment : split_cells(shape, batch, line, cells);
        if (reason)
            rows_skip(batch, reason);
        else
            rows_add(batch, line, cells);
    }
}
