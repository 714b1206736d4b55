/* Keeps the clusters' sums in step with the points that change cluster. */
#pragma once

#include "stream/kmeans/ruler.h"

/* Takes each block's `moves` out of their old clusters and into their new ones, and returns their number. */
size_t apply_moves(partial *total, const point_queue *points, compute using);
