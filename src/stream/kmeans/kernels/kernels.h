/* The inner loops of K-means. A vector's lanes hold centres, so one point meets many centres at once. */
#pragma once

#include "base/cpu.h"
#include "stream/kmeans/points.h"

/* Centres as the kernels want them: rows of `stride` floats, one lane a centre, aligned to 64 bytes. */
typedef struct centre_lanes {
    size_t stride, dimensions;
    float *coordinates; /* a row for each dimension */
    float *lengths;     /* squared; infinite in the spare lanes */
    float *spare;       /* 0, or infinite in the spare lanes */
    /* A table for each vector of centres. It has a vector for each byte of a binary point and each of that
     * byte's 256 values: the sum of the coordinates at its bits. */
    float *byte_sums;
    float *listed; /* likewise, BYTE_ROWS vectors: the coordinate that each byte of a list stands for */
} centre_lanes;

/* Not 256, or the busy rows of all the bytes would compete for the same few places in the cache. */
enum { BYTE_ROWS = 256 + 5 };

/* The vectors in one of those tables. Bytes are taken four at a time. */
static inline size_t byte_sum_rows(size_t dimensions) {
    return (dimensions + 31) / 32 * 4 * BYTE_ROWS;
}

enum { LOOK_AHEAD = 48 };
enum { MEASURED_ROWS = 80 }; /* whole tiles and whole vectors for every kernel */

/* For each of some points: the squared distances to its two nearest centres, and which is the nearest. */
typedef struct ranking {
    _Alignas(64) float best[MEASURED_ROWS];
    float second[MEASURED_ROWS];
    float margin[MEASURED_ROWS];     /* the second is further by at least this, not squared */
    uint32_t cluster[MEASURED_ROWS]; /* the lowest, where several tie */
} ranking;

/* Stores a row of `stride` squared distances for each of the block's `rows`. That list goes on for LOOK_AHEAD
 * more, which are only prefetched. */
typedef void distance_kernel(const centre_lanes *to, const point_block *block, const uint16_t *rows,
                             size_t count, float *distances);

/* Centres for estimates: moved to `origin`, scaled, and rounded to 16 bits. Coordinates i and i + lanes of
 * each 2 * lanes make a pair. */
typedef struct short_centres {
    size_t width;           /* the dimensions, up to a whole 2 * lanes */
    float *origin;          /* the centres' mean */
    int32_t *is_coordinate; /* all ones, or 0 in the padding */
    int32_t *pairs;         /* width / 2 rows of `stride` */
    float *rows;            /* in their place for FEW_GROUPS: -2 times each centre, not rounded; or NULL */
    size_t count;
    float *lengths;      /* squared, from the origin; infinite in the spare lanes */
    float longest, unit; /* not squared; and what 1 stands for */
} short_centres;

/* The length to which vectors are scaled, so that no coordinate and no dot product overflows. */
enum { SHORT_LENGTH = 32000, ESTIMATED_ROWS = 5 };
/* Up to this many vectors of centres, rounding a point would cost more than it saves. */
enum { FEW_GROUPS = 2 };

/* As a distance_kernel for dense points, but each row's distances are only within its entry of `errors`. It
 * may do up to a whole ESTIMATED_ROWS, and `scratch` has room for the pairs of so many. */
typedef void estimate_kernel(const short_centres *to, size_t stride, const point_block *block,
                             const uint16_t *rows, size_t count, int32_t *scratch, float *distances,
                             float *errors);

typedef struct kernels {
    size_t lanes;
    distance_kernel *distances;
    estimate_kernel *estimates; /* NULL where they would be no faster */
    /* Margins allow for the rows' `errors`, which are aligned, or NULL. */
    void (*nearest)(const float *distances, const float *errors, size_t stride, size_t count, ranking *found);
    /* Takes from each row's margin what its cluster has `used`, and lists the rows that have none left. */
    size_t (*spend_margins)(point_block *block, row_range range, const float *used, uint16_t *rows);
    void (*add_dense)(const float *values, size_t count, double weight, double *sums);
    void (*add_binary)(const uint64_t *words, size_t count, double weight, double *sums);
} kernels;

extern const kernels portable_kernels, avx2_kernels, avx512_kernels;
