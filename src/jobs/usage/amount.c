#include "jobs/usage/amount.h"

enum { DECIMALS = 9, MOST_DIGITS = 36 };

static bool take(slice *text, slice prefix) {
    bool found = slice_starts_nocase(*text, prefix);
    *text = slice_from(*text, found ? prefix.size : 0);
    return found;
}

/* A mark between groups of three digits, such as a no-break space. */
static bool take_group_mark(slice *text, char decimal_mark) {
    slice rest = *text;
    bool found =
        (take(&rest, decimal_mark == '.' ? SLICE(",") : SLICE(".")) || take(&rest, SLICE(" ")) ||
         take(&rest, SLICE("'")) || take(&rest, SLICE("\xC2\xA0")) || take(&rest, SLICE("\xE2\x80\xAF"))) &&
        count_digits(rest) == 3;
    *text = found ? rest : *text;
    return found;
}

/* Digits past what an amount holds only count. */
static int take_digits(slice *text, amount *value, int *total) {
    int count = (int)count_digits(*text);
    for (int index = 0; index < count; index++)
        if ((*total)++ < MOST_DIGITS)
            *value = *value * 10 + (text->data[index] - '0');
    *text = slice_from(*text, (size_t)count);
    return count;
}

bool amount_read(slice text, char decimal_mark, amount *out) {
    /* Most are counts of bytes. */
    uint64_t count = 0;
    size_t size = 0;
    for (; size < MIN(text.size, 18) && g_ascii_isdigit(text.data[size]); size++)
        count = count * 10 + (uint64_t)(text.data[size] - '0');
    *out = size == text.size ? (amount)count * 1000000000 : 0;
    if (size == text.size)
        return true;
    text = slice_trim(text);
    if (!text.size || slice_equal(text, SLICE("-")) || slice_equal(text, SLICE("\\N")) ||
        (text.size == 4 && slice_starts_nocase(text, SLICE("null"))))
        return true;
    bool negative =
        !take(&text, SLICE("+")) && (take(&text, SLICE("-")) || take(&text, SLICE("\xE2\x88\x92")));
    amount value = 0, exponent = 0;
    int digits = 0, exponent_digits = 0, scale = DECIMALS;
    int leading = take_digits(&text, &value, &digits);
    while (text.size && value && leading <= 3 && take_group_mark(&text, decimal_mark))
        take_digits(&text, &value, &digits);
    if (take(&text, (slice){&decimal_mark, 1}))
        scale -= take_digits(&text, &value, &digits);
    if (take(&text, SLICE("e"))) {
        bool falls = !take(&text, SLICE("+")) && take(&text, SLICE("-"));
        if (!take_digits(&text, &exponent, &exponent_digits) || exponent_digits > 3)
            return false;
        scale += (int)(falls ? -exponent : exponent);
    }
    if (!digits || text.size)
        return false;
    const amount limit = (amount)10000000000000000000ULL * 1000000000;
    for (scale += MAX(0, digits - MOST_DIGITS); scale < 0 && value; scale++)
        value = (value + (scale == -1 ? 5 : 0)) / 10;
    for (; scale > 0 && value && value < limit; scale--)
        value *= 10;
    if (value >= limit)
        return false;
    *out = negative ? -value : value;
    return true;
}

char amount_decimal_mark(const layout *shape, const sample *first_rows, int column) {
    size_t only_point = 0, only_comma = 0, with_comma = 0, with_point = 0;
    for (size_t row = 0; row < first_rows->count; row++) {
        slice cell = sample_cell(first_rows, row, column);
        amount value;
        bool point = amount_read(cell, '.', &value), comma = amount_read(cell, ',', &value);
        only_point += point && !comma;
        only_comma += comma && !point;
        with_point += point && slice_contains(cell, SLICE("."));
        with_comma += point && slice_contains(cell, SLICE(","));
    }
    if (only_point || only_comma)
        return only_comma > only_point ? ',' : '.';
    /* Spreadsheets separate with semicolons where the decimal mark is a comma. */
    bool is_open = (with_comma && shape->delimiter != ',') || (with_point && shape->delimiter == ';');
    return is_open ? '\0' : '.';
}

const char *amount_write(amount value, char text[AMOUNT_TEXT_SIZE]) {
    char *at = text + AMOUNT_TEXT_SIZE - 1;
    *at = '\0';
    unsigned __int128 rest = value < 0 ? -(unsigned __int128)value : (unsigned __int128)value;
    for (int place = 0; rest || place <= DECIMALS; place++, rest /= 10) {
        if (place == DECIMALS && *at)
            *--at = '.';
        if (place >= DECIMALS || rest % 10 || *at)
            *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    return at;
}

tacit_value amount_value(amount value, char text[AMOUNT_TEXT_SIZE]) {
    const amount unit = 1000000000, whole = value / unit;
    bool is_integer = value % unit == 0 && whole >= INT64_MIN && whole <= INT64_MAX;
    return (tacit_value){is_integer ? TACIT_INTEGER : TACIT_REAL, amount_write(value, text),
                         is_integer ? (int64_t)whole : 0, (double)((long double)value / (long double)unit)};
}
