/* W3C extended logs, as IIS, CloudFront and several proxies write them. */
#include "ingest/text/weblog/weblog.h"

#define FIELDS SLICE("#Fields:")
#define DATE SLICE("#Date:")

/* For a log whose rows have a time of day, but whose date stands only in #Date. */
static const table_format undated_format;
extern const table_format w3c_format;

typedef struct w3c_details {
    int date, time, agent; /* columns, or NO_COLUMN */
    int64_t opened;        /* #Date, or NO_TIME */
} w3c_details;

static const skip_reason open_quote = {"a quoted field has no end", false};

static bool matches(slice sample) {
    return directives_find(sample, FIELDS).size;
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
    w3c_details *details = self->details = g_new(w3c_details, 1);
    *details = (w3c_details){layout_find(self, "date"), layout_find(self, "time"),
                             layout_find(self, "cs(User-Agent)"),
                             time_read(&(time_reader){0}, directives_find(sample, DATE))};
    self->format = details->date == NO_COLUMN && details->time != NO_COLUMN ? &undated_format : &w3c_format;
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

/* A time of day long before #Date's is past midnight. For one a few hours before, the day is anyone's guess.
 */
static slice add_header_date(rows *batch, int64_t opened, slice clock) {
    if (opened == NO_TIME || count_digits(clock) != 2 || clock.size < 5 ||
        count_digits(slice_from(clock, 3)) != 2)
        return clock;
    const char *digits = clock.data;
    int minutes = (digits[0] - '0') * 600 + (digits[1] - '0') * 60 + (digits[3] - '0') * 10 + digits[4] - '0';
    int64_t early = opened % G_TIME_SPAN_DAY - minutes * G_TIME_SPAN_MINUTE;
    if (early > G_TIME_SPAN_HOUR && early <= 12 * G_TIME_SPAN_HOUR)
        return clock;
    char text[TIME_TEXT_SIZE];
    time_write(opened + (early > G_TIME_SPAN_HOUR ? G_TIME_SPAN_DAY : 0), text);
    return join_date(batch, (slice){text, strlen("2026-01-31")}, clock);
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    const w3c_details *details = shape->details;
    slice rest = line;
    for (int column = 0; column < (int)shape->width; column++) {
        slice *cell = &cells[column];
        while (slice_starts(rest, SLICE(" ")))
            rest = slice_from(rest, 1);
        if (!rest.size)
            return &row_too_narrow;
        if (rest.data[0] == '"') {
            if (!take_quoted(batch, &rest, cell) || slice_take(&rest, shape->delimiter).size)
                return &open_quote;
        } else {
            *cell = slice_take(&rest, shape->delimiter);
            if (column == details->agent)
                *cell = restore_spaces(batch, *cell);
        }
        *cell = unless_unset(*cell);
    }
    slice *time = details->time == NO_COLUMN ? NULL : &cells[details->time];
    if (time && details->date == NO_COLUMN)
        *time = add_header_date(batch, details->opened, *time);
    else if (time && time->size && cells[details->date].size)
        *time = join_date(batch, cells[details->date], *time);
    return slice_trim(rest).size ? &row_too_wide : NULL;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

/* Where a block's #Date comes before its #Fields, the header starts there. */
static size_t next_header(slice text) {
    size_t fields = directives_next(text, FIELDS);
    const char *feed = fields > 1 && fields < text.size ? memrchr(text.data, '\n', fields - 1) : NULL;
    return feed && slice_starts(slice_between(feed + 1, slice_end(text)), DATE)
               ? (size_t)(feed + 1 - text.data)
               : fields;
}

static size_t next_header_or_date(slice text) {
    return directives_next((slice){text.data, directives_next(text, FIELDS)}, DATE);
}

const table_format w3c_format = {.name = "w3c",
                                 .other_names = "iis",
                                 .syntax = CELLS_W3C,
                                 .matches = matches,
                                 .describe = describe,
                                 .split = split,
                                 .next_header = next_header};
static const table_format undated_format = {.name = "w3c",
                                            .syntax = CELLS_W3C,
                                            .describe = describe,
                                            .split = split,
                                            .next_header = next_header_or_date};
