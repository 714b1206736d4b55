/* Looks for good centres on a sample of the window: restarts of greedy k-means++, then swaps. */
#pragma once

#include "kmeans/lloyd.h"

/* Leaves `state` labelled. Centres that it already has stay, unless others are 1% cheaper; those then take
 * the numbers of the ones nearest to them. False when out of memory. */
bool search_centres(lloyd *state, bool thorough, size_t sample_bytes, GRand *random);
