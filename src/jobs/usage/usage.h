/* Device mix: what is asked (question.c), counting it in logs (count.c), and folding the result (fold.c). */
#pragma once

#include "ingest/reader/inputs.h"
#include "jobs/usage/amount.h"
#include "jobs/usage/members.h"
#include "lookup/devices.h"

enum { MOST_USAGE_COLUMNS = 16 };

typedef struct usage_question {
    const tacit_devices *devices;
    char **by, **sums, **distinct;
    size_t by_count, sum_count, distinct_count;
    int by_columns[MOST_USAGE_COLUMNS]; /* among the devices', or NO_COLUMN for one of the log */
    uint64_t least_handsets;
    size_t top;           /* 0 for every group */
    int64_t since, until; /* the span of time, which is everything unless `has_span` */
    bool has_span;
    char decimal_mark;      /* 0 to tell it from the log */
    const char *share_name; /* NULL without --share */
    uint8_t *traits;        /* by row of the devices; NULL without --share */
} usage_question;

/* Free it whether or not this succeeds. */
bool usage_question_read(usage_question *self, const tacit_devices *devices, const tacit_options *options,
                         tacit_error **error);
void usage_question_free(usage_question *self);

/* Starts as {0}. A group's key is its values, each ended by a zero byte and free of control characters. */
typedef struct usage_groups {
    dictionary keys;
    amount *figures; /* for each group: its records, as a plain count, then its sums */
    size_t figure_capacity;
    members *handsets;
    members *values[MOST_USAGE_COLUMNS];  /* of the `distinct` columns, by their hashes */
    char *labels[3 * MOST_USAGE_COLUMNS]; /* the names of the `by` columns, the sums and the distinct ones */
    uint64_t outside_span;
} usage_groups;

/* The group's id, new or old; NO_ID when out of memory. */
uint32_t usage_groups_add(usage_groups *self, const usage_question *asked, slice key);
void usage_groups_free(usage_groups *self);

static inline amount *usage_figures(const usage_groups *self, const usage_question *asked, size_t group) {
    return self->figures + group * (1 + asked->sum_count);
}

/* It settles, at the first log, which `by` names are that log's own columns. */
bool usage_count(usage_question *asked, inputs *all, usage_groups *out, tacit_error **error);
/* Folds the small groups together, and stores how many there were. */
tacit_table *usage_table(const usage_question *asked, usage_groups *groups, size_t *folded,
                         tacit_error **error);
