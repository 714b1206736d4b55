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

bool directives_match(slice text, slice directive) {
    uint64_t line_count = 0;
    return take_block(&text, directive, &line_count).size > directive.size;
}

bool directives_describe(layout *self, slice text, slice directive, slice *names, tacit_error **error) {
    slice rest = text;
    self->lines_above_body = 0;
    self->header = take_block(&rest, directive, &self->lines_above_body);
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

int hex_byte_at(slice text, size_t offset) {
    if (offset + 2 > text.size || !g_ascii_isxdigit(text.data[offset]) ||
        !g_ascii_isxdigit(text.data[offset + 1]))
        return -1;
    return g_ascii_xdigit_value(text.data[offset]) * 16 + g_ascii_xdigit_value(text.data[offset + 1]);
}

slice unescape_backslashes(rows *batch, slice cell) {
    char *plain = cell.size && memchr(cell.data, '\\', cell.size) ? rows_scratch(batch, cell.size) : NULL;
    if (!plain)
        return cell;
    size_t size = 0;
    for (size_t at = 0; at < cell.size; at++) {
        char byte = cell.data[at], next = byte == '\\' && at + 1 < cell.size ? cell.data[at + 1] : '\0';
        if (next == 'x' && hex_byte_at(cell, at + 2) >= 0) {
            byte = (char)hex_byte_at(cell, at + 2);
            at += 3;
        } else if (next == '\\' || next == '"' || next == 't') {
            byte = next == 't' ? '\t' : next;
            at++;
        }
        plain[size++] = byte;
    }
    return (slice){plain, size};
}
