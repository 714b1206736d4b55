/* Counts what a run of captures could not use, by reason, with the file and packet where each began. */
#pragma once

#include "base/skips.h"

#include <glib.h>

typedef struct loss_reason {
    const char *thing; /* "packet", "request"... */
    skip_reason why;
    bool is_eviction;
} loss_reason;

typedef struct loss {
    const loss_reason *reason;
    uint64_t count, packet;
    char *file;
} loss;

/* Starts as {0}. */
typedef struct losses {
    loss counts[MOST_SKIP_REASONS];
    size_t size;
    const loss *first_bad;
} losses;

void losses_add(losses *self, const loss_reason *reason, const char *file, uint64_t packet);
/* One warning for each reason. */
void losses_report(const losses *self, const tacit_options *options);
void losses_free(losses *self);
