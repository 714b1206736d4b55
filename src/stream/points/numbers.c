#include "stream/points/numbers.h"

#include "ingest/rows.h"

#include <math.h>

/* The square of a difference of such numbers, times many coordinates, still fits a float. */
static const double LARGEST_VALUE = 1e15;

static const skip_reason missing = {"a value is missing, NaN or infinite", false};
static const skip_reason not_a_number = {"a value is not a number", false};
static const skip_reason too_large = {"a value is beyond 1e15, which is the limit", false};
static const skip_reason not_pairs = {"not INDEX:VALUE pairs", false};
static const skip_reason index_too_large = {"an index is beyond 16777216, which is the limit", false};
static const skip_reason index_repeats = {"an index comes twice", false};

bool is_one_of(slice text, const char *words) {
    for (slice rest = slice_of(words); rest.size;) {
        slice word = slice_take(&rest, ' ');
        if (word.size == text.size && slice_starts_nocase(text, word))
            return true;
    }
    return false;
}

/* The size of the separator of thousands that `rest` starts with, or 0. Exactly three digits must follow it.
 */
static size_t group_mark_size(slice rest, char decimal_mark) {
    const char *const marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"};
    for (size_t mark = 0; mark < G_N_ELEMENTS(marks); mark++) {
        size_t size = strlen(marks[mark]), end = size;
        while (end < rest.size && g_ascii_isdigit(rest.data[end]))
            end++;
        if (end == size + 3 && slice_starts(rest, slice_of(marks[mark])))
            return size;
    }
    return 0;
}

static bool read_unusual(slice text, char decimal_mark, double *number) {
    text = slice_trim(text);
    char copy[128], *end = copy, *rest;
    if (!text.size || text.size >= sizeof copy || memchr(text.data, 'x', text.size))
        return false;
    if (!g_ascii_isdigit(*text.data) && is_one_of(text, "true false")) {
        *number = is_one_of(text, "true");
        return true;
    }
    bool negative = slice_starts(text, SLICE("\u2212"));
    if (negative || *text.data == '-' || *text.data == '+') {
        *end++ = negative ? '-' : *text.data;
        text = slice_from(text, negative ? strlen("\u2212") : 1);
    }
    size_t leading = 0;
    while (leading < text.size && g_ascii_isdigit(text.data[leading]))
        *end++ = text.data[leading++];
    bool may_group = leading && leading <= 3 && *text.data != '0';
    text = slice_from(text, leading);
    for (size_t size; may_group && (size = group_mark_size(text, decimal_mark));
         text = slice_from(text, size + 3))
        end = mempcpy(end, text.data + size, 3);
    for (const char *at = text.data; at < slice_end(text); at++)
        *end++ = *at == decimal_mark ? '.' : *at == '.' ? '?' : *at;
    *end = '\0';
    *number = g_ascii_strtod(copy, &rest);
    return rest == end && rest > copy;
}

static inline const char *take_digits(const char *at, const char *end, uint64_t *number) {
    uint64_t value = *number;
    for (unsigned digit; at < end && (digit = (unsigned)(*at - '0')) < 10; at++)
        value = value * 10 + digit;
    *number = value;
    return at;
}

/* Up to 19 digits and a small exponent take one division, which is far more exact than a float needs. */
static inline bool read_number(slice text, char decimal_mark, double *number) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                    1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
                                    1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29};
    if (!text.size)
        return false;
    bool negative = text.data[0] == '-';
    const char *start = text.data + negative, *end = slice_end(text);
    uint64_t digits = 0;
    const char *at = take_digits(start, end, &digits);
    ptrdiff_t count = at - start, places = 0;
    if (at < end && *at == decimal_mark) {
        start = at + 1;
        at = take_digits(start, end, &digits);
        count += places = at - start;
    }
    if (end - at == 4 && (*at | 32) == 'e' && (at[1] == '-' || at[1] == '+')) {
        uint64_t exponent = 0;
        int sign = at[1] == '-' ? 1 : -1;
        at = take_digits(at + 2, end, &exponent);
        places += sign * (ptrdiff_t)exponent;
    }
    if (at < end || !count || count > 19 || (size_t)places >= G_N_ELEMENTS(powers))
        return read_unusual(text, decimal_mark, number);
    *number = (double)digits / powers[places] * (1 - 2 * negative);
    return true;
}

bool number_read(slice text, char decimal_mark, double *number) {
    return read_number(text, decimal_mark, number);
}

bool is_missing(slice text) {
    text = slice_trim(text);
    return !text.size || is_one_of(text, "na n/a nan null none nil - ? #n/a");
}

bool is_array(slice text) {
    text = slice_trim(text);
    return text.size > 1 && text.data[0] == '[' && slice_end(text)[-1] == ']';
}

static inline const skip_reason *narrow(double number, float *value) {
    if (!(fabs(number) <= LARGEST_VALUE))
        return isfinite(number) ? &too_large : &missing;
    *value = (float)number;
    return NULL;
}

static inline const skip_reason *read_value(slice text, char decimal_mark, float *value) {
    double number;
    if (!read_number(text, decimal_mark, &number))
        return is_missing(text) ? &missing : &not_a_number;
    return narrow(number, value);
}

static bool make_room(coordinates *self, size_t more) {
    self->failed = self->failed || !RESERVE(self->values, self->value_capacity, self->count + more);
    return !self->failed;
}

static slice take_token(slice *rest) {
    *rest = slice_trim(*rest);
    size_t size = 0;
    while (size < rest->size && !g_ascii_isspace(rest->data[size]))
        size++;
    slice token = {rest->data, size};
    *rest = slice_from(*rest, size);
    return token;
}

static const skip_reason *read_array(coordinates *into, slice cell) {
    cell = slice_trim(cell);
    slice rest = slice_trim((slice){cell.data + 1, cell.size - 2});
    bool has_commas = slice_contains(rest, SLICE(","));
    const skip_reason *reason = NULL;
    while (rest.size && !reason && make_room(into, 1))
        reason = read_value(has_commas ? slice_trim(slice_take(&rest, ',')) : take_token(&rest), '.',
                            &into->values[into->count++]);
    return reason;
}

const skip_reason *read_cells(coordinates *into, const slice *cells, size_t count, char decimal_mark) {
    if (!make_room(into, count))
        return NULL;
    for (const slice *cell = cells; cell < cells + count; cell++) {
        float *value = &into->values[into->count];
        const skip_reason *reason = NULL;
        if (cell->size == 1 && g_ascii_isdigit(*cell->data))
            *value = (float)(*cell->data - '0');
        else
            reason = read_value(*cell, decimal_mark, value);
        if (!reason)
            into->count++;
        else if (!is_array(*cell) || (reason = read_array(into, *cell)) || !make_room(into, count))
            return reason;
    }
    return NULL;
}

bool holds_numbers(const typed_column *column) {
    return column->items ? holds_numbers(column->items)
                         : column->kind == VALUE_INTEGER || column->kind == VALUE_UNSIGNED ||
                               column->kind == VALUE_REAL || column->kind == VALUE_BOOLEAN;
}

static const skip_reason *read_typed(coordinates *into, const typed_column *column, size_t row,
                                     char decimal_mark) {
    if (column->kind == VALUE_LIST || column->kind == VALUE_FIXED_LIST) {
        size_t first = 0, count = 0;
        const skip_reason *reason = typed_list(column, row, &first, &count) ? NULL : &missing;
        for (size_t item = 0; item < count && !reason; item++)
            reason = read_typed(into, column->items, first + item, decimal_mark);
        return reason;
    }
    if (holds_numbers(column))
        return make_room(into, 1) ? narrow(typed_number(column, row), &into->values[into->count++]) : NULL;
    if (!typed_is_text(column))
        return &not_a_number;
    slice cell;
    typed_texts(column, row, 1, &cell, 1);
    return read_cells(into, &cell, 1, decimal_mark);
}

const skip_reason *read_typed_row(coordinates *into, const typed_batch *batch, size_t row, const int *columns,
                                  size_t count, char decimal_mark) {
    const skip_reason *reason = NULL;
    for (size_t index = 0; index < count && !reason; index++)
        reason = read_typed(into, batch->columns[columns[index]], row, decimal_mark);
    return reason;
}

bool coordinates_add(coordinates *self, uint32_t index, float value) {
    self->failed = !make_room(self, 1) || !RESERVE(self->indices, self->index_capacity, self->count + 1);
    if (self->failed)
        return false;
    self->indices[self->count] = index;
    self->values[self->count++] = value;
    return true;
}

static bool has_repeats(const uint32_t *indices, size_t count) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t each = 0; each < count; each++)
        if (!g_hash_table_add(seen, GUINT_TO_POINTER(indices[each])))
            return true;
    return false;
}

const skip_reason *read_svmlight(coordinates *into, slice line) {
    slice rest = slice_trim(slice_take(&line, '#'));
    if (!rest.size)
        return &row_is_comment;
    size_t start = into->count;
    bool ascending = true;
    for (bool first = true; rest.size; first = false) {
        slice token = take_token(&rest);
        uint64_t index = 0;
        const char *colon = take_digits(token.data, slice_end(token), &index);
        if (colon == token.data || colon == slice_end(token) || *colon != ':') {
            if ((first && !slice_contains(token, SLICE(":"))) || slice_starts(token, SLICE("qid:")))
                continue;
            return &not_pairs;
        }
        if (colon - token.data > 18 || index > LARGEST_INDEX)
            return &index_too_large;
        float value = 0;
        const skip_reason *reason = read_value(slice_between(colon + 1, slice_end(token)), '.', &value);
        ascending = ascending && (into->count == start || index > into->indices[into->count - 1]);
        if (reason || !coordinates_add(into, (uint32_t)index, value))
            return reason;
    }
    return ascending || !has_repeats(into->indices + start, into->count - start) ? NULL : &index_repeats;
}

void coordinates_free(coordinates *self) {
    free(self->values);
    free(self->indices);
    *self = (coordinates){0};
}
