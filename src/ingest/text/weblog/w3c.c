/* W3C extended logs, as IIS, CloudFront and several proxies write them. */
#include "ingest/text/weblog/weblog.h"

#define FIELDS SLICE("#Fields:")

static const skip_reason open_quote = {"a quoted field has no end", false};

static bool matches(slice sample) {
    return directives_match(sample, FIELDS);
}

static bool describe(layout *self, slice sample, const tacit_options *options, tacit_error **error) {
    (void)options;
    slice names;
    if (!directives_describe(self, sample, FIELDS, &names, error))
        return false;
    /* CloudFront puts spaces between the names and tabs between the cells. */
    slice body = slice_from(sample, self->body);
    self->delimiter = slice_contains(slice_take_line(&body), SLICE("\t")) ? '\t' : ' ';
    names = slice_trim(names);
    do {
        size_t size = 0;
        while (size < names.size && !g_ascii_isspace(names.data[size]))
            size++;
        layout_add_column(self, (slice){names.data, size});
        names = slice_trim(slice_from(names, size));
    } while (names.size && self->width < MOST_COLUMNS);
    return true;
}

/* Takes "text", in which a quote is doubled. */
static bool take_quoted(rows *batch, slice *rest, slice *cell) {
    size_t end = 1, doubled = 0;
    for (; end < rest->size; end++)
        if (rest->data[end] == '"') {
            if (end + 1 == rest->size || rest->data[end + 1] != '"')
                break;
            end++;
            doubled++;
        }
    if (end == rest->size)
        return false;
    *cell = (slice){rest->data + 1, end - 1};
    *rest = slice_from(*rest, end + 1);
    char *plain = doubled ? rows_scratch(batch, cell->size) : NULL;
    if (plain) {
        for (size_t from = 0, to = 0; from < cell->size; from += 1 + (cell->data[from] == '"'))
            plain[to++] = cell->data[from];
        *cell = (slice){plain, cell->size - doubled};
    }
    return true;
}

/* IIS writes a space as +. CloudFront writes %20, and then a + is a real one. */
static slice restore_spaces(rows *batch, slice agent) {
    bool has_plus = slice_contains(agent, SLICE("+"));
    bool is_url_encoded =
        slice_contains(agent, SLICE("%20")) && (!has_plus || batch->shape->delimiter == '\t');
    bool has_spaces = slice_contains(agent, SLICE(" "));
    char *plain = (has_plus || is_url_encoded) && !has_spaces ? rows_scratch(batch, agent.size) : NULL;
    if (!plain)
        return agent;
    size_t size = 0;
    for (size_t at = 0; at < agent.size; at++) {
        int byte = is_url_encoded && agent.data[at] == '%' ? hex_byte_at(agent, at + 1) : -1;
        plain[size++] = byte >= 0                                  ? (char)byte
                        : agent.data[at] == '+' && !is_url_encoded ? ' '
                                                                   : agent.data[at];
        at += byte >= 0 ? 2 : 0;
    }
    return (slice){plain, size};
}

static slice join_date(rows *batch, slice date, slice time) {
    char *both = rows_scratch(batch, date.size + 1 + time.size);
    if (!both)
        return time;
    memcpy(both, date.data, date.size);
    both[date.size] = ' ';
    memcpy(both + date.size + 1, time.data, time.size);
    return (slice){both, date.size + 1 + time.size};
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    slice rest = line, *date = NULL, *time = NULL;
    for (size_t column = 0; column < shape->width; column++) {
        const char *name = shape->names[column];
        slice *cell = &cells[column];
        if (!rest.size)
            return &row_too_narrow;
        if (rest.data[0] == '"') {
            if (!take_quoted(batch, &rest, cell) || slice_take(&rest, shape->delimiter).size)
                return &open_quote;
        } else {
            *cell = slice_take(&rest, shape->delimiter);
            if (name[0] == 'c' && !g_ascii_strcasecmp(name, "cs(User-Agent)"))
                *cell = restore_spaces(batch, *cell);
        }
        *cell = unless_unset(*cell);
        date = !strcmp(name, "date") ? cell : date;
        time = !strcmp(name, "time") ? cell : time;
    }
    if (date && time && date->size && time->size)
        *time = join_date(batch, *date, *time);
    return slice_trim(rest).size ? &row_too_wide : NULL;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

static size_t next_header(slice text) {
    return directives_next(text, FIELDS);
}

const table_format w3c_format = {"w3c", matches, describe, split, next_header, NULL};
