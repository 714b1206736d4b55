/* A Page-Hinkley test for a lasting rise in how badly new points fit. Pure: no clock, no I/O. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DRIFT_SAMPLE = 4096 };

typedef struct moments {
    double count, mean, squares;
} moments;

/* Starts as {0}, and again after each drift. */
typedef struct drift_test {
    moments fitted; /* of points that the result was made from, which may flatter it */
    moments unseen; /* of points as they arrived; the yardstick once there are enough */
    double excess;
    uint64_t fitted_window;
    uint64_t changed_by; /* a point that surely follows the change, while `excess` is high */
} drift_test;

/* At first, and as the window grows, since the result and even the measure of fit change with it. */
bool drift_needs_fit(const drift_test *self, size_t window);
/* Takes misfits of points in the window, and sorts them. */
void drift_fit(drift_test *self, double *misfits, size_t count, size_t window);
/* Takes the misfit of a new point, with its number in the stream. */
void drift_observe(drift_test *self, double misfit, uint64_t point);
bool drift_found(const drift_test *self);
