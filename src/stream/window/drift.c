#include "stream/window/drift.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { ENOUGH_UNSEEN = 200 };

/* In standard deviations. */
static const double CLIP = 3, OUTLIER = 8, SLACK = 0.1, FITTED_SLACK = 1, ALARM = 100;

static void moments_add(moments *self, double value) {
    double step = value - self->mean;
    self->mean += step / ++self->count;
    self->squares += step * (value - self->mean);
}

static int ascending(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

bool drift_needs_fit(const drift_test *self, size_t window) {
    return window > self->fitted_window + self->fitted_window / 5 && self->excess < ALARM / 2;
}

void drift_fit(drift_test *self, double *misfits, size_t count, size_t window) {
    self->fitted = (moments){0};
    self->fitted_window = window;
    /* A few outliers would widen the yardstick until it saw nothing. */
    qsort(misfits, count, sizeof *misfits, ascending);
    for (size_t index = 0; index < count - count / 100; index++)
        moments_add(&self->fitted, misfits[index]);
}

void drift_observe(drift_test *self, double misfit, uint64_t point) {
    bool settled = self->unseen.count >= ENOUGH_UNSEEN;
    const moments *usual = settled ? &self->unseen : &self->fitted;
    double deviation = sqrt(usual->squares / usual->count);
    double score =
        (misfit - MAX(usual->mean, self->fitted.mean)) / MAX(deviation, 1e-6 * usual->mean + 1e-30);
    double slack = settled ? SLACK + 3 / sqrt(usual->count) : FITTED_SLACK;
    /* The sum leaves 0 often by chance. A cut there would keep old points, which then hold a cluster. */
    if (self->excess < ALARM / 2)
        self->changed_by = point;
    self->excess = MAX(0, self->excess + CLAMP(score, -CLIP, CLIP) - slack);
    if (self->excess < ALARM / 2)
        moments_add(&self->unseen, deviation > 0 ? MIN(misfit, usual->mean + OUTLIER * deviation) : misfit);
}

bool drift_found(const drift_test *self) {
    return self->excess > ALARM;
}
