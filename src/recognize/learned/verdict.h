/* Decides which of a device's candidates, if any, is its own model. */
#pragma once

#include "recognize/learned/profile.h"

typedef struct lore lore;

typedef enum {
    FINDING_NOTHING,
    FINDING_DOUBTFUL, /* the best name is probably no model */
    FINDING_MODEL,
    FINDING_GUESTS, /* the names are those of other devices behind this one */
    FINDING_CLONES, /* its handsets disagree */
} finding;

typedef struct verdict {
    finding finding;
    const candidate *best; /* NULL for FINDING_NOTHING */
    float confidence;      /* that `best` is the model */
    voter_set shared;      /* voters that carry other devices' traffic */
} verdict;

/* How one candidate fared. */
typedef struct standing {
    const candidate *of;
    float votes;  /* handsets, each weighed by how far its slots are trusted */
    float belief; /* that it is a model's name at all */
} standing;

/* `before` is what the lore was told of this device, which is no evidence for it; or NULL.
 * Fills `standings`, one for each candidate, best first. */
verdict judge(const profile *traffic, const lore *known, const verdict *before, standing *standings);

/* Whether one key holds the other, as "qorexqx200" does "qx200". */
bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right);
