#include "stream/points/binding.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/log/roles.h"
#include "stream/points/detect.h"

enum { LISTED_COLUMNS = 5, TELLING_ROWS = 8 };

/* Numbers under these names say which row it is, or what a person called it, not where it lies. */
static const char not_coordinates[] = "id index indexlevel0 idx row rowid rownumber unnamed0 label class "
                                      "target cluster imei imeisv imsi msisdn tac";

typedef struct census {
    size_t numbers, arrays, words;
    double least, most;
} census;

static const typed_column *typed_column_of(const layout *shape, int column) {
    return shape->first_rows->batch->columns[column];
}

static bool is_text(const layout *shape, int column) {
    return !shape->first_rows || typed_is_text(typed_column_of(shape, column));
}

static census count_kinds(const layout *shape, const sample *first_rows, int column) {
    census found = {.least = G_MAXDOUBLE, .most = -G_MAXDOUBLE};
    value_kind kind = layout_column_kind(shape, column);
    if (kind == VALUE_LIST || kind == VALUE_FIXED_LIST)
        return holds_numbers(typed_column_of(shape, column)) ? (census){.arrays = 1} : (census){.words = 1};
    char decimal_mark = is_text(shape, column) ? shape->decimal_mark : '.';
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = sample_cell(first_rows, row, column);
        double number;
        if (number_read(cell, decimal_mark, &number)) {
            found = (census){found.numbers + 1, found.arrays, found.words, MIN(number, found.least),
                             MAX(number, found.most)};
        } else if (is_array(cell) && !slice_contains(cell, SLICE("\""))) {
            found.arrays++;
        } else {
            found.words += !is_missing(cell);
        }
    }
    return found;
}

static bool is_bookkeeping(const layout *shape, int column) {
    if (!column && shape->header.size && shape->header.data[0] == shape->delimiter)
        return true;
    g_autofree char *folded = column_name_fold(shape->names[column]);
    g_auto(GStrv) names = g_strsplit(not_coordinates, " ", 0);
    return shape->named && (g_strv_contains((const char *const *)names, folded) ||
                            g_regex_match_simple("[_ .]id$", shape->names[column], G_REGEX_CASELESS, 0));
}

/* An array wins over plain numbers, and those over numbers that only keep the books. 0 is no coordinate. */
static int rank_column(const layout *shape, const sample *first_rows, int column, int time) {
    census found = count_kinds(shape, first_rows, column);
    if (found.arrays > found.numbers + found.words)
        return 3;
    bool may_be_numbers = is_text(shape, column) ? found.numbers || first_rows->count < TELLING_ROWS
                                                 : holds_numbers(typed_column_of(shape, column));
    if (found.words > found.numbers || !may_be_numbers)
        return 0;
    return column == time || is_bookkeeping(shape, column) ? 1 : 2;
}

static bool choose_by_content(const layout *shape, const sample *first_rows, const tacit_options *options,
                              GArray *columns, tacit_error **error) {
    bool replays = option_given(options, "replay") || option_is(options, "clock", "virtual");
    int time = shape->named || replays ? find_time_column(shape, first_rows) : NO_COLUMN, best = 1;
    if (option_given(options, "time") &&
        !layout_resolve(shape, "time", option_text(options, "time"), &time, error))
        return false;
    for (int column = 0; column < (int)shape->width; column++) {
        int rank = rank_column(shape, first_rows, column, time);
        if (rank > best)
            g_array_set_size(columns, 0);
        best = MAX(best, rank);
        if (rank == best)
            g_array_append_val(columns, column);
    }
    return (columns->len && (best > 1 || columns->len == shape->width)) ||
           fail(error,
                "no column holds coordinates; name them with --columns, or a column of text with --text");
}

static bool choose_listed(const layout *shape, const char *list, GArray *columns, tacit_error **error) {
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        int first, last = (int)shape->width - 1;
        char *dash = strchr(g_strstrip(*item), '-');
        if (dash && !layout_resolve(shape, "columns", *item, &first, NULL))
            *dash++ = '\0';
        else
            dash = NULL;
        if (!layout_resolve(shape, "columns", g_strstrip(*item), &first, error) ||
            (dash && *dash && !layout_resolve(shape, "columns", g_strstrip(dash), &last, error)))
            return false;
        if (dash && last < first)
            return fail_misuse(error, "--columns: the range %s-%s runs backwards", *item, dash);
        for (int column = first; column <= (dash ? last : first); column++)
            g_array_append_val(columns, column);
    }
    return columns->len || fail_misuse(error, "--columns needs at least one column");
}

static bool choose_by_names(const layout *shape, char **names, GArray *columns, tacit_error **error) {
    for (size_t index = 0; names[index]; index++) {
        g_autofree char *folded = column_name_fold(names[index]);
        bool in_place = index < shape->width && !strcmp(shape->names[index], names[index]);
        int column = in_place ? (int)index : NO_COLUMN;
        for (size_t other = 0; column == NO_COLUMN && other < shape->width; other++)
            column = strcmp(shape->names[other], names[index]) ? NO_COLUMN : (int)other;
        if (column == NO_COLUMN && (column = layout_find(shape, folded)) == NO_COLUMN)
            return fail(error,
                        "there is no column '%s', which the centroids have; name others with --columns",
                        names[index]);
        g_array_append_val(columns, column);
    }
    return true;
}

static bool read_sampled(coordinates *into, const layout *shape, const sample *first_rows, size_t row,
                         const GArray *columns) {
    const int *chosen = (const int *)(void *)columns->data;
    const typed_rows *typed = shape->first_rows;
    for (; typed && row >= typed->count; typed++)
        row -= typed->count;
    if (typed)
        return !read_typed_row(into, typed->batch, typed->first + row, chosen, columns->len,
                               shape->decimal_mark);
    for (guint index = 0; index < columns->len; index++) {
        slice cell = sample_cell(first_rows, row, chosen[index]);
        if (read_cells(into, &cell, 1, shape->decimal_mark))
            return false;
    }
    return true;
}

/* The width that most of the first rows have, by Boyer and Moore's vote. */
static size_t count_dimensions(const layout *shape, const sample *first_rows, const GArray *columns) {
    size_t leader = columns->len, lead = 0;
    coordinates row_values = {0};
    for (size_t row = 0; row < first_rows->count; row++) {
        row_values.count = 0;
        if (!read_sampled(&row_values, shape, first_rows, row, columns) || !row_values.count)
            continue;
        leader = lead ? leader : row_values.count;
        lead = leader == row_values.count ? lead + 1 : lead - 1;
    }
    coordinates_free(&row_values);
    return leader;
}

static char *note_left_out(const layout *shape, const GArray *columns) {
    GString *note = g_string_new("left out ");
    size_t left_out = 0;
    for (int column = 0, next = 0; column < (int)shape->width; column++) {
        if ((guint)next < columns->len && g_array_index(columns, int, next) == column) {
            next++;
        } else if (left_out++ < LISTED_COLUMNS) {
            g_autofree char *label = layout_label(shape, column);
            g_string_append_printf(note, "%s%s", left_out > 1 ? ", " : "", label);
        }
    }
    g_string_append(note, left_out > LISTED_COLUMNS ? " and more" : "");
    return g_string_free(note, !left_out);
}

static void define_columns(point_space *self, const layout *shape, const sample *first_rows,
                           const GArray *columns, const tacit_options *options) {
    self->dimensions = count_dimensions(shape, first_rows, columns);
    if (shape->named && self->dimensions == columns->len)
        self->names = g_new0(char *, columns->len + 1);
    for (guint index = 0; index < columns->len; index++) {
        int column = g_array_index(columns, int, index);
        if (self->names)
            self->names[index] = g_strdup(shape->names[column]);
        census found = count_kinds(shape, first_rows, column);
        double spread = found.most - found.least;
        if (found.numbers >= TELLING_ROWS && spread > 0 && spread < 1e-5 * ABS(found.most)) {
            g_autofree char *label = layout_label(shape, column);
            say(options, TACIT_WARNING,
                "%s varies only in its last digits, and about 7 are kept; subtract a constant", label);
        }
    }
}

/* By the cells that are numbers with only one of the marks. 1,234 is a number with either. */
static void choose_decimal_mark(layout *shape, const sample *first_rows, const tacit_options *options) {
    size_t points = 0, commas = 0, open_commas = 0;
    for (const slice *cell = first_rows->cells;
         cell < first_rows->cells + first_rows->count * first_rows->width; cell++) {
        if (!is_text(shape, (int)((size_t)(cell - first_rows->cells) % first_rows->width)))
            continue;
        double number;
        bool by_point = number_read(*cell, '.', &number), by_comma = number_read(*cell, ',', &number);
        points += by_point && !by_comma;
        commas += by_comma && !by_point;
        open_commas += by_point && by_comma && slice_contains(*cell, SLICE(","));
    }
    bool open = open_commas && !points && !commas;
    shape->decimal_mark = commas > points || (open && shape->delimiter == ';') ? ',' : '.';
    if (open)
        say(options, TACIT_WARNING,
            "a number such as 1,234 is read as %s; if that is wrong, save numbers with a point",
            shape->decimal_mark == ',' ? "1.234" : "1234");
}

static bool bind_columns(point_space *self, layout *shape, slice text, const tacit_options *options,
                         char **note, tacit_error **error) {
    sample first_rows;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(int));
    const char *listed = option_text(options, "columns");
    bool by_names = self->names && shape->named;
    bool ok = sample_read(&first_rows, shape, text, error);
    if (ok)
        choose_decimal_mark(shape, &first_rows, options);
    ok = ok && (listed     ? choose_listed(shape, listed, columns, error)
                : by_names ? choose_by_names(shape, self->names, columns, error)
                           : choose_by_content(shape, &first_rows, options, columns, error));
    if (ok && !self->dimensions)
        define_columns(self, shape, &first_rows, columns, options);
    size_t dimensions = ok ? count_dimensions(shape, &first_rows, columns) : 0;
    sample_free(&first_rows);
    if (!ok)
        return false;
    if (dimensions != self->dimensions)
        return fail(error,
                    "its points have %zu coordinates, but the centroids have %zu; choose them with --columns",
                    dimensions, self->dimensions);
    *note = listed || by_names ? NULL : note_left_out(shape, columns);
    layout_select(shape, (const int *)(void *)columns->data, columns->len);
    return true;
}

static bool bind_text(layout *shape, const char *given, tacit_error **error) {
    int column;
    if (!layout_resolve(shape, "text", given, &column, error))
        return false;
    /* Spreadsheets quote a text that has line breaks, and the first rows may have none. */
    shape->multiline = shape->multiline || shape->delimiter == ',' || shape->delimiter == ';';
    layout_select(shape, &column, 1);
    return true;
}

bool space_bind(point_space *self, layout *shape, slice first_lines, const tacit_options *options,
                char **note, tacit_error **error) {
    const char *text = option_text(options, "text");
    /* A whole line is the only column, whatever --text calls it. */
    if (shape->format == &whole_line_format &&
        (text ||
         (self->kind ? self->kind >= SPACE_TERMS : self->subjects.count || !lines_are_numbers(first_lines))))
        text = "1";
    space_kind kind = text                                ? self->subjects.count ? SPACE_TOPICS : SPACE_TERMS
                      : shape->format == &svmlight_format ? SPACE_SVMLIGHT
                                                          : SPACE_COLUMNS;
    *note = NULL;
    if (self->kind >= SPACE_TERMS && !text)
        return fail_misuse(error, "the centroids were made from text; name its column with --text");
    if (self->kind && self->kind != kind)
        return fail(error, "this input is read as %s, but the centroids were made from %s",
                    space_kind_name(kind), space_kind_name(self->kind));
    self->kind = kind;
    if (kind == SPACE_SVMLIGHT)
        return !option_given(options, "columns") ||
               fail_misuse(error, "--columns does not apply to svmlight");
    return text ? bind_text(shape, text, error)
                : bind_columns(self, shape, first_lines, options, note, error);
}
