/* The combined log of Apache, nginx and Squid:
 *
 *     client ident user [time] "request" status bytes "referer" "agent" anything else
 */
#include "ingest/capture/address.h"
#include "ingest/text/weblog/weblog.h"

enum { CLIENT, USER, TIME, REQUEST, STATUS, BYTES, REFERER, AGENT, COLUMNS };
enum { SAMPLED_LINES = 20 };

static const char *const names[COLUMNS] = {"client", "user",  "time",    "request",
                                           "status", "bytes", "referer", "user_agent"};

static const skip_reason not_combined = {"not a line of a combined log", false};
static const skip_reason cut_agent = {"the line ends before its User-Agent does", false};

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

/* More than three words are a user with spaces, or a virtual host or syslog's prefix before the client. */
static bool read_who(slice words, slice *cells) {
    slice rest = words, before = words;
    cells[CLIENT] = slice_take(&rest, ' ');
    slice_take(&rest, ' ');
    cells[USER] = rest;
    ip_address address;
    if (slice_contains(rest, SLICE(" "))) {
        slice user = take_last_word(&before);
        take_last_word(&before);
        slice client = take_last_word(&before);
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

/* The first quote from `from` on that no backslash escapes, or the size. */
static size_t next_quote(slice text, size_t from) {
    for (const char *quote; (quote = memchr(text.data + from, '"', text.size - from));) {
        size_t at = (size_t)(quote - text.data), backslashes = 0;
        while (backslashes < at && text.data[at - backslashes - 1] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at;
        from = at + 1;
    }
    return text.size;
}

/* A field ends at a quote that ends the line or a word, unless the next quote opens no field: then it is
 * Squid's bare inch mark, as in "Slate 8" Build/AB1". */
static bool take_quoted(slice *rest, slice *cell) {
    if (!slice_starts(*rest, SLICE("\"")))
        return false;
    for (size_t quote = next_quote(*rest, 1), next; quote < rest->size; quote = next) {
        next = next_quote(*rest, quote + 1);
        bool ends_word = quote + 1 == rest->size || rest->data[quote + 1] == ' ';
        if (ends_word && (next == rest->size || rest->data[next - 1] == ' ' || rest->data[next - 1] == '=')) {
            *cell = (slice){rest->data + 1, quote - 1};
            *rest = slice_from(*rest, MIN(quote + 2, rest->size));
            return true;
        }
    }
    return false;
}

static const skip_reason *parse(slice line, slice *cells) {
    slice who;
    if (!take_until(&line, SLICE(" ["), &who) || !read_who(who, cells) ||
        !take_until(&line, SLICE("] \""), &cells[TIME]) || !take_request(&line, cells))
        return &not_combined;
    /* The common log format stops here. */
    cells[REFERER] = cells[AGENT] = SLICE("");
    if (slice_starts(line, SLICE("\"")) &&
        !(take_quoted(&line, &cells[REFERER]) && take_quoted(&line, &cells[AGENT])))
        return &cut_agent;
    return NULL;
}

static bool matches(slice sample) {
    size_t lines = 0, parsed = 0;
    while (sample.size && lines < SAMPLED_LINES) {
        slice line = slice_take_line(&sample), cells[COLUMNS];
        lines += line.size != 0;
        parsed += line.size && line.data[0] != '{' && parse(line, cells) != &not_combined;
    }
    return parsed && parsed * 2 >= lines;
}

static bool describe(layout *self, slice sample, const tacit_options *options, tacit_error **error) {
    (void)sample, (void)options, (void)error;
    for (size_t column = 0; column < COLUMNS; column++)
        layout_add_column(self, slice_of(names[column]));
    self->named = true;
    self->delimiter = ' ';
    return true;
}

static const skip_reason *split_cells(const layout *shape, rows *batch, slice line, slice *cells) {
    (void)shape;
    const skip_reason *reason = parse(line, cells);
    bool has_escapes = memchr(line.data, '\\', line.size);
    for (size_t column = 0; column < COLUMNS && !reason; column++)
        cells[column] = has_escapes ? unescape_backslashes(batch, unless_unset(cells[column]))
                                    : unless_unset(cells[column]);
    return reason;
}

static void split(const layout *self, rows *batch) {
    split_lines(self, batch, split_cells);
}

const table_format combined_format = {"combined", matches, describe, split, NULL, NULL};
