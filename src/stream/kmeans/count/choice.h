/* Chooses the number of clusters along with their centres. */
#pragma once

#include "stream/kmeans/search.h"

enum { MOST_CHOSEN_CLUSTERS = 256 };

typedef struct review {
    search_limits limits;
    bool is_broad; /* the stream may have any number of clusters, rather than a few more than before */
    size_t fresh;  /* the window's newest points, which no review has seen */
} review;

/* Labels the points afresh, and drops the centres that get none. False when out of memory or cancelled. */
bool label_without_empty(lloyd *state);
/* Whether the newest of the `fresh` points fit the centres worse than the older ones do. `state` is labelled.
 */
bool fresh_points_differ(const lloyd *state, size_t fresh);
/* `state` has no centres, or is labelled. Leaves it labelled, with no empty cluster. Centres that it already
 * has stay unless others are clearly better. The window is not empty. False when out of memory or cancelled.
 */
bool choose_centres(lloyd *state, review asked, GRand *random);
