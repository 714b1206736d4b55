/* One device's latest traffic, kept stage by stage, and what it says about two rival names. */
#pragma once

#include "recognize/evidence.h"

/* Without serial numbers, so many records count as one handset. */
enum { RECORDS_A_HANDSET = 20 };

/* One agent, or one client hint, on the device in one stage. */
typedef struct recent_sighting {
    uint64_t until; /* the rows in the stream up to the end of that stage */
    uint64_t records;
    sketch handsets;
    evidence_kind kind;
    bool is_doubtful; /* it doesn't show the model */
    size_t size;
    char agent[];
} recent_sighting;

/* Newest first. Starts as {0}. */
typedef struct recent_traffic {
    GQueue all;
    size_t bytes;
} recent_traffic;

/* False when out of memory. */
bool recent_traffic_add(recent_traffic *self, uint64_t until, evidence_kind kind, slice agent,
                        const sighting *seen, bool is_doubtful);
/* Drops the stages that ended with row `evicted` or before, and those that newer ones make needless. */
void recent_traffic_trim(recent_traffic *self, uint64_t evicted);
void recent_traffic_free(recent_traffic *self);

typedef enum { NAME_ABSENT, NAME_MAY_GO_ON /* "Zeta 7" in "Zeta 7 Pro" */, NAME_WHOLE } name_showing;

/* Whatever the case, spaces and punctuation. */
name_showing agent_shows(slice agent, const char *name);

typedef enum { SIDE_NEITHER, SIDE_MODEL, SIDE_RIVAL, SIDES } side;

/* A NULL rival stands for everything but the model. */
side agent_side(slice agent, const char *model, const char *rival);

typedef struct vote_count {
    double handsets[SIDES]; /* of a busy device, a fair sample */
    uint64_t records[SIDES];
    uint64_t earlier_records[SIDES]; /* those from before the stage that ends at `until` */
} vote_count;

/* A handset votes as it did in the last stage in which it showed either name; for the model, if both. */
vote_count recent_traffic_vote(const recent_traffic *self, const char *model, const char *rival,
                               uint64_t until);
