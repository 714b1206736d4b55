/* Groups a device's candidates into the models that its traffic names. */
#pragma once

#include "recognize/learned/profile.h"

enum { MOST_CLAIMS = 32 };

/* How one candidate fared. */
typedef struct standing {
    const candidate *of;
    float votes;  /* handsets, each weighed by how far its slots are trusted */
    float belief; /* that it is a model's name at all */
} standing;

/* One model, with the lesser candidates that came with it. */
typedef struct claim {
    const standing *lead;
    voter_set voters;
    float belief;
    float rival_votes; /* of the best other reading of the same agents */
} claim;

typedef struct claims {
    claim items[MOST_CLAIMS];
    size_t count;
} claims;

/* `standings` has one for each candidate, best first. */
void claims_gather(claims *self, const profile *traffic, const standing *standings);

static inline bool claim_is_credible(const claim *self) {
    return self->belief >= 0.5F;
}

/* Whether one key holds the other, as "qorexqx200" does "qx200". */
bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right);
