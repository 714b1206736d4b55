#include "base/timestamp.h"

#include <time.h>

enum { MICROSECONDS = 1000000 };
#define LAST_SECOND 253402300799 /* of the year 9999 */

/* Takes `count` digits, which the caller has counted. */
static int64_t take_number(slice *text, size_t count) {
    uint64_t number = 0;
    for (size_t index = 0; index < count; index++)
        number = number * 10 + (uint64_t)(text->data[index] - '0');
    *text = slice_from(*text, count);
    return (int64_t)MIN(number, INT64_MAX);
}

/* Takes .5 or ,500 if it is there, as microseconds. */
static int64_t take_fraction(slice *text) {
    if (!text->size || (text->data[0] != '.' && text->data[0] != ','))
        return 0;
    *text = slice_from(*text, 1);
    size_t digits = count_digits(*text), kept = MIN(digits, 6);
    int64_t fraction = take_number(text, kept);
    *text = slice_from(*text, digits - kept);
    for (; kept < 6; kept++)
        fraction *= 10;
    return fraction;
}

/* The unit is told by size: 10^11 seconds would be the year 5138, and 10^11 milliseconds are 1973. */
static int64_t read_epoch(slice text, size_t digits) {
    int64_t whole = take_number(&text, digits), fraction = take_fraction(&text);
    if (text.size)
        return NO_TIME;
    if (whole < 100000000000)
        return whole * MICROSECONDS + fraction;
    if (whole < 100000000000000)
        return whole * 1000 + fraction / 1000;
    return whole < 100000000000000000 ? whole : whole / 1000;
}

static int64_t parse_calendar(const char *text) {
    static const char *const patterns[] = {"%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M",
                                           "%Y.%m.%d %H:%M", "%d/%b/%Y:%H:%M", "%d %b %Y %H:%M",
                                           "%d-%b-%Y %H:%M", "%Y%m%d%H%M",     "%Y-%m-%d",
                                           "%Y/%m/%d",       "%d %b %Y",       "%d-%b-%Y"};
    for (size_t index = 0; index < G_N_ELEMENTS(patterns); index++) {
        struct tm fields = {0};
        const char *rest = strptime(text, patterns[index], &fields);
        if (rest && !*rest && fields.tm_year >= 70 &&
            g_date_valid_dmy((GDateDay)fields.tm_mday, fields.tm_mon + 1, (GDateYear)(fields.tm_year + 1900)))
            return (int64_t)timegm(&fields) * MICROSECONDS;
    }
    return NO_TIME;
}

static int64_t read_minute(time_reader *self, slice text) {
    if (!text.size || text.size >= sizeof self->minute)
        return NO_TIME;
    if (!slice_equal(text, (slice){self->minute, self->minute_size})) {
        memcpy(self->minute, text.data, text.size);
        self->minute[self->minute_size = text.size] = '\0';
        self->minute_start = strlen(self->minute) == text.size ? parse_calendar(self->minute) : NO_TIME;
    }
    return self->minute_start;
}

/* Seconds east of UTC. */
static bool read_zone(slice text, int64_t *offset) {
    text = slice_trim(text);
    *offset = 0;
    if (slice_starts_nocase(text, SLICE("UTC")) || slice_starts_nocase(text, SLICE("GMT")))
        text = slice_from(text, 3);
    if (!text.size || (text.size == 1 && g_ascii_toupper(text.data[0]) == 'Z'))
        return true;
    int sign = (text.data[0] == '+') - (text.data[0] == '-');
    text = slice_from(text, 1);
    if (!sign || count_digits(text) < 2)
        return false;
    int64_t minutes = 60 * take_number(&text, 2);
    text = slice_from(text, slice_starts(text, SLICE(":")));
    if (count_digits(text) == 2)
        minutes += take_number(&text, 2);
    *offset = sign * minutes * 60;
    return !text.size;
}

/* Where the minutes end: after the first colon's two digits, unless that colon follows a year. */
static size_t minute_end(slice text) {
    const char *colon = text.size ? memchr(text.data, ':', text.size) : NULL;
    if (!colon)
        return text.size;
    size_t place = (size_t)(colon - text.data);
    bool after_year = place >= 4 && count_digits(slice_from(text, place - 4)) == 4;
    return MIN(text.size, place + (after_year ? 6 : 3));
}

int64_t time_read_any(time_reader *self, slice text) {
    text = slice_trim(text);
    if (text.size > 2 && text.data[0] == '[' && slice_end(text)[-1] == ']')
        text = (slice){text.data + 1, text.size - 2};
    size_t digits = count_digits(text);
    bool compact = digits == 14 && text.data[0] == '2';
    if (!compact && digits && digits < 20) {
        int64_t time = read_epoch(text, digits);
        if (time != NO_TIME)
            return time;
    }
    size_t size = compact ? 12 : minute_end(text);
    int64_t time = read_minute(self, (slice){text.data, size}), offset;
    if (time == NO_TIME)
        return NO_TIME;
    text = slice_from(text, size);
    text = slice_from(text, slice_starts(text, SLICE(":")));
    if (count_digits(text) == 2) {
        time += take_number(&text, 2) * MICROSECONDS;
        time += take_fraction(&text);
    }
    return read_zone(text, &offset) ? time - offset * MICROSECONDS : NO_TIME;
}

int64_t time_read_parts(time_reader *self, slice date, slice clock) {
    char both[2 * sizeof self->minute];
    date = slice_trim(date);
    clock = slice_trim(clock);
    if (!date.size || !slice_contains(clock, SLICE(":")) || date.size + 1 + clock.size > sizeof both)
        return NO_TIME;
    memcpy(both, date.data, date.size);
    both[date.size] = ' ';
    memcpy(both + date.size + 1, clock.data, clock.size);
    return time_read_any(self, (slice){both, date.size + 1 + clock.size});
}

const char *time_write(int64_t time, char text[TIME_TEXT_SIZE]) {
    time_t seconds = (time_t)CLAMP(time / MICROSECONDS, 0, LAST_SECOND);
    struct tm fields;
    if (time == NO_TIME || !gmtime_r(&seconds, &fields) ||
        !strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", &fields))
        text[0] = '\0';
    return text;
}
