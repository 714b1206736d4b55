#include "ingest/text/delimited/cells.h"

#include "ingest/text/escapes.h"

enum { MOST_ROW_LINES = 100, LONGEST_MULTILINE_ROW = 64 << 10 };

static bool is_delimiter(char byte, char delimiter) {
    return byte == delimiter || (delimiter == ' ' && byte == '\t');
}

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *find_byte(const char *at, const char *end, char byte, cut_rule rule) {
    if (rule == CUT_ESCAPED)
        return at + find_unescaped(slice_between(at, end), 0, byte);
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

/* Where a cell that opens with the quote before `at` ends, or NULL. A quote that neither is doubled nor ends
 * the cell, such as an inch mark, is text. */
static const char *quoted_end(const char *at, const char *end, char delimiter, cut_rule rule) {
    while ((at = find_byte(at, end, '"', rule)) < end) {
        if (++at < end && *at == '"') {
            at++;
            continue;
        }
        const char *after = delimiter == ' ' ? at : skip_spaces(at, end);
        if (after == end || is_delimiter(*after, delimiter))
            return after;
    }
    return NULL;
}

static const char *unquoted_end(const char *at, const char *end, char delimiter, cut_rule rule) {
    if (rule != CUT_BRACKETS && delimiter != ' ')
        return find_byte(at, end, delimiter, rule);
    for (int depth = 0; at < end && (depth || !is_delimiter(*at, delimiter)); at++)
        if (rule == CUT_BRACKETS)
            depth = MAX(0, depth + (*at == '(' || *at == '[') - (*at == ')' || *at == ']'));
    return at;
}

bool cells_cut(cell_list *self, slice row, char delimiter, cut_rule rule) {
    self->count = 0;
    if (delimiter == ' ')
        row = slice_trim(row);
    for (const char *at = row.data, *end = slice_end(row);; at++) {
        while (delimiter == ' ' && at < end && is_delimiter(*at, ' '))
            at++;
        const char *first = skip_spaces(at, end);
        const char *stop = rule != CUT_PLAIN && first < end && *first == '"'
                               ? quoted_end(first + 1, end, delimiter, rule)
                               : unquoted_end(at, end, delimiter, rule);
        if (!stop)
            return false;
        if (!RESERVE(self->items, self->capacity, self->count + 1)) {
            self->failed = true;
            return false;
        }
        self->items[self->count++] = slice_between(at, stop);
        if ((at = stop) == end)
            return true;
    }
}

size_t cells_row_size(slice text, char delimiter) {
    enum { CELL_START, UNQUOTED, QUOTED, AFTER_QUOTE } state = CELL_START;
    for (size_t index = 0, lines = 0; index < text.size; index++) {
        char byte = text.data[index];
        if (index > LONGEST_MULTILINE_ROW || (lines += byte == '\n') > MOST_ROW_LINES)
            return 0;
        if (state == QUOTED)
            state = byte == '"' ? AFTER_QUOTE : QUOTED;
        else if (byte == '\n' || byte == '\r')
            return index;
        else if (byte == delimiter)
            state = CELL_START;
        else if (byte == '"' && state != UNQUOTED)
            state = QUOTED;
        else if (state == AFTER_QUOTE)
            return 0;
        else if (byte != ' ')
            state = UNQUOTED;
    }
    return state == QUOTED ? SIZE_MAX : text.size;
}

slice cell_unwrap(slice cell, bool *has_doubled_quotes) {
    slice inner = slice_trim(cell);
    *has_doubled_quotes = false;
    if (inner.size < 2 || inner.data[0] != '"' || slice_end(inner)[-1] != '"')
        return cell;
    inner = (slice){inner.data + 1, inner.size - 2};
    *has_doubled_quotes = memchr(inner.data, '"', inner.size) != NULL;
    return inner;
}

size_t cell_undouble(slice text, char *out) {
    size_t size = 0;
    for (size_t index = 0; index < text.size; index++) {
        out[size++] = text.data[index];
        index += text.data[index] == '"' && index + 1 < text.size && text.data[index + 1] == '"';
    }
    return size;
}
