/* A stream's stages in fixed memory: when the slots run out, neighbours merge and each holds twice as many.
 */
#pragma once

#include <json.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SERIES_RATE,
    SERIES_ADDED,
    SERIES_WINDOW,
    SERIES_RENEWAL,
    SERIES_SECONDS,
    SERIES_LATENCY,
    SERIES_ITERATIONS,
    SERIES_LAG,
    SERIES_MISFIT, /* the root of the mean squared distance, or the mean of 1 - cosine */
    SERIES_TACS,
    SERIES_COUNT
} series;

typedef struct spread {
    double least, most, sum;
    uint64_t count; /* of the stages that had a value */
} spread;

typedef struct history_slot {
    double stage, time; /* of its last stage; the time is NaN unless the source is live or replayed */
    uint64_t stages, drifts;
    spread values[SERIES_COUNT];
} history_slot;

enum { HISTORY_SLOTS = 240 };

/* Starts as {0}. */
typedef struct history {
    history_slot slots[HISTORY_SLOTS], whole;
    size_t count;
    unsigned halvings;
    double last_drift; /* its stage */
} history;

void history_add(history *self, json_object *stage);

/* Whether the stage is of K-means with this metric. */
bool has_metric(json_object *stage, const char *metric);
double stage_misfit(json_object *stage);

/* The task may be a user's own, so any member may be of any type: these give 0 and NaN for a wrong one. */
size_t length_of(json_object *array);
double member_number(json_object *object, const char *name);
/* NaN when there is no value. */
double spread_mean(const spread *self);
