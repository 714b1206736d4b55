/* Choosing points of a window as centres. Each function that allocates is false when out of memory. */
#pragma once

#include "stream/kmeans/lloyd.h"

/* Each sets `means` to `count` centres, and leaves the labelling to the caller. */

/* Greedy k-means++: each centre is the best of several points drawn by their squared distance. */
bool seed_greedily(lloyd *state, size_t count, GRand *random);
/* The same, but the first `kept` centres stay. */
bool seed_further(lloyd *state, size_t kept, size_t count, GRand *random);
/* Distinct points at random, as far as there are any. */
bool seed_randomly(lloyd *state, size_t count, GRand *random);

/* The different points in the window, counted no further than `most`. */
size_t count_distinct_points(const point_queue *points, size_t most);

/* The same for any two sparse points that have the same coordinates, whatever their values. */
uint64_t point_hash_coordinates(point hashed);

/* Moving a centre that is little missed to a point that is badly served. */
typedef struct swap {
    size_t cluster, place;
    double loss, gain; /* in cost, before any centre adjusts */
} swap;

/* The state is labelled. `rank` 0 gives up the least missed centre, 1 the next, and so on. */
bool propose_swap(const lloyd *state, size_t rank, GRand *random, swap *proposal);

size_t random_below(GRand *random, size_t limit);
