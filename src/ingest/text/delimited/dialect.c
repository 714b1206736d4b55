#include "ingest/text/delimited/dialect.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/text/delimited/cells.h"
#include "ingest/text/delimited/spaced.h"
#include "model/imei.h"

enum { SAMPLE_LINES = 200, HEADER_LINES = 30, VOTING_COLUMNS = 256 };

typedef struct sample_line {
    slice text;
    uint64_t number;
    const char *next; /* the start of the following line */
    size_t width, filled;
    bool last_is_empty;
} sample_line;

typedef struct survey {
    sample_line lines[SAMPLE_LINES];
    size_t count;
    char delimiter;
    bool multiline, backslashes;
    size_t width, lines_of_width; /* the commonest width */
    size_t spaced;                /* lines in which a space follows the delimiter, as in prose */
    cell_list cells;
} survey;

static slice cell_text(const survey *self, size_t column) {
    bool doubled;
    return slice_trim(cell_unwrap(self->cells.items[column], &doubled));
}

static void cut_line(survey *self, slice text) {
    char delimiter = self->delimiter;
    cut_rule rule = self->backslashes              ? CUT_ESCAPED
                    : delimiter_is_rare(delimiter) ? CUT_QUOTED
                                                   : CUT_BRACKETS;
    if (!cells_cut(&self->cells, text, delimiter, rule))
        cells_cut(&self->cells, text, delimiter, CUT_PLAIN);
}

/* Whether backslashes escape delimiters or quotes. Those of a Windows path mostly stand before letters. */
static bool has_backslash_escapes(slice text, char delimiter) {
    size_t escapes = 0, others = 0;
    for (slice_take(&text, '\\'); text.size > 1; slice_take(&text, '\\')) {
        char escaped = text.data[0], next = text.data[1];
        bool ends_cell = next == delimiter || next == '\r' || next == '\n';
        escapes += escaped == delimiter || (escaped == '"' && !ends_cell && next != '"');
        others += escaped != delimiter && !strchr("\"'\\Nnrtx0\n", escaped);
        text = slice_from(text, 1);
    }
    return delimiter != ' ' && escapes > 4 * others;
}

static void find_commonest_width(survey *self) {
    self->width = self->lines_of_width = 0;
    for (size_t line = 0; line < self->count; line++) {
        size_t same = 0, width = self->lines[line].width;
        for (size_t other = 0; other < self->count; other++)
            same += self->lines[other].width == width;
        if (same > self->lines_of_width || (same == self->lines_of_width && width > self->width)) {
            self->width = width;
            self->lines_of_width = same;
        }
    }
}

static void read_lines(survey *self, slice sample, char delimiter) {
    self->delimiter = delimiter;
    self->count = self->spaced = 0;
    self->multiline = false;
    self->backslashes = has_backslash_escapes(sample, delimiter);
    for (uint64_t number = 1; sample.size && self->count < SAMPLE_LINES; number++) {
        slice start = sample, text = slice_take_line(&sample);
        if (text.size > LONGEST_LINE || !slice_trim(text).size)
            continue;
        size_t size = cells_cut(&self->cells, text, delimiter, self->backslashes ? CUT_ESCAPED : CUT_QUOTED)
                          ? 0
                          : cells_row_size(start, delimiter);
        for (; size != SIZE_MAX && size > text.size; number++, self->multiline = true)
            text = slice_between(text.data, slice_end(slice_take_line(&sample)));
        cut_line(self, text);
        sample_line line = {text, number, sample.data, self->cells.count, 0, false};
        for (size_t column = 0; column < line.width; column++) {
            line.last_is_empty = !cell_text(self, column).size;
            line.filled += !line.last_is_empty;
        }
        self->spaced += line.width > 1 && slice_starts(self->cells.items[1], SLICE(" "));
        if (line.filled)
            self->lines[self->count++] = line;
    }
    find_commonest_width(self);
}

static bool is_number(slice text) {
    char copy[64], *rest;
    if (!text.size || text.size >= sizeof copy)
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    g_strdelimit(copy, ",", '.');
    (void)g_ascii_strtod(copy, &rest);
    return !*rest;
}

/* Numbers, dates, ids and product versions are values; a header holds names. */
static bool is_value(slice text) {
    size_t digits = 0, run = 0;
    for (size_t index = 0; index < text.size; index++) {
        bool digit = g_ascii_isdigit(text.data[index]);
        digits += digit;
        run = digit ? run + 1 : 0;
        if (run == 6 || (digit && index && text.data[index - 1] == '/' && index + 1 < text.size &&
                         text.data[index + 1] == '.'))
            return true;
    }
    return is_number(text) || (text.size && g_ascii_isdigit(text.data[0]) && 2 * digits > text.size);
}

static bool last_line_is_numbers(survey *self) {
    cut_line(self, self->lines[self->count - 1].text);
    for (size_t column = 0; column < self->cells.count; column++)
        if (!is_number(cell_text(self, column)))
            return false;
    return true;
}

/* How well the delimiter explains the lines; 0 when most don't have it. */
static double rate_delimiter(survey *self, slice sample, char delimiter) {
    read_lines(self, sample, delimiter);
    size_t split = 0;
    for (size_t line = 0; line < self->count; line++)
        split += self->lines[line].width > 1;
    /* Titles may outnumber the rows of a short table, but they don't come last. */
    if (!split ||
        (2 * split < self->count && (self->count > HEADER_LINES || self->lines[self->count - 1].width < 2)))
        return 0;
    if (delimiter == ' ')
        return self->width > 1 && last_line_is_numbers(self) ? 0.01 : 0;
    double regular = self->width > 1 ? (double)self->lines_of_width : 0;
    return (regular + 2.0 * (double)split - 0.5 * (double)self->spaced) / (double)self->count +
           (delimiter == '\t');
}

static bool choose_delimiter(survey *self, slice sample, const tacit_options *options, tacit_error **error) {
    const char *given = option_text(options, "delimiter"), *format = option_text(options, "format");
    char best = '\t';
    if (given) {
        best = !g_ascii_strcasecmp(given, "tab") || !strcmp(given, "\\t") ? '\t'
               : !g_ascii_strcasecmp(given, "space")                      ? ' '
               : strlen(given) == 1 && !strchr("\"\r\n", *given)          ? *given
                                                                          : '\0';
        if (!best)
            return fail_misuse(error, "--delimiter takes one character other than a quote, or tab, or space");
    } else if (g_ascii_strcasecmp(format, "tsv")) {
        double best_rating = 0;
        for (const char *delimiter = "\t|;,\1 "; *delimiter && best_rating < 3.9; delimiter++) {
            double rating =
                memchr(sample.data, *delimiter, sample.size) ? rate_delimiter(self, sample, *delimiter) : 0;
            if (rating > best_rating) {
                best_rating = rating;
                best = *delimiter;
            }
        }
    }
    read_lines(self, sample, best);
    return true;
}

/* For each column, how many more of its cells are values than are not, in the later half of the lines. */
static void count_values(survey *self, int lead[VOTING_COLUMNS]) {
    for (size_t line = MAX(1, self->count / 2); line < self->count; line++) {
        cut_line(self, self->lines[line].text);
        for (size_t column = 0; self->cells.count == self->width && column < MIN(self->width, VOTING_COLUMNS);
             column++)
            if (cell_text(self, column).size)
                lead[column] += is_value(cell_text(self, column)) ? 1 : -1;
    }
}

/* Whether the line has names where the rows have values, or else no values at all. */
static bool has_names(survey *self, const sample_line *line, const int lead[VOTING_COLUMNS]) {
    cut_line(self, line->text);
    size_t names = 0, values = 0, all_values = 0;
    for (size_t column = 0; column < MIN(self->cells.count, VOTING_COLUMNS); column++) {
        slice text = cell_text(self, column);
        bool value = is_value(text), votes = line->width == self->width && lead[column] > 0 && text.size;
        all_values += value;
        values += votes && value;
        names += votes && !value;
    }
    return names + values ? names > values && 2 * all_values < line->filled : !all_values;
}

/* The header is fuller than every line above it. One as wide as the rows beats an earlier one that is not. */
static const sample_line *find_header(survey *self, const tacit_options *options) {
    if (option_is(options, "header", "no"))
        return NULL;
    int lead[VOTING_COLUMNS] = {0};
    count_values(self, lead);
    const sample_line *header = NULL, *first_full = NULL;
    size_t fullest = self->width > 1;
    for (const sample_line *line = self->lines; line < self->lines + MIN(self->count, HEADER_LINES); line++) {
        if (line->filled <= fullest)
            continue;
        bool full_width = line->width == self->width;
        if (full_width && !first_full)
            first_full = line;
        if (has_names(self, line, lead)) {
            header = line;
            if (full_width && 2 * line->filled > line->width)
                break;
        }
        /* A comment or a sentence above the header may have many commas. */
        if (full_width || (line->text.data[0] != '#' && header == line && line->width <= 2 * self->width))
            fullest = line->filled;
    }
    if (!header && self->count && option_is(options, "header", "yes"))
        return first_full ? first_full : self->lines;
    return header;
}

static void name_columns(survey *self, layout *shape, const sample_line *header) {
    if (!cells_cut(&self->cells, header->text, self->delimiter, CUT_QUOTED) ||
        self->cells.count != self->width)
        cut_line(self, header->text);
    /* Somebody lined the names up with extra tabs. */
    bool padded = self->delimiter == '\t' && header->width > self->width && header->filled == self->width &&
                  !header->last_is_empty;
    for (size_t column = 0; column < self->cells.count; column++) {
        slice name = cell_text(self, column);
        if (padded && !name.size)
            continue;
        while (!column && slice_starts(name, SLICE("#")) && name.size > 1)
            name = slice_from(name, 1);
        g_autofree char *plain = g_malloc(name.size + 1);
        layout_add_column(shape, (slice){plain, cell_undouble(name, plain)});
    }
}

static void note_quirks(survey *self, layout *shape, const sample_line *first) {
    size_t count = 0, narrow = 0, one_spare = 0, comma_numbers = 0, point_numbers = 0;
    for (const sample_line *line = first; line < self->lines + self->count; line++, count++) {
        narrow += line->width < shape->width && line->width > 1;
        one_spare += line->width == shape->width + 1 && line->last_is_empty;
        cut_line(self, line->text);
        for (size_t column = 0; column < MIN(self->cells.count, VOTING_COLUMNS); column++) {
            slice text = cell_text(self, column);
            comma_numbers += slice_contains(text, SLICE(",")) && is_number(text);
            point_numbers += slice_contains(text, SLICE(".")) && is_number(text);
        }
    }
    shape->ragged = 4 * narrow > count;
    shape->ends_in_delimiter = 2 * one_spare > count;
    shape->decimal_mark = comma_numbers && !point_numbers ? ',' : '.';
}

/* The commas and semicolons in agents can pass for a separator, but then no IMEI has a cell of its own. */
static bool may_be_spaced(survey *self, const tacit_options *options) {
    if (self->delimiter == ' ' || option_given(options, "delimiter") || !option_is(options, "format", "auto"))
        return self->delimiter == ' ';
    if (self->width < 2)
        return true;
    if (self->delimiter == '\t' || option_given(options, "key") || option_given(options, "sessions"))
        return false;
    for (size_t line = 0; line < self->count; line++) {
        imei id;
        cut_line(self, self->lines[line].text);
        for (size_t column = 0; column < self->cells.count; column++)
            if (!imei_parse(cell_text(self, column), 0, &id))
                return false;
    }
    return true;
}

bool dialect_describe(layout *self, slice sample, const tacit_options *options, tacit_error **error) {
    survey *seen = g_new0(survey, 1);
    bool ok = choose_delimiter(seen, sample, options, error);
    if (ok && !(may_be_spaced(seen, options) &&
                spaced_describe(self, sample, options, option_given(options, "delimiter")))) {
        const sample_line *header = find_header(seen, options);
        self->delimiter = seen->delimiter;
        self->multiline = seen->multiline;
        self->backslashes = seen->backslashes;
        if (header) {
            name_columns(seen, self, header);
            self->named = true;
            self->header = header->text;
            self->body = (size_t)(header->next - sample.data);
            self->lines_above_body = header->number;
            self->titles = (uint64_t)(header - seen->lines);
        }
        while (!header && self->width < MAX(1, seen->width))
            layout_add_column(self, SLICE(""));
        note_quirks(seen, self, header ? header + 1 : seen->lines);
        ok = !seen->cells.failed || fail_memory(error);
    }
    free(seen->cells.items);
    g_free(seen);
    return ok;
}
