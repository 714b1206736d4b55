/* The inner loops of K-means. A vector's lanes hold centres, so one point meets many centres at once. */
#pragma once

#include "base/cpu.h"
#include "kmeans/points.h"

/* Centres as the kernels want them: rows of `stride` floats, one lane a centre, aligned to 64 bytes. */
typedef struct centre_lanes {
    size_t stride, dimensions;
    float *coordinates; /* a row for each dimension */
    float *lengths;     /* squared; infinite in the spare lanes */
    float *spare;       /* 0, or infinite in the spare lanes */
    float *
        byte_sums; /* for each byte of a binary point and each of its 256 values, the sum of its bits' rows */
} centre_lanes;

typedef struct two_nearest {
    float best, second;
    uint32_t cluster; /* the lowest, where several tie */
} two_nearest;

/* Stores a row of `stride` squared distances for each of the block's `rows`. */
typedef void distance_kernel(const centre_lanes *to, const point_block *block, const uint16_t *rows,
                             size_t count, float *distances);

typedef struct kernels {
    size_t lanes;
    distance_kernel *distances;
    void (*nearest)(const float *distances, size_t stride, size_t count, two_nearest *found);
    void (*add_dense)(const float *values, size_t count, double weight, double *sums);
} kernels;

extern const kernels portable_kernels, avx2_kernels, avx512_kernels;
