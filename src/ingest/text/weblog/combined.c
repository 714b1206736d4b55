/* The combined log of Apache, nginx and Squid:
 *
 *     client ident user [time] "request" status bytes "referer" "agent" more "and more" name=value
 *
 * The first lines show which further fields there are. Each is a column, found by its place or its name.
 */
#include "ingest/capture/address.h"
#include "ingest/log/clients.h"
#include "ingest/text/weblog/weblog.h"

enum { CLIENT, USER, TIME, REQUEST, STATUS, BYTES, REFERER, AGENT, COLUMNS };
enum { SAMPLED_LINES = 20, DESCRIBED_LINES = 1000, MOST_FIELDS = 64 };

#define FORWARDED_FOR "forwarded_for"

static const char *const names[COLUMNS] = {"client", "user",  "time",    "request",
                                           "status", "bytes", "referer", "user_agent"};

static const skip_reason not_combined = {"not a line of a combined log", false};
static const skip_reason cut_agent = {"the line ends before its User-Agent does", false};

typedef struct field {
    slice name, value; /* the name is empty unless it is written name=value */
    bool quoted;
} field;

typedef struct combined_details {
    size_t fixed;              /* of the columns above; the common log format has no referer or agent */
    int by_place[MOST_FIELDS]; /* the column of each further field without a name, or 0 */
} combined_details;

static bool take_until(slice *rest, slice mark, slice *taken) {
    const char *found = rest->size ? memmem(rest->data, rest->size, mark.data, mark.size) : NULL;
    if (!found)
        return false;
    *taken = slice_between(rest->data, found);
    *rest = slice_from(*rest, taken->size + mark.size);
    return true;
}

static slice take_last_word(slice *rest) {
    const char *space = memrchr(rest->data, ' ', rest->size);
    slice word = space ? slice_between(space + 1, slice_end(*rest)) : *rest;
    rest->size -= word.size + (space != NULL);
    return word;
}

/* Takes a word, and those that commas join to it in a list of addresses. */
static slice take_list(slice *rest) {
    slice list = slice_take(rest, ' ');
    while (list.size && slice_end(list)[-1] == ',' && rest->size)
        list = slice_between(list.data, slice_end(slice_take(rest, ' ')));
    return list;
}

static slice take_last_list(slice *rest) {
    slice list = take_last_word(rest);
    while (rest->size && slice_end(*rest)[-1] == ',')
        list = slice_between(take_last_word(rest).data, slice_end(list));
    return list;
}

/* More than three words are a user with spaces, or a virtual host or syslog's prefix before the client. */
static bool read_who(slice words, slice *cells) {
    slice rest = words, before = words;
    cells[CLIENT] = first_address(take_list(&rest));
    slice_take(&rest, ' ');
    cells[USER] = rest;
    ip_address address;
    if (slice_contains(rest, SLICE(" "))) {
        slice user = take_last_word(&before);
        take_last_word(&before);
        slice client = first_address(take_last_list(&before));
        if (address_parse(client, &address)) {
            cells[CLIENT] = client;
            cells[USER] = user;
        }
    }
    return rest.size && !slice_contains(words, SLICE("\t"));
}

static bool is_count(slice word) {
    for (size_t index = 0; index < word.size; index++)
        if (!g_ascii_isdigit(word.data[index]))
            return slice_equal(word, SLICE("-"));
    return word.size;
}

/* Squid escapes no quote, so the request ends at the quote that two numbers follow. */
static bool take_request(slice *rest, slice *cells) {
    const char *start = rest->data;
    for (slice part; take_until(rest, SLICE("\" "), &part);) {
        slice after = *rest;
        if (!after.size || (after.data[0] != '-' && !g_ascii_isdigit(after.data[0])))
            continue;
        cells[STATUS] = slice_take(&after, ' ');
        cells[BYTES] = slice_take(&after, ' ');
        if (is_count(cells[STATUS]) && is_count(cells[BYTES]) && !slice_starts(after, SLICE("HTTP/"))) {
            cells[REQUEST] = slice_between(start, slice_end(part));
            *rest = after;
            return true;
        }
    }
    return false;
}

/* A field ends at a quote that ends the line or a word, unless the next quote opens no field: then it is
 * Squid's bare inch mark, as in "Slate 8" Build/AB1". */
static bool take_quoted(slice *rest, slice *cell) {
    if (!slice_starts(*rest, SLICE("\"")))
        return false;
    for (size_t quote = find_unescaped(*rest, 1, '"'), next; quote < rest->size; quote = next) {
        next = find_unescaped(*rest, quote + 1, '"');
        bool ends_word = quote + 1 == rest->size || g_ascii_isspace(rest->data[quote + 1]);
        if (ends_word &&
            (next == rest->size || g_ascii_isspace(rest->data[next - 1]) || rest->data[next - 1] == '=')) {
            *cell = (slice){rest->data + 1, quote - 1};
            *rest = slice_from(*rest, MIN(quote + 2, rest->size));
            return true;
        }
    }
    return false;
}

/* Leaves the further fields in `line`. */
static const skip_reason *parse(slice *line, slice *cells, bool *has_agent) {
    slice who;
    if (!take_until(line, SLICE(" ["), &who) || !read_who(who, cells) ||
        !take_until(line, SLICE("] \""), &cells[TIME]) || !take_request(line, cells))
        return &not_combined;
    cells[REFERER] = cells[AGENT] = SLICE("");
    *has_agent = slice_starts(*line, SLICE("\""));
    if (*has_agent && !(take_quoted(line, &cells[REFERER]) && take_quoted(line, &cells[AGENT])))
        return &cut_agent;
    return NULL;
}

static bool take_field(slice *rest, field *out) {
    *rest = slice_trim(*rest);
    if (!rest->size)
        return false;
    size_t size = 0;
    while (size < rest->size &&
           (g_ascii_isalnum(rest->data[size]) || slice_contains(SLICE("_-."), (slice){rest->data + size, 1})))
        size++;
    bool named = size && size < rest->size && rest->data[size] == '=' && g_ascii_isalpha(rest->data[0]);
    *out = (field){.name = {rest->data, named ? size : 0}};
    *rest = slice_from(*rest, named ? size + 1 : 0);
    if ((out->quoted = take_quoted(rest, &out->value)))
        return true;
    if (slice_starts(*rest, SLICE("[")) && take_until(rest, SLICE("] "), &out->value))
        out->value.size++;
    else
        out->value = take_list(rest);
    return true;
}

static bool matches(slice text) {
    size_t lines = 0, parsed = 0;
    while (text.size && lines < SAMPLED_LINES) {
        slice line = slice_take_line(&text), cells[COLUMNS];
        bool has_agent;
        lines += line.size != 0;
        parsed += line.size && line.data[0] != '{' && parse(&line, cells, &has_agent) != &not_combined;
    }
    return parsed && parsed * 2 >= lines;
}

static int find_named(const layout *shape, slice name) {
    const combined_details *details = shape->details;
    for (size_t column = details->fixed; column < shape->width; column++)
        if (slice_equal(slice_of(shape->names[column]), name))
            return (int)column;
    return 0;
}

/* Two fields are known by their looks. An upstream's address has a port, unlike X-Forwarded-For. Only nginx
 * writes a duration as 0.005: Apache's are whole, and its time is the request's start anyway. */
static const char *guess_name(slice value) {
    ip_address address;
    slice first = first_address(value), fraction = slice_from(value, count_digits(value));
    bool has_port = slice_contains(first, SLICE(".")) && slice_contains(first, SLICE(":"));
    if (address_parse(first, &address) && !has_port)
        return FORWARDED_FOR;
    bool is_seconds =
        fraction.size == 4 && fraction.data[0] == '.' && count_digits(slice_from(fraction, 1)) == 3;
    return is_seconds && value.size < 10 ? "request_time" : NULL;
}

/* Unless the column has a name, or another has that one. */
static void offer_name(layout *self, int column, const char *name) {
    if (column && name && g_ascii_isdigit(self->names[column][0]) && !find_named(self, slice_of(name))) {
        g_free(self->names[column]);
        self->names[column] = g_strdup(name);
    }
}

static void add_fields(layout *self, slice rest) {
    combined_details *details = self->details;
    size_t place = 0;
    for (field each;
         self->width < COLUMNS + MOST_FIELDS && place < MOST_FIELDS && take_field(&rest, &each);) {
        if (each.name.size) {
            if (!find_named(self, each.name))
                layout_add_column(self, each.name);
            continue;
        }
        if (!details->by_place[place]) {
            details->by_place[place] = (int)self->width;
            layout_add_column(self, SLICE(""));
        }
        offer_name(self, details->by_place[place++], guess_name(each.value));
    }
}

static bool describe(layout *self, slice text, const tacit_options *options G_GNUC_UNUSED,
                     tacit_error **error G_GNUC_UNUSED) {
    combined_details *details = self->details = g_new0(combined_details, 1);
    slice further[DESCRIBED_LINES], cells[COLUMNS];
    size_t count = 0, with_agent = 0;
    while (text.size && count < DESCRIBED_LINES) {
        bool has_agent;
        further[count] = slice_take_line(&text);
        if (!parse(&further[count], cells, &has_agent)) {
            count++;
            with_agent += has_agent;
        }
    }
    details->fixed = count && !with_agent ? REFERER : COLUMNS;
    for (size_t column = 0; column < details->fixed; column++)
        layout_add_column(self, slice_of(names[column]));
    for (size_t line = 0; line < count; line++)
        add_fields(self, further[line]);
    /* nginx's usual format ends in X-Forwarded-For, which the first lines may leave empty. */
    if (count && slice_equal(further[0], SLICE("\"-\"")) && slice_equal(further[count - 1], further[0]))
        offer_name(self, details->by_place[0], FORWARDED_FOR);
    self->named = true;
    self->delimiter = ' ';
    return true;
}

static bool wants_further_fields(const layout *shape, size_t fixed) {
    for (size_t index = 0; index < shape->selected_count; index++)
        if (shape->selected[index] >= (int)fixed)
            return true;
    return false;
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    const combined_details *details = shape->details;
    bool has_escapes = memchr(line.data, '\\', line.size), has_agent;
    slice fixed[COLUMNS];
    const skip_reason *reason = parse(&line, fixed, &has_agent);
    if (reason)
        return reason;
    for (size_t column = 0; column < shape->width; column++)
        cells[column] = column < details->fixed ? fixed[column] : SLICE("");
    line.size = wants_further_fields(shape, details->fixed) ? line.size : 0;
    size_t place = 0;
    for (field each; place < MOST_FIELDS && take_field(&line, &each);) {
        int column = each.name.size ? find_named(shape, each.name) : details->by_place[place++];
        if (column)
            cells[column] = each.value;
    }
    for (size_t column = 0; column < shape->width; column++)
        cells[column] = has_escapes ? unescape_backslashes(batch, unless_unset(cells[column]), 0)
                                    : unless_unset(cells[column]);
    return NULL;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

const table_format combined_format = {.name = "combined",
                                      .other_names = "apache nginx squid",
                                      .syntax = CELLS_COMBINED,
                                      .matches = matches,
                                      .describe = describe,
                                      .split = split};
