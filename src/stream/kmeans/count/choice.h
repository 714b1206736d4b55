/* Chooses the number of clusters along with their centres. */
#pragma once

#include "stream/kmeans/search.h"

enum { MOST_CHOSEN_CLUSTERS = 256 };

typedef struct review {
    search_limits limits;
    bool is_broad; /* the stream may have any number of clusters, rather than a few more than before */
    size_t fresh;  /* the window's newest points, which no review has seen */
} review;

/* Leaves `state` labelled, with no empty cluster. Centres that it already has stay unless others are clearly
 * better. The window is not empty. False when out of memory or cancelled. */
bool choose_centres(lloyd *state, review asked, GRand *random);
