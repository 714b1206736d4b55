#include "recognize/learned/assure.h"

#include <math.h>

/* Confidences in thousandths, as they are printed. */
enum { SURE = 900, CERTAIN = 1000 };

static long thousandths(const answer *self) {
    return self->model ? lround(self->confidence * CERTAIN) : 0;
}

void assure_answers(answers *self) {
    const double allowed_share = 0.007, allowed_in_any_log = 0.2;
    size_t counts[CERTAIN + 1] = {0};
    for (const answer *each = self->items; each < self->items + self->count; each++)
        counts[thousandths(each)]++;
    long level = CERTAIN;
    for (double room = allowed_in_any_log; level >= SURE; level--) {
        room += (double)counts[level] * (allowed_share - (double)(CERTAIN - level) / CERTAIN);
        if (room < 0)
            break;
    }
    for (answer *each = self->items; each < self->items + self->count; each++)
        if (thousandths(each) >= SURE && thousandths(each) <= level)
            each->confidence = (SURE - 1.0) / CERTAIN;
}
