#include "stream/points/detect.h"

#include "base/options.h"
#include "ingest/rows.h"
#include "stream/points/numbers.h"

enum { TELLING_LINES = 20 };

static bool describe_lines(layout *self, slice sample, const tacit_options *options, tacit_error **error) {
    (void)error;
    slice rest = sample, first = slice_trim(slice_take_line(&rest));
    const char *text = option_text(options, "text");
    bool names_text = text && !g_ascii_isdigit(*text) && first.size == strlen(text) &&
                      slice_starts_nocase(first, slice_of(text));
    self->named = option_is(options, "header", "yes") || (names_text && !option_is(options, "header", "no"));
    self->lines_above_body = self->named;
    layout_add_column(self, self->named ? first : SLICE(""));
    self->body = self->named ? sample.size - rest.size : 0;
    while (self->format == &svmlight_format && slice_starts(slice_from(sample, self->body), SLICE("#"))) {
        rest = slice_from(sample, self->body);
        slice_take_line(&rest);
        self->body = sample.size - rest.size;
        self->lines_above_body++;
    }
    return true;
}

static void split_lines(const layout *self, rows *batch) {
    (void)self;
    for (slice line; rows_wanted(batch);)
        if (rows_take_line(batch, &line))
            rows_add(batch, line, &line);
}

/* Whether more of the first lines say yes, 1, than no, -1. */
static bool most_lines(slice sample, int (*vote)(slice line)) {
    int lead = 0;
    sample = slice_from(sample, slice_starts(sample, SLICE("\xEF\xBB\xBF")) ? 3 : 0);
    for (int count = 0; sample.size && count < TELLING_LINES;) {
        slice line = slice_trim(slice_take_line(&sample));
        int said = line.size && line.data[0] != '#' ? vote(line) : 0;
        lead += said;
        count += said != 0;
    }
    return lead > 0;
}

static int votes_svmlight(slice line) {
    coordinates found = {0};
    double label;
    int vote = read_svmlight(&found, line) ? -1 : found.count ? 1 : number_read(line, '.', &label) ? 0 : -1;
    coordinates_free(&found);
    return vote;
}

static int votes_array(slice line) {
    return is_array(line) && !slice_contains(line, SLICE("{")) ? 1 : -1;
}

static int votes_numbers(slice line) {
    double number;
    return number_read(line, '.', &number) ? 1 : votes_array(line);
}

bool lines_are_numbers(slice lines) {
    return most_lines(lines, votes_numbers);
}

bool asks_for_lines(const tacit_options *options) {
    return is_one_of(slice_of(option_text(options, "format")), "lines text");
}

static bool is_svmlight(slice sample) {
    return most_lines(sample, votes_svmlight);
}

static bool is_arrays(slice sample) {
    return most_lines(sample, votes_array);
}

const table_format svmlight_format = {
    .name = "svmlight", .matches = is_svmlight, .describe = describe_lines, .split = split_lines};
const table_format whole_line_format = {
    .name = "lines", .matches = is_arrays, .describe = describe_lines, .split = split_lines};

/* Prose has commas too, but not the same number in nearly every line, and not with a space after each. */
static bool is_prose(const layout *shape, slice sample) {
    if (shape->width == 1)
        return true;
    size_t lines = 0, fitting = 0;
    for (; sample.size && lines < 10 * TELLING_LINES; lines++) {
        slice line = slice_take_line(&sample);
        size_t marks = 0, spaced = 0;
        for (size_t index = 0; index < line.size; index++) {
            marks += line.data[index] == shape->delimiter;
            spaced += index && line.data[index - 1] == shape->delimiter && line.data[index] == ' ';
        }
        fitting += !line.size || (marks + 1 >= shape->width && spaced < marks);
    }
    return shape->delimiter != '\t' && 10 * fitting < 8 * lines;
}

static bool wants_whole_lines(const layout *shape, slice sample, const tacit_options *options) {
    const char *text = option_text(options, "text");
    if (shape->format != &delimited_format || shape->multiline || option_given(options, "delimiter"))
        return false;
    slice rest = sample, first = slice_trim(slice_take_line(&rest));
    if (strcmp(text, "1") != 0)
        return first.size == strlen(text) && slice_starts_nocase(first, slice_of(text));
    return is_prose(shape, sample) && !(shape->width == 1 && layout_find(shape, "text") == 0);
}

/* pandas names the columns of a bare matrix 0, 1, 2..., after an empty name for its index. */
static bool has_numbered_header(const layout *shape, slice sample) {
    slice line = slice_take_line(&sample);
    bool has_index = line.size && line.data[0] == shape->delimiter;
    line = slice_from(line, has_index);
    size_t count = 0;
    for (double number; line.size; count++)
        if (!number_read(slice_take(&line, shape->delimiter), '.', &number) || number != (double)count)
            return false;
    /* A few small whole numbers could be a point like the others. */
    return count + has_index == shape->width &&
           (has_index || count > 5 || (count > 2 && slice_contains(sample, SLICE("."))));
}

static void take_first_line_as_header(layout *shape, slice sample) {
    slice rest = sample, line = slice_take_line(&rest);
    g_free((void *)shape->header.data);
    shape->header = (slice){g_strndup(line.data, line.size), line.size};
    shape->body = sample.size - rest.size;
    shape->lines_above_body = 1;
}

/* A table of nothing but words looks as if it had a header, but no column is named by a sentence. */
static void doubt_header(layout *shape, const char *text_column) {
    guint64 number;
    if (!shape->named || !g_ascii_string_to_unsigned(text_column, 10, 1, shape->width, &number, NULL))
        return;
    g_auto(GStrv) words = g_strsplit(shape->names[number - 1], " ", 3);
    if (g_strv_length(words) < 3)
        return;
    shape->named = false;
    shape->header.size = shape->body = shape->lines_above_body = shape->titles = 0;
}

layout *point_layout_detect(slice sample, const tacit_options *options, tacit_error **error) {
    const char *wanted = option_text(options, "format");
    bool by_content = !g_ascii_strcasecmp(wanted, "auto"), text = option_given(options, "text");
    bool numbers_by_content = by_content && !text && !option_given(options, "delimiter");
    if (!g_ascii_strcasecmp(wanted, "svmlight") || !g_ascii_strcasecmp(wanted, "libsvm") ||
        (numbers_by_content && is_svmlight(sample)))
        return layout_describe(&svmlight_format, sample, options, error);
    if (asks_for_lines(options) || (!text && is_arrays(sample)))
        return layout_describe(&whole_line_format, sample, options, error);
    layout *shape = layout_detect(sample, options, error);
    if (shape && by_content && text && wants_whole_lines(shape, sample, options)) {
        layout_free(shape);
        return layout_describe(&whole_line_format, sample, options, error);
    }
    if (!shape || shape->format != &delimited_format || !option_is(options, "header", "auto"))
        return shape;
    if (text)
        doubt_header(shape, option_text(options, "text"));
    else if (!shape->named && has_numbered_header(shape, sample))
        take_first_line_as_header(shape, sample);
    return shape;
}
