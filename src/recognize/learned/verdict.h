/* What one round concludes about one device. */
#pragma once

#include "recognize/learned/priors.h"
#include "recognize/learned/profile.h"

typedef enum {
    FINDING_NOTHING,
    FINDING_DOUBTFUL, /* the best name is probably no model */
    FINDING_MODEL,
    FINDING_BORROWED, /* the best name may well be a guest's */
    FINDING_GUESTS,   /* what it shows is other devices, behind this one */
    FINDING_CLONES,   /* its handsets disagree */
} finding;

typedef struct verdict {
    finding finding;
    const candidate *best, *runner_up; /* each may be NULL */
    float confidence;                  /* that `best` is the model */
    float classes[CLASSES];            /* their chances */
    voter_set shared;                  /* voters that carry other devices' traffic */
    uint32_t host_brand;               /* the likeliest by its hosts, as maker_hosts numbers them; or 0 */
    float host_brand_chance;
    bool has_host_evidence; /* it called hosts, and enough phones did to compare it with */
} verdict;

/* Only such verdicts teach. */
static inline bool verdict_is_clear(const verdict *self) {
    return self && self->finding == FINDING_MODEL && self->confidence >= priors.clear;
}
