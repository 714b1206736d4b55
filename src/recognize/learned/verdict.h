/* Decides which of a device's candidates, if any, is its own model. */
#pragma once

#include "recognize/learned/owner.h"

typedef struct lore lore;

typedef enum {
    FINDING_NOTHING,
    FINDING_DOUBTFUL, /* the best name is probably no model */
    FINDING_MODEL,
    FINDING_BORROWED, /* a phone that never names itself, though a guest of it does */
    FINDING_GUESTS,   /* the names are those of other devices behind this one */
    FINDING_CLONES,   /* its handsets disagree */
} finding;

typedef struct verdict {
    finding finding;
    const candidate *best; /* or NULL */
    float confidence;      /* that `best` is the model */
    voter_set shared;      /* these two are as in ownership */
    scene scenes[MOST_VOTERS];
} verdict;

/* `before` is what the lore was told of this device, which is no evidence for it; or NULL.
 * Fills `standings`, one for each candidate, best first. */
verdict judge(const profile *traffic, const lore *known, const verdict *before, standing *standings);
