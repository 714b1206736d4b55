/* Centroids, and the partial result from which a pass makes the next ones. */
#pragma once

#include "stream/kmeans/points.h"

enum { MOST_CLUSTERS = 16384 };

/* Starts as {0}, or with only `cosine` set. */
typedef struct centres {
    bool cosine; /* each has length 1 */
    size_t count, dimensions;
    double *values; /* one row for each */
} centres;

/* What some points add up to in each cluster. Partials of different points merge in any order. */
typedef struct partial {
    centres sums;
    uint64_t *sizes;
} partial;

static inline double *centre_row(const centres *self, size_t cluster) {
    return self->values + cluster * self->dimensions;
}

/* Each of these is false when out of memory. */

/* All zeros. */
bool centres_reset(centres *self, size_t count, size_t dimensions);
bool centres_copy(centres *self, const centres *other);
/* Coordinate i becomes coordinate map[i], or goes if that is UINT32_MAX. A NULL map only adds zeros. */
bool centres_remap(centres *self, const uint32_t *map, size_t dimensions);
bool partial_reset(partial *self, size_t count, size_t dimensions);

void centres_set(centres *self, size_t cluster, point position);
/* Scales each to length 1. False if one is all zeros, which stays so. */
bool centres_normalise(centres *self);
/* Removes those whose size is 0, and tells whether there were any. */
bool centres_drop_empty(centres *self, const uint64_t *sizes);
void centres_free(centres *self);

/* Both have the same shape. */
void partial_merge(partial *self, const partial *other);
void partial_free(partial *self);

/* Moves each centre to the mean of its points; one without points stays. Returns the longest move, and stores
 * each in `shifts` unless that is NULL. */
double centres_update(centres *self, const partial *total, double *shifts);

double squared_length(const double *vector, size_t dimensions);
double squared_gap(const double *left, const double *right, size_t dimensions);
/* `length` is the centre's squared_length. With cosine this is twice 1 - cosine. */
double squared_distance(point from, const double *centre, double length);
