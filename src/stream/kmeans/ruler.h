/* Measures the distances from a window's points to some centres, on several threads. */
#pragma once

#include "stream/kmeans/centres.h"
#include "stream/kmeans/kernels/kernels.h"

#include <tacit/core.h>

typedef struct nearest_centre {
    float distance; /* squared */
    uint32_t cluster;
} nearest_centre;

typedef struct compute {
    unsigned threads;
    simd_level simd;
    const tacit_options *job; /* once it is cancelled, sweeps fail; may be NULL */
} compute;

/* Starts with only `using` set. */
typedef struct ruler {
    compute using;
    const kernels *loops;
    centre_lanes lanes;
    size_t capacity;
    bool has_tables;
    short_centres shortened; /* its `origin` is NULL unless estimates pay */
} ruler;

/* Some rows of one block, at most MEASURED_ROWS, with `stride` squared distances each. */
typedef struct measured {
    size_t block_index;
    point_block *block;
    ptrdiff_t offset; /* the place in the queue of the block's row 0 */
    const uint16_t *rows;
    size_t count, stride;
    const float *distances;
    const ranking *nearest; /* if the sweep ranks them */
} measured;

typedef enum {
    NEEDS_DISTANCES,
    NEEDS_RANKING, /* as well */
    NEEDS_LABELS,  /* only the ranking's `cluster` and `margin` */
} sweep_need;

/* A block's calls come from one thread, in order. */
typedef struct sweep {
    /* Lists the rows to measure, and returns how many. NULL measures all. */
    size_t (*choose)(void *context, point_block *block, row_range range, uint16_t *rows);
    void (*visit)(void *context, const measured *some);
    void *context;
    sweep_need needs;
} sweep;

/* The widest that `simd` allows and that this many values would fill. */
const kernels *pick_kernels(simd_level simd, size_t values);
/* Whether points of this width are worth packing as bits, given the tables that this many centres need. */
bool ruler_suits_bits(size_t clusters, size_t dimensions);
/* These three are false when out of memory. The centres have the points' dimensions. */
bool ruler_set(ruler *self, const centres *to, const point_queue *points);
bool ruler_sweep(const ruler *self, const point_queue *points, const sweep *job);
bool ruler_nearest(const ruler *self, const point_queue *points, size_t place, nearest_centre *found);
/* Whether it was set for points like these. */
bool ruler_fits(const ruler *self, const point_queue *points);
/* The threads that pay for this much work. */
unsigned threads_for(compute using, size_t bytes);
void ruler_free(ruler *self);
