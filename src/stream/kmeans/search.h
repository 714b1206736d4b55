/* Looks for good centres on a sample of the window: restarts of greedy k-means++, then swaps. */
#pragma once

#include "stream/kmeans/lloyd.h"

typedef struct search_limits {
    bool thorough;
    double latency; /* the target that a quick search must fit in, in seconds */
    size_t sample_bytes;
} search_limits;

/* Leaves `state` labelled. Centres that it already has stay, unless others are 1% cheaper; those then take
 * the numbers of the ones nearest to them. False when out of memory. */
bool search_centres(lloyd *state, search_limits limits, GRand *random);
