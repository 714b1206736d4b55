/* Times as logs spell them, in microseconds since 1970. */
#pragma once

#include "base/digits.h"
#include "base/slice.h"

#include <stdint.h>

#define NO_TIME INT64_MIN

enum { LONGEST_DATE = 48 };

/* Remembers the last date that it read, since logs repeat it. Starts as {0}; one for each thread. */
typedef struct time_reader {
    char date[LONGEST_DATE];
    size_t date_size;
    int64_t day_start;
} time_reader;

/* Reads seconds to nanoseconds since 1970, and any date whose day, month and year can be told apart, as in
 * 2026-01-31T23:59:58.5+0100, 20260131235958 and Sat Jan 31 11:59:58 PM CET 2026. A time without a zone is
 * UTC. Anything else, such as the ambiguous 01/02/2026, is NO_TIME. */
int64_t time_read_any(time_reader *self, slice text);

/* The same, and quick for the commonest spelling: ten digits of seconds. */
static inline int64_t time_read(time_reader *self, slice text) {
    if (text.size != 10 || text.data[0] == '2' || !are_eight_digits(text.data) ||
        !are_eight_digits(text.data + 2))
        return time_read_any(self, text);
    int64_t last_two = (text.data[8] - '0') * 10 + text.data[9] - '0';
    return ((int64_t)eight_digits_value(text.data) * 100 + last_two) * G_USEC_PER_SEC;
}
/* The same for a date and a time of day that stand in two cells. */
int64_t time_read_parts(time_reader *self, slice date, slice clock);

typedef struct time_span {
    int64_t first, end;
} time_span;

/* When a log's row can have been written: from 2000 until ten years from now. Any other number is a count of
 * something else, or comes from a clock that was never set. */
time_span plausible_times(void);

static inline bool span_holds(time_span self, int64_t time) {
    return time >= self.first && time < self.end;
}

enum { TIME_TEXT_SIZE = 32 };

/* Writes 2026-01-31T22:59:58Z, or nothing for NO_TIME, and returns `text`. */
const char *time_write(int64_t time, char text[TIME_TEXT_SIZE]);
