/* Weighs a device's candidates, and groups them into the models that its traffic names. */
#pragma once

#include "recognize/learned/statistics.h"

enum { MOST_CLAIMS = 32 };

/* How one candidate fared. */
typedef struct candidate_score {
    const candidate *of;
    float votes;  /* handsets, each weighed by how far its slots are trusted */
    float belief; /* that it is a model's name at all */
} candidate_score;

/* One model, with the lesser candidates that came with it. */
typedef struct claim {
    const candidate_score *lead;
    const candidate_score *rival; /* the best other reading of the same agents, or NULL */
    voter_set voters;
    float belief, rival_votes;
    bool is_in_ims;
} claim;

typedef struct claims {
    claim items[MOST_CLAIMS];
    size_t count;
} claims;

/* Fills `scores`, one for each candidate, best first. The claims point into them. */
void claims_gather(claims *self, const profile *traffic, const agent_statistics *known, const verdict *before,
                   candidate_score *scores);

/* The chance that its lead is cut from the agents as the model's name is. */
float claim_reading(const claim *self);
