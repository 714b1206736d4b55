/* A spelt time is a date, a time of day, and a tail that may hold AM or PM, a zone, or the date's year. Only
 * the date has many forms. strptime reads those, and the result is remembered, since a log repeats it. */
#include "base/timestamp.h"

#include <locale.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE };
#define MICROSECONDS ((int64_t)G_USEC_PER_SEC)
#define LAST_SECOND 253402300799 /* of the year 9999 */

/* Takes `count` digits, which the caller has counted. */
static int64_t take_number(slice *text, size_t count) {
    uint64_t number = 0;
    for (size_t index = 0; index < count; index++)
        number = number * 10 + (uint64_t)(text->data[index] - '0');
    *text = slice_from(*text, count);
    return (int64_t)MIN(number, INT64_MAX);
}

/* Takes a byte if it is one of these. */
static bool take_mark(slice *text, const char *marks) {
    while (text->size && *marks && *marks != text->data[0])
        marks++;
    bool found = text->size && *marks;
    *text = slice_from(*text, found);
    return found;
}

/* Takes the digits of a fraction of a second, as microseconds. */
static int64_t take_fraction(slice *text) {
    size_t digits = count_digits(*text), kept = MIN(digits, 6);
    int64_t fraction = take_number(text, kept);
    *text = slice_from(*text, digits - kept);
    for (; kept < 6; kept++)
        fraction *= 10;
    return fraction;
}

static slice take_word(slice *text) {
    slice word = {text->data, 0};
    while (word.size < text->size && g_ascii_isalpha(text->data[word.size]))
        word.size++;
    *text = slice_from(*text, word.size);
    return word;
}

static bool is_word(slice text, const char *word) {
    return text.size == strlen(word) && slice_starts_nocase(text, slice_of(word));
}

/* The unit is told by size: 10^11 seconds would be the year 5138, and 10^11 milliseconds are 1973. */
static int64_t read_epoch(slice text, size_t digits) {
    int64_t whole = take_number(&text, digits), fraction = take_mark(&text, ".,") ? take_fraction(&text) : 0;
    if (text.size)
        return NO_TIME;
    if (whole < 100000000000)
        return whole * MICROSECONDS + fraction;
    if (whole < 100000000000000)
        return whole * 1000 + fraction / 1000;
    return whole < 100000000000000000 ? whole : whole / 1000;
}

static bool is_weekday(slice word) {
    static const char *const weekdays[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    for (size_t index = 0; index < G_N_ELEMENTS(weekdays); index++)
        if (slice_starts_nocase(word, slice_of(weekdays[index])))
            return true;
    return false;
}

/* Leaves one space between words and numbers, and drops the weekday and the "st" of 31st. */
static void simplify_date(slice text, char *out) {
    static const char *const fillers[] = {"st", "nd", "rd", "th", "of", "at", "t"};
    for (const char *start = out; text.size;) {
        slice part = take_word(&text);
        if (!part.size) {
            part.size = count_digits(text);
            text = slice_from(text, MAX(part.size, 1));
        }
        for (size_t index = 0; index < G_N_ELEMENTS(fillers); index++)
            if (is_word(part, fillers[index]) || is_weekday(part))
                part.size = 0;
        if (part.size && out > start)
            *out++ = ' ';
        out = mempcpy(out, part.data, part.size - is_word(part, "sept"));
    }
    *out = '\0';
}

static int64_t match_date(const char *text, const char *pattern) {
    struct tm fields = {0};
    locale_t english = newlocale(LC_ALL_MASK, "C", 0);
    const char *rest = english ? strptime_l(text, pattern, &fields, english) : NULL;
    if (english)
        freelocale(english);
    bool is_date =
        rest && !*rest && fields.tm_year >= 70 &&
        g_date_valid_dmy((GDateDay)fields.tm_mday, fields.tm_mon + 1, (GDateYear)(fields.tm_year + 1900));
    return is_date ? (int64_t)timegm(&fields) * MICROSECONDS : NO_TIME;
}

/* ISO 8601's 2026-W05-6 and 2026-031. */
static int64_t match_week_or_ordinal(slice text) {
    text.size -= text.size && (slice_end(text)[-1] == ' ' || g_ascii_toupper(slice_end(text)[-1]) == 'T');
    g_autofree char *midnight = g_strdup_printf("%.*sT00:00:00Z", (int)text.size, text.data);
    g_autoptr(GDateTime) day = g_date_time_new_from_iso8601(midnight, NULL);
    return day && g_date_time_get_year(day) >= 1970 ? g_date_time_to_unix(day) * MICROSECONDS : NO_TIME;
}

static int64_t parse_date(slice text) {
    static const char *const patterns[] = {"%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d"};
    char plain[2 * LONGEST_DATE + 1];
    simplify_date(text, plain);
    size_t digits = count_digits(slice_of(plain));
    if (digits > 4)
        return digits == 8 ? match_date(plain, "%Y%m%d") : NO_TIME;
    /* strptime would cut a number in two for want of a third part. */
    if (strchr(plain, ' ') == strrchr(plain, ' ') && digits == 4 &&
        !g_ascii_isalpha(plain[strlen(plain) - 1]))
        return match_week_or_ordinal(text);
    for (size_t index = 0; index < G_N_ELEMENTS(patterns); index++) {
        int64_t day = match_date(plain, patterns[index]);
        if (day != NO_TIME)
            return day;
    }
    /* With dots the day comes first everywhere. Otherwise it must be told from the month by its size. */
    int64_t day_first = match_date(plain, "%d %m %Y"), month_first = match_date(plain, "%m %d %Y");
    if (day_first == NO_TIME && month_first == NO_TIME)
        /* A weekday marks RFC 850's 31-Jan-26; without one, that could be a day in 2031. */
        return g_ascii_isalpha(text.data[0]) ? match_date(plain, "%d %b %y") : match_week_or_ordinal(text);
    if (day_first == NO_TIME)
        return month_first;
    return month_first == NO_TIME || month_first == day_first || text.data[digits] == '.' ? day_first
                                                                                          : NO_TIME;
}

/* `year` is empty unless it stood after the time of day. */
static int64_t read_date(time_reader *self, slice date, slice year) {
    char both[LONGEST_DATE];
    if (!date.size || date.size + year.size > sizeof both)
        return NO_TIME;
    if (year.size) {
        memcpy(mempcpy(both, date.data, date.size), year.data, year.size);
        date = (slice){both, date.size + year.size};
    }
    if (!slice_equal(date, (slice){self->date, self->date_size})) {
        memcpy(self->date, date.data, self->date_size = date.size);
        self->day_start = parse_date(date);
    }
    return self->day_start;
}

/* Names with several meanings, such as CST and IST, are left out. */
static bool find_zone(slice name, int *minutes_east) {
    static const struct {
        const char *name;
        int minutes_east;
    } zones[] = {{"Z", 0},      {"UTC", 0},    {"GMT", 0},    {"UT", 0},     {"WET", 0},    {"WEST", 60},
                 {"BST", 60},   {"CET", 60},   {"WAT", 60},   {"CEST", 120}, {"EET", 120},  {"SAST", 120},
                 {"CAT", 120},  {"EEST", 180}, {"MSK", 180},  {"EAT", 180},  {"PKT", 300},  {"WIB", 420},
                 {"HKT", 480},  {"SGT", 480},  {"AWST", 480}, {"JST", 540},  {"KST", 540},  {"AEST", 600},
                 {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"EDT", -240}, {"EST", -300}, {"CDT", -300},
                 {"MDT", -360}, {"MST", -420}, {"PDT", -420}, {"PST", -480}};
    for (size_t index = 0; index < G_N_ELEMENTS(zones); index++)
        if (is_word(name, zones[index].name)) {
            *minutes_east = zones[index].minutes_east;
            return true;
        }
    return false;
}

/* Takes the 1, 01, 0100 or 01:00 after a sign, as minutes; -1 if it is none. */
static int take_offset(slice *text) {
    size_t digits = count_digits(*text);
    if (!digits || digits > 4)
        return -1;
    int64_t hours = take_number(text, digits > 2 ? digits - 2 : digits), minutes = 0;
    if ((digits > 2 || take_mark(text, ":")) && count_digits(*text) == 2)
        minutes = take_number(text, 2);
    return hours < 24 && minutes < 60 ? (int)(60 * hours + minutes) : -1;
}

typedef struct time_tail {
    char half; /* 'A', 'P' or 0 */
    int minutes_east;
    slice year;
} time_tail;

static bool read_tail(slice text, time_tail *out) {
    bool has_offset = false;
    while ((text = slice_trim(text)).size) {
        /* After an offset, a zone's name adds nothing: +0100 CET, +01:00[Europe/Paris], GMT+0100 (CET). */
        if (has_offset && take_mark(&text, "(["))
            return true;
        const char first = text.data[0];
        slice word = take_word(&text);
        if (is_word(word, "AM") || is_word(word, "PM")) {
            out->half = g_ascii_toupper(first);
        } else if (word.size) {
            if (!has_offset && !find_zone(word, &out->minutes_east))
                return false;
        } else if (!has_offset && take_mark(&text, "+-")) {
            int minutes = take_offset(&text);
            out->minutes_east = first == '-' ? -minutes : minutes;
            if (!(has_offset = minutes >= 0))
                return false;
        } else if (count_digits(text) == 4 && !out->year.size) {
            out->year = (slice){text.data, 4};
            text = slice_from(text, 4);
        } else {
            return false;
        }
    }
    return true;
}

/* `clock` starts with 9:05, 23:59:58.5, 23.59.58, 23-59-58, 2359 or 235958123. */
static int64_t read_spelt(time_reader *self, slice date, slice clock) {
    size_t digits = count_digits(clock);
    bool is_compact = digits > 2;
    if (!digits)
        return NO_TIME;
    int64_t hour = take_number(&clock, MIN(digits, 2)), minute = 0, second = 0, fraction = 0;
    const char mark[] = {clock.size && !is_compact ? clock.data[0] : '\0', '\0'};
    if (is_compact ? digits == 3 || digits == 5 : !take_mark(&clock, ":.-_") || count_digits(clock) != 2)
        return NO_TIME;
    minute = take_number(&clock, 2);
    if (is_compact ? digits > 4 : take_mark(&clock, mark)) {
        if (!is_compact && count_digits(clock) != 2)
            return NO_TIME;
        second = take_number(&clock, 2);
        fraction = digits > 6 || take_mark(&clock, ".,:") ? take_fraction(&clock) : 0;
    }
    time_tail tail = {0};
    if (!read_tail(clock, &tail) || hour > (tail.half ? 12 : 23 + !(minute || second)) || minute > 59 ||
        second > 60)
        return NO_TIME;
    hour = tail.half ? hour % 12 + (tail.half == 'P' ? 12 : 0) : hour;
    int64_t day = read_date(self, date, tail.year);
    return day == NO_TIME
               ? NO_TIME
               : day + (hour * HOUR + (minute - tail.minutes_east) * MINUTE + second) * MICROSECONDS +
                     fraction;
}

/* The time of day is the first number that follows three parts of a date, or two if it has a colon. */
static size_t find_clock(slice text) {
    for (size_t at = 0, parts = 0; at < text.size;) {
        slice rest = slice_from(text, at);
        size_t digits = count_digits(rest);
        bool has_colon = digits < 3 && slice_starts(slice_from(rest, digits), SLICE(":"));
        if (digits && parts + has_colon >= 3)
            return at;
        slice word = take_word(&rest);
        parts += digits == 8 ? 3 : digits || (word.size > 2 && !is_weekday(word));
        at += MAX(digits + word.size, 1);
    }
    return text.size;
}

/* 20260131, 202601312359 or 20260131235958123. As counts since 1970 these would be long past or far ahead. */
static int64_t read_compact(time_reader *self, slice text, size_t digits) {
    if (digits < 8 || digits == 9 || !slice_starts(text, SLICE("20")))
        return NO_TIME;
    slice date = {text.data, 8}, clock = slice_from(text, 8);
    if (digits == 8)
        return clock.size ? NO_TIME : read_date(self, date, SLICE(""));
    if (digits > 10 && digits != 13 && digits != 16 && digits != 19)
        return read_spelt(self, date, clock);
    /* Seconds to nanoseconds have these lengths, and start so from 2033 on. They are not from the future. */
    int64_t counted = read_epoch(text, digits);
    if (counted != NO_TIME && counted < g_get_real_time() + G_TIME_SPAN_DAY)
        return counted;
    return text.size == 10
               ? read_spelt(self, date, (slice){(char[]){clock.data[0], clock.data[1], '0', '0'}, 4})
               : read_spelt(self, date, clock);
}

/* 1.769903998E9, as Java prints a float. With few digits, a spreadsheet has rounded it. */
static int64_t read_scientific(slice text) {
    char copy[32] = "", *rest;
    if (text.size >= sizeof copy || count_digits(slice_from(text, 2)) < 7)
        return NO_TIME;
    double number = g_ascii_strtod(memcpy(copy, text.data, text.size), &rest);
    if (*rest || number < 1e9 || number > 9e18)
        return NO_TIME;
    g_ascii_formatd(copy, sizeof copy, "%.6f", number);
    return read_epoch(slice_of(copy), count_digits(slice_of(copy)));
}

int64_t time_read_any(time_reader *self, slice text) {
    text = slice_trim(text);
    if (text.size > 2 && text.data[0] == '[' && slice_end(text)[-1] == ']')
        text = (slice){text.data + 1, text.size - 2};
    /* The usual row has the last one's date, and a mark after it. */
    size_t size = self->date_size;
    if (size && size < text.size && self->day_start != NO_TIME && !g_ascii_isdigit(self->date[size - 1]) &&
        g_ascii_isdigit(text.data[size]) && !memcmp(text.data, self->date, size))
        return read_spelt(self, (slice){text.data, size}, slice_from(text, size));
    size_t digits = count_digits(text);
    int64_t time = read_compact(self, text, digits);
    if (time == NO_TIME && digits && digits < 20)
        time = read_epoch(text, digits);
    if (time == NO_TIME && digits == 1 && slice_starts(slice_from(text, 1), SLICE(".")))
        time = read_scientific(text);
    if (time != NO_TIME)
        return time;
    size = find_clock(text);
    return size == text.size ? read_date(self, text, SLICE(""))
                             : read_spelt(self, (slice){text.data, size}, slice_from(text, size));
}

int64_t time_read_parts(time_reader *self, slice date, slice clock) {
    clock = slice_trim(clock);
    bool is_clock = slice_contains(clock, SLICE(":")) || (clock.size == 6 && count_digits(clock) == 6);
    return is_clock ? read_spelt(self, slice_trim(date), clock) : NO_TIME;
}

time_span plausible_times(void) {
    return (time_span){946684800 * MICROSECONDS, g_get_real_time() + 3653 * G_TIME_SPAN_DAY};
}

const char *time_write(int64_t time, char text[TIME_TEXT_SIZE]) {
    time_t seconds = (time_t)CLAMP(time / MICROSECONDS, 0, LAST_SECOND);
    struct tm fields;
    if (time == NO_TIME || !gmtime_r(&seconds, &fields) ||
        !strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", &fields))
        text[0] = '\0';
    return text;
}
