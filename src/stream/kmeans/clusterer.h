/* K-means over a sliding window: when to start afresh, and when to go on from the last centres.
 *
 *     clusterer_start(&self, &settings);   points_add(&self.points, ...);   points_admit(&self.points, n);
 *     clusterer_begin(&self, true, false);   while (self.ready && !converged) clusterer_pass(&self,
 * &converged);
 *
 * The result is in `state`: its `means`, `total.sizes` and lloyd_survey. Functions are false when out of
 * memory, or cancelled. */
#pragma once

#include "stream/kmeans/lloyd.h"

typedef enum {
    START_SEARCH, /* and search again whenever the window has doubled or been renewed */
    START_RANDOM, /* the paper's way */
    START_GIVEN,  /* the owner sets `state.means` */
    START_FROZEN, /* the same, and they never move */
} cluster_start;

typedef struct cluster_settings {
    size_t clusters;    /* 0 with `chooses_count` */
    bool chooses_count; /* K follows the points, and is that of `state.means` */
    bool cosine;
    cluster_start start;
    double tolerance; /* converged when no centre moves further; if negative, when points stop moving */
    uint64_t seed;
    size_t memory;  /* the job's; a search takes a small share */
    double latency; /* likewise, when it is hurried */
    compute using;
} cluster_settings;

/* It must not move in memory. */
typedef struct clusterer {
    cluster_settings settings;
    point_queue points;
    lloyd state;
    bool ready;               /* the window is labelled; it never is before it has K different points */
    uint64_t searched_window; /* the window's size at the last search */
    uint64_t searched_at;     /* and the number in the stream of its end */
    uint64_t reviewed_at;     /* likewise, when K was last chosen */
    double *sum_lengths;      /* of each cluster's sum, or NULL until they are needed */
} clusterer;

void clusterer_start(clusterer *self, const cluster_settings *settings);
/* After the window has moved. */
bool clusterer_begin(clusterer *self, bool unhurried, bool drift);
bool clusterer_pass(clusterer *self, bool *converged);
/* The cluster of a point in the window. */
size_t clusterer_label(const clusterer *self, size_t place);
/* The centre nearest to any point of the queue, waiting ones too, and its squared distance. There must be
 * centres. */
bool clusterer_nearest(clusterer *self, size_t place, nearest_centre *found);
/* The same distance, but for a point in the window as if it had not helped to make its centre. */
double clusterer_misfit(clusterer *self, size_t place);
void clusterer_free(clusterer *self);
