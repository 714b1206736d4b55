/* Copies of some of a window's points, for trying centres cheaply. Sparse points use few of the coordinates,
 * so a subset of them has only those. */
#pragma once

#include "stream/kmeans/lloyd.h"

/* It must not move in memory. */
typedef struct subset {
    point_queue points;
    lloyd state;
    uint32_t *to_subset, *to_window; /* coordinates; NULL when they are the window's */
    size_t window_dimensions;
} subset;

/* Each of these is false when out of memory. */

/* The points at these places. With `least_uses` above 0, each becomes sparse and keeps only the coordinates
 * that so many of them have. Free it whether or not this succeeds. */
bool subset_take(subset *self, const lloyd *whole, const size_t *places, size_t count, uint32_t least_uses);
/* Sets the subset's centres to some in the window's coordinates. */
bool subset_import(subset *self, const centres *means);
/* Puts centres of the subset into the window's coordinates. */
bool subset_export(const subset *self, centres *means);
void subset_free(subset *self);
