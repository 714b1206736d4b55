/* Squid's own access log. With log_mime_hdrs on, the request's headers follow, and so its agent:
 *
 *     time elapsed client result/status bytes method URL user hierarchy/peer type [headers] [headers]
 */
#include "ingest/text/weblog/weblog.h"

enum { TIME, TIME_TAKEN, CLIENT, RESULT, BYTES, METHOD, URL, USER, HIERARCHY, TYPE, AGENT, COLUMNS };
enum { SAMPLED_LINES = 20 };

static const char *const names[COLUMNS] = {"time", "time_taken", "client",    "result", "bytes",     "method",
                                           "url",  "user",       "hierarchy", "type",   "user_agent"};

static const skip_reason not_squid = {"not a line of Squid's access log", false};

/* Leaves what follows the type in `line`. */
static bool parse(slice *line, slice *cells) {
    for (size_t column = 0; column < AGENT; column++) {
        *line = slice_trim(*line);
        cells[column] = slice_take(line, ' ');
    }
    return cells[TYPE].size && cells[TIME].size == strlen("1767225600.000") &&
           count_digits(cells[TIME]) == 10 && count_digits(cells[TIME_TAKEN]) == cells[TIME_TAKEN].size &&
           slice_contains(cells[RESULT], SLICE("/")) &&
           (!line->size || line->data[0] == '[' || line->data[0] == '"');
}

/* Among the headers, which end in a spelt \r\n, or in quotes where a logformat adds it. */
static slice find_agent(slice rest) {
    if (rest.size > 1 && rest.data[0] == '"')
        return slice_between(rest.data + 1, rest.data + find_unescaped(rest, 1, '"'));
    const slice name = SLICE("User-Agent:"), ending = SLICE("\\r\\n");
    rest = slice_from(rest, rest.size > 0);
    for (const char *end; rest.size && (end = memmem(rest.data, rest.size, ending.data, ending.size));
         rest = slice_between(end + ending.size, slice_end(rest)))
        if (slice_starts_nocase(rest, name))
            return slice_trim(slice_between(rest.data + name.size, end));
    return SLICE("");
}

static size_t count_lines(slice text, size_t *parsed, size_t *with_more) {
    size_t lines = 0;
    *parsed = *with_more = 0;
    while (text.size && lines < SAMPLED_LINES) {
        slice line = slice_take_line(&text), cells[COLUMNS];
        lines += line.size != 0;
        bool is_squid = parse(&line, cells);
        *parsed += is_squid;
        *with_more += is_squid && line.size;
    }
    return lines;
}

static bool matches(slice text) {
    size_t parsed, with_more, lines = count_lines(text, &parsed, &with_more);
    return parsed && 2 * parsed >= lines;
}

static bool describe(layout *self, slice text, const tacit_options *options G_GNUC_UNUSED,
                     tacit_error **error G_GNUC_UNUSED) {
    size_t parsed, with_more;
    count_lines(text, &parsed, &with_more);
    for (size_t column = 0; column < (with_more ? COLUMNS : AGENT); column++)
        layout_add_column(self, slice_of(names[column]));
    self->named = true;
    self->delimiter = ' ';
    return true;
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    if (!parse(&line, cells))
        return &not_squid;
    if (shape->width == COLUMNS)
        cells[AGENT] = unescape_backslashes(batch, find_agent(line), 0);
    for (size_t column = 0; column < shape->width; column++)
        cells[column] = unless_unset(cells[column]);
    return NULL;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

const table_format squid_format = {
    .name = "squid", .syntax = CELLS_COMBINED, .matches = matches, .describe = describe, .split = split};
