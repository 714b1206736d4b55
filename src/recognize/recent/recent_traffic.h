/* One device's latest traffic, kept stage by stage, and what it says about two rival names. */
#pragma once

#include "recognize/evidence.h"

/* Without serial numbers, so many records count as one handset. */
enum { RECORDS_A_HANDSET = 20 };

/* One agent on the device in one stage. */
typedef struct glimpse {
    uint64_t until; /* the rows in the stream up to the end of that stage */
    uint64_t records;
    sketch handsets;
    bool is_doubtful; /* it doesn't show the model */
    size_t size;
    char agent[];
} glimpse;

/* Newest first. Starts as {0}. */
typedef struct glimpses {
    GQueue all;
    size_t bytes;
} glimpses;

/* False when out of memory. */
bool glimpses_add(glimpses *self, uint64_t until, slice agent, const sighting *seen, bool is_doubtful);
/* Drops the stages that ended with row `evicted` or before, and those that newer ones make needless. */
void glimpses_trim(glimpses *self, uint64_t evicted);
void glimpses_free(glimpses *self);

typedef enum { NAME_ABSENT, NAME_MAY_GO_ON /* "Zeta 7" in "Zeta 7 Pro" */, NAME_WHOLE } name_showing;

/* Whatever the case, spaces and punctuation. */
name_showing agent_shows(slice agent, const char *name);

typedef enum { SIDE_NEITHER, SIDE_MODEL, SIDE_RIVAL, SIDES } side;

/* A NULL rival stands for everything but the model. */
side agent_side(slice agent, const char *model, const char *rival);

typedef struct poll_result {
    double handsets[SIDES]; /* of a busy device, a fair sample */
    uint64_t records[SIDES];
    uint64_t earlier_records[SIDES]; /* those from before the stage that ends at `until` */
} poll_result;

/* A handset votes as it did in the last stage in which it showed either name; for the model, if both. */
poll_result glimpses_poll(const glimpses *self, const char *model, const char *rival, uint64_t until);
