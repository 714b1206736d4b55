/* The values of typed columns, as numbers, times and text. */
#include "ingest/typed/batch.h"

#include <math.h>

enum { SECONDS_A_DAY = 86400, MICROSECOND_SCALE = 6, LONGEST_NUMBER = 96, INLINE_VIEW_BYTES = 12 };

__extension__ typedef __int128 wide_integer;

static const char *place_of(const typed_column *column, size_t row) {
    return (const char *)column->array->buffers[1] + (column->offset + (int64_t)row) * column->width;
}

static bool bit_at(const void *bits, int64_t index) {
    return ((const uint8_t *)bits)[index / 8] >> index % 8 & 1;
}

static bool may_be_null(const typed_column *column) {
    return column->parent || (column->array->null_count && column->array->buffers[0]);
}

static bool is_null(const typed_column *column, size_t row) {
    if (column->kind == VALUE_NONE)
        return true;
    for (; column; column = column->parent)
        if (column->array->null_count && column->array->buffers[0] &&
            !bit_at(column->array->buffers[0], column->offset + (int64_t)row))
            return true;
    return false;
}

/* Arrow's buffers need not be aligned. */
#define LOAD(type, place) (*(type *)memcpy(&(type){0}, place, sizeof(type)))

static inline int64_t signed_at(const char *place, int width) {
    return width == 4   ? LOAD(int32_t, place)
           : width == 8 ? LOAD(int64_t, place)
           : width == 2 ? LOAD(int16_t, place)
                        : LOAD(int8_t, place);
}

static inline uint64_t unsigned_at(const char *place, int width) {
    return (uint64_t)signed_at(place, width) & UINT64_MAX >> (64 - 8 * width);
}

/* No device's value needs the upper half of a 256-bit decimal. */
static wide_integer integer_at(const typed_column *column, size_t row) {
    const char *place = place_of(column, row);
    if (column->width > 8)
        return LOAD(wide_integer, place);
    return column->kind == VALUE_UNSIGNED ? (wide_integer)unsigned_at(place, column->width)
                                          : signed_at(place, column->width);
}

/* Moves a dictionary's row to its value. False for a null. */
static inline bool find_value(const typed_column **column, size_t *row) {
    for (; !is_null(*column, *row); *column = (*column)->items) {
        if ((*column)->kind != VALUE_DICTIONARY)
            return true;
        *row = unsigned_at(place_of(*column, *row), (*column)->width);
        if (*row >= (uint64_t)(*column)->items->array->length)
            break;
    }
    return false;
}

static inline slice text_at(const typed_column *column, size_t row) {
    const char *place = place_of(column, row);
    const void **buffers = column->array->buffers;
    if (column->kind == VALUE_TEXT) {
        int64_t start = signed_at(place, column->width),
                end = signed_at(place + column->width, column->width);
        return end > start ? (slice){(const char *)buffers[2] + start, (size_t)(end - start)} : SLICE("");
    }
    if (column->kind == VALUE_FIXED_TEXT)
        return (slice){place, (size_t)column->width};
    /* A view is a size and then the text or, past 12 bytes, its start, its buffer and its offset there. */
    size_t size = LOAD(uint32_t, place);
    return (slice){size <= INLINE_VIEW_BYTES
                       ? place + 4
                       : (const char *)buffers[2 + LOAD(int32_t, place + 8)] + LOAD(int32_t, place + 12),
                   size};
}

bool typed_is_text(const typed_column *column) {
    return column->kind == VALUE_DICTIONARY ? typed_is_text(column->items) : column->kind <= VALUE_FIXED_TEXT;
}

/* What Parquet gives. A large dictionary is not in the cache, so the texts are fetched ahead of their use. */
static bool is_usual_dictionary(const typed_column *column) {
    return column->kind == VALUE_DICTIONARY && column->width == 4 && column->items->kind == VALUE_TEXT &&
           column->items->width == 4 && !may_be_null(column->items) && !column->parent;
}

static void look_up_texts(const typed_column *column, size_t first, size_t count, slice *out, size_t step) {
    const char *indices = place_of(column, first), *starts = place_of(column->items, 0),
               *texts = column->items->array->buffers[2];
    const void *present = may_be_null(column) ? column->array->buffers[0] : NULL;
    const uint64_t length = (uint64_t)column->items->array->length;
    const int64_t first_bit = column->offset + (int64_t)first;
    for (size_t row = 0; row < count; row++, out += step) {
        size_t index = LOAD(uint32_t, indices + 4 * row);
        *out = SLICE("");
        if (index >= length || (present && !bit_at(present, first_bit + (int64_t)row)))
            continue;
        int64_t start = LOAD(int32_t, starts + 4 * index), end = LOAD(int32_t, starts + 4 * index + 4);
        if (end > start)
            *out = (slice){texts + start, (size_t)(end - start)};
        __builtin_prefetch(out->data);
    }
}

void typed_texts(const typed_column *column, size_t first, size_t count, slice *out, size_t step) {
    if (is_usual_dictionary(column)) {
        look_up_texts(column, first, count, out, step);
        return;
    }
    bool is_plain = column->kind != VALUE_NONE && column->kind != VALUE_DICTIONARY && !may_be_null(column);
    for (size_t row = first; row < first + count; row++, out += step) {
        const typed_column *values = column;
        size_t place = row;
        *out = is_plain || find_value(&values, &place) ? text_at(values, place) : SLICE("");
    }
}

static double real_at(const typed_column *column, size_t row) {
    const char *place = place_of(column, row);
    if (column->width != 2)
        return column->width == 4 ? LOAD(float, place) : LOAD(double, place);
    int half = LOAD(uint16_t, place), exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent == 31 ? NAN : ldexp(exponent ? 1024 + fraction : fraction, MAX(exponent, 1) - 25);
    return half >> 15 ? -size : size;
}

double typed_number(const typed_column *column, size_t row) {
    if (!find_value(&column, &row))
        return NAN;
    if (column->kind == VALUE_INTEGER || column->kind == VALUE_UNSIGNED)
        return (double)integer_at(column, row) / (column->scale ? pow(10, column->scale) : 1);
    if (column->kind == VALUE_BOOLEAN)
        return bit_at(column->array->buffers[1], column->offset + (int64_t)row);
    return column->kind == VALUE_REAL ? real_at(column, row) : NAN;
}

int64_t typed_time(const typed_column *column, size_t row) {
    if (!find_value(&column, &row))
        return NO_TIME;
    int64_t count = signed_at(place_of(column, row), column->width), time;
    if (column->scale > MICROSECOND_SCALE)
        return count / 1000;
    int64_t unit = column->scale == MICROSECOND_SCALE ? 1 : column->scale ? 1000 : G_USEC_PER_SEC;
    if (column->kind == VALUE_DATE && !column->scale)
        unit *= SECONDS_A_DAY;
    return __builtin_mul_overflow(count, unit, &time) ? NO_TIME : time;
}

bool typed_list(const typed_column *column, size_t row, size_t *first, size_t *count) {
    if (is_null(column, row))
        return false;
    if (column->kind == VALUE_FIXED_LIST) {
        *count = (size_t)column->width;
        *first = ((size_t)column->offset + row) * *count;
    } else {
        *first = (size_t)signed_at(place_of(column, row), column->width);
        *count = (size_t)signed_at(place_of(column, row + 1), column->width) - *first;
    }
    return *first <= (uint64_t)column->items->array->length &&
           *count <= (uint64_t)column->items->array->length - *first;
}

static void print_integer(wide_integer value, int scale, buffer *out) {
    char text[LONGEST_NUMBER], *start = text + sizeof text;
    /* An id in a decimal column has zeros after its point. */
    for (; scale > 0 && value % 10 == 0; scale--)
        value /= 10;
    for (; scale < 0; scale++)
        *--start = '0';
    bool is_negative = value < 0;
    for (; scale > 0 || value < 0 || value > UINT64_MAX; value /= 10) {
        *--start = (char)('0' + ABS(value % 10));
        if (!--scale)
            *--start = '.';
    }
    for (uint64_t rest = (uint64_t)value; rest || start == text + sizeof text || *start == '.'; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (is_negative)
        *--start = '-';
    buffer_add(out, slice_between(start, text + sizeof text));
}

static void print_real(const typed_column *column, size_t row, buffer *out) {
    double value = real_at(column, row);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    /* A data frame makes floats of integers that have gaps. Past these sizes their digits are lost. */
    if (fabs(value) < (column->width == 8 ? 0x1p53 : 0x1p24) && value == floor(value))
        print_integer((int64_t)value, 0, out);
    else if (column->width < 8 && !isnan(value))
        buffer_add(out, slice_of(g_ascii_formatd(text, sizeof text, "%.7g", value)));
    else if (!isnan(value))
        buffer_add(out,
                   slice_of(g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) == value
                                ? text
                                : g_ascii_dtostr(text, sizeof text, value)));
}

/* With microseconds, since an address can change hands within a second. */
static void print_time(value_kind kind, int64_t time, value_printer *printer) {
    if (time < INT64_MIN / 2)
        return;
    int64_t fraction = (time % G_USEC_PER_SEC + G_USEC_PER_SEC) % G_USEC_PER_SEC, second = time - fraction;
    if (second != printer->second || !printer->second_text[0])
        time_write(printer->second = second, printer->second_text);
    slice clock = {printer->second_text, strcspn(printer->second_text, "Z")}, whole = clock,
          date = slice_take(&clock, 'T');
    char ending[] = ".000000Z";
    for (size_t place = MICROSECOND_SCALE; place; place--, fraction /= 10)
        ending[place] = (char)('0' + fraction % 10);
    buffer_add(&printer->text, kind == VALUE_DATE ? date : kind == VALUE_TIME ? whole : clock);
    if (kind != VALUE_DATE && whole.size)
        buffer_add(&printer->text, (slice){ending, strlen(ending) - (kind == VALUE_TIME_OF_DAY)});
}

static void print_value(const typed_column *column, size_t row, value_printer *printer) {
    size_t first, count;
    if (!find_value(&column, &row))
        return;
    switch (column->kind) {
    case VALUE_INTEGER:
    case VALUE_UNSIGNED:
        print_integer(integer_at(column, row), column->scale, &printer->text);
        break;
    case VALUE_REAL:
        print_real(column, row, &printer->text);
        break;
    case VALUE_BOOLEAN:
        buffer_add(&printer->text, typed_number(column, row) ? SLICE("true") : SLICE("false"));
        break;
    case VALUE_TIME:
    case VALUE_DATE:
    case VALUE_TIME_OF_DAY:
        print_time(column->kind, typed_time(column, row), printer);
        break;
    case VALUE_LIST:
    case VALUE_FIXED_LIST:
        for (size_t item = 0; typed_list(column, row, &first, &count) && item < count; item++) {
            if (item)
                buffer_add_char(&printer->text, ',');
            print_value(column->items, first + item, printer);
        }
        break;
    default:
        if (typed_is_text(column))
            buffer_add(&printer->text, text_at(column, row));
    }
}

slice typed_text(const typed_column *column, size_t row, value_printer *printer) {
    if (typed_is_text(column))
        return find_value(&column, &row) ? text_at(column, row) : SLICE("");
    printer->text.size = 0;
    print_value(column, row, printer);
    return buffer_text(&printer->text);
}

static void add_cell(slice text, bool is_last, buffer *out) {
    char *room = buffer_room(out, text.size + 1);
    if (!room)
        return;
    for (size_t index = 0; index < text.size; index++)
        room[index] = (uint8_t)text.data[index] < ' ' || text.data[index] == 0x7F ? ' ' : text.data[index];
    room[text.size] = is_last ? '\n' : '\t';
    out->size += text.size + 1;
}

void typed_print_header(const typed_batch *batch, buffer *out) {
    for (size_t column = 0; column < batch->width; column++)
        add_cell(slice_of(batch->columns[column]->name), column + 1 == batch->width, out);
}

void typed_print_rows(typed_rows some, buffer *out) {
    value_printer printer = {0};
    for (size_t row = some.first; row < some.first + some.count; row++)
        for (size_t column = 0; column < some.batch->width; column++)
            add_cell(typed_text(some.batch->columns[column], row, &printer), column + 1 == some.batch->width,
                     out);
    out->failed |= printer.text.failed;
    buffer_free(&printer.text);
}

static size_t column_bytes(const typed_column *column, size_t first, size_t count) {
    size_t bytes = count * (size_t)column->width;
    if (column->kind == VALUE_TEXT && count)
        return bytes + (size_t)(signed_at(place_of(column, first + count), column->width) -
                                signed_at(place_of(column, first), column->width));
    if (column->items && column->kind != VALUE_DICTIONARY && count)
        return column_bytes(column->items, 0, (size_t)column->items->array->length) /
               (size_t)column->array->length * count;
    return bytes;
}

size_t typed_rows_bytes(typed_rows some) {
    size_t bytes = 0;
    for (size_t column = 0; some.batch && column < some.batch->width; column++)
        bytes += column_bytes(some.batch->columns[column], some.first, some.count);
    return bytes;
}
