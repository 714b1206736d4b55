/* Lloyd's iteration over a queue's window. Between calls, the points' labels and `total` belong to `means`.
 * The results are the same on any number of threads.
 *
 * On many machines, a pass is lloyd_assign on each share of the points, partial_merge, and centres_update. */
#pragma once

#include "stream/kmeans/ruler.h"

typedef struct cluster_survey {
    double cost;     /* the sum of squared distances */
    double farthest; /* the largest of them */
    size_t farthest_place;
} cluster_survey;

/* The owner sets `points`, `means` and `distances.using`, and zeroes the rest. */
typedef struct lloyd {
    point_queue *points;
    centres means;
    ruler distances;
    partial total;
    size_t moved; /* points that changed cluster in the last step */
    double shift; /* the longest move of a centre in it */
    bool repaired;
} lloyd;

/* Each of these is false when out of memory, or cancelled. */

/* Labels every point afresh. Needed whenever the points or `means` have changed. */
bool lloyd_assign(lloyd *self);
/* Moves the centres to their points' means, and those of empty clusters to far points; then labels again. */
bool lloyd_step(lloyd *self);
/* Steps until it is settled, or `most_steps` times. */
bool lloyd_converge(lloyd *self, size_t most_steps);
/* Stores the exact sum of squared distances and, unless `clusters` is NULL, a survey of each cluster. */
bool lloyd_survey(const lloyd *self, double *cost, cluster_survey *clusters);

/* Picks the cluster whose farthest point an empty one gets, each at most once. False when there is none. */
bool take_donor(const partial *total, cluster_survey *clusters, size_t *donor);

static inline bool few_moved(size_t moved, size_t window) {
    return moved <= window / 10000;
}

/* Whether the last step moved few points. */
bool lloyd_settled(const lloyd *self);
void lloyd_free(lloyd *self);
