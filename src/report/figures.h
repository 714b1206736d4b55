/* Numbers as people read them, the same in every locale. */
#pragma once

#include "base/slice.h"
#include <stdint.h>

/* Returned by value, so that `figure_count(n).text` can be an argument. */
typedef struct figure {
    char text[48];
} figure;

typedef enum { MEASURE_NUMBER, MEASURE_SHARE, MEASURE_SECONDS } measure;

/* The unit that suits a value: it is shown as value / size, then the suffix. */
typedef struct display_unit {
    double size;
    const char *suffix;
} display_unit;

display_unit unit_for(double value, measure kind);
/* Three digits: "1.25 M". */
figure figure_in(double value, display_unit unit);
figure figure_short(double value, measure kind);
/* "1,250,000". */
figure figure_count(double count);
/* "12.5%". Only none is 0% and only all is 100%. */
figure figure_share(double part, double whole);
/* "5 Jan 2026, 14:30 UTC", from microseconds since 1970. */
figure figure_time(int64_t time);
