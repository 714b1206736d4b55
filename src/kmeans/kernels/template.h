/* The kernels, written once for any vector width. The file that includes this first defines LANES, TARGET,
 * ACCUMULATORS (how many sums its registers hold), the type `vector`, and these:
 *
 *     spread(x)   multiply_add(a, b, c)   lower(a, b)   higher(a, b)
 *     lowest(v), the least of its lanes in every lane
 */
#pragma once

#include "kmeans/kernels/kernels.h"

#include <math.h>

#define INLINE TARGET static inline __attribute__((always_inline))

enum { MOST_GROUPS = ACCUMULATORS > 12 ? 4 : 2, MOST_POINTS = 8 };

INLINE const vector *vectors(const float *floats) {
    return (const vector *)floats;
}

/* Differences rather than dot products, which lose their digits far from the origin. `points` and `groups`
 * are constants, so the sums stay in registers. */
INLINE void dense_tile(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t lane,
                       float *distances, size_t points, size_t groups) {
    const size_t stride = to->stride, width = block->width;
    const float *from[MOST_POINTS], *coordinates = to->coordinates + lane;
    vector sums[MOST_POINTS][MOST_GROUPS];
    for (size_t each = 0; each < points; each++) {
        from[each] = block->values + rows[each] * width;
        for (size_t group = 0; group < groups; group++)
            sums[each][group] = vectors(to->spare + lane)[group];
    }
    for (size_t index = 0; index < width; index++, coordinates += stride)
#pragma GCC unroll 8
        for (size_t each = 0; each < points; each++)
#pragma GCC unroll 4
            for (size_t group = 0; group < groups; group++) {
                vector gap = vectors(coordinates)[group] - spread(from[each][index]);
                sums[each][group] = multiply_add(gap, gap, sums[each][group]);
            }
    for (size_t each = 0; each < points; each++)
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + each * stride + lane))[group] = sums[each][group];
}

INLINE void dense_strip(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                        size_t lane, float *distances, size_t groups) {
    const size_t points = MIN(MOST_POINTS, ACCUMULATORS / groups);
    size_t done = 0;
    for (; done + points <= count; done += points) {
        for (size_t ahead = done + points; !lane && ahead < MIN(count, done + 2 * points); ahead++)
            for (size_t index = 0; index < MIN(block->width, 256); index += 16)
                __builtin_prefetch(block->values + rows[ahead] * block->width + index);
        dense_tile(to, block, rows + done, lane, distances + done * to->stride, points, groups);
    }
    for (; done < count; done++)
        dense_tile(to, block, rows + done, lane, distances + done * to->stride, 1, groups);
}

/* A byte at a time through a table, so that no branch depends on the bits. */
INLINE void binary_strip(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                         size_t lane, float *distances, size_t groups) {
    const size_t stride = to->stride, bytes = (to->dimensions + 7) / 8;
    for (size_t each = 0; each < count; each++, distances += stride) {
        const uint64_t *words = block->bits + rows[each] * block->width;
        const float *table = to->byte_sums + lane;
        vector dots[MOST_GROUPS] = {{0}};
        int ones = 0;
        for (size_t start = 0; start < bytes; start += 8) {
            uint64_t bits = words[start / 8];
            ones += __builtin_popcountll(bits);
#pragma GCC unroll 8
            for (size_t byte = 0; byte < 8; byte++, bits >>= 8, table += 256 * stride) {
                if (start + byte == bytes)
                    break;
                for (size_t group = 0; group < groups; group++)
                    dots[group] += vectors(table + (bits & 255) * stride)[group];
            }
        }
        float scale = block->values[rows[each]];
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + lane))[group] =
                multiply_add(dots[group], spread(-2 * scale),
                             vectors(to->lengths + lane)[group] + spread((float)ones * scale * scale));
    }
}

INLINE void sparse_strip(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                         size_t lane, float *distances, size_t groups) {
    const size_t stride = to->stride;
    for (size_t each = 0; each < count; each++, distances += stride) {
        vector dots[MOST_GROUPS] = {{0}};
        float length = 0;
        for (size_t entry = block->starts[rows[each]]; entry < block->starts[rows[each] + 1]; entry++) {
            const vector *coordinates = vectors(to->coordinates + block->indices[entry] * stride + lane);
            float value = block->values[entry];
            length += value * value;
            for (size_t group = 0; group < groups; group++)
                dots[group] = multiply_add(spread(value), coordinates[group], dots[group]);
        }
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + lane))[group] =
                multiply_add(dots[group], spread(-2), vectors(to->lengths + lane)[group] + spread(length));
    }
}

INLINE void strip(point_kind kind, const centre_lanes *to, const point_block *block, const uint16_t *rows,
                  size_t count, size_t lane, float *distances, size_t groups) {
    if (kind == POINT_DENSE)
        dense_strip(to, block, rows, count, lane, distances, groups);
    else if (kind == POINT_BINARY)
        binary_strip(to, block, rows, count, lane, distances, groups);
    else
        sparse_strip(to, block, rows, count, lane, distances, groups);
}

TARGET static void find_distances(const centre_lanes *to, const point_block *block, const uint16_t *rows,
                                  size_t count, float *distances) {
    /* Copies, which the stores below can't be taken to change. */
    const centre_lanes centres = *to;
    const point_block points = *block;
    size_t lane = 0;
    for (; lane + MOST_GROUPS * LANES <= to->stride; lane += MOST_GROUPS * LANES)
        strip(points.kind, &centres, &points, rows, count, lane, distances, MOST_GROUPS);
    for (; lane + 2 * LANES <= to->stride; lane += 2 * LANES)
        strip(points.kind, &centres, &points, rows, count, lane, distances, 2);
    if (lane < to->stride)
        strip(points.kind, &centres, &points, rows, count, lane, distances, 1);
}

typedef int32_t lane_mask __attribute__((vector_size(sizeof(vector))));

INLINE vector choose(lane_mask first, vector left, vector right) {
    return (vector)(((lane_mask)left & first) | ((lane_mask)right & ~first));
}

TARGET static void find_nearest(const float *distances, size_t stride, size_t count, two_nearest *found) {
    vector first_numbers;
    for (int lane = 0; lane < LANES; lane++)
        first_numbers[lane] = (float)lane;
    for (size_t each = 0; each < count; each++, distances += stride) {
        vector best = *vectors(distances), second = spread(INFINITY), clusters = first_numbers;
        vector numbers = first_numbers;
        for (size_t lane = LANES; lane < stride; lane += LANES) {
            vector next = *vectors(distances + lane);
            numbers += spread(LANES);
            second = lower(second, higher(best, next));
            clusters = choose(next < best, numbers, clusters);
            best = lower(best, next);
        }
        vector least = lowest(best), cluster = lowest(choose(best == least, clusters, spread(INFINITY)));
        found[each] = (two_nearest){least[0], lowest(choose(clusters == cluster, second, best))[0],
                                    (uint32_t)cluster[0]};
    }
}

TARGET static void add_dense(const float *values, size_t count, double weight, double *sums) {
    for (size_t index = 0; index < count; index++)
        sums[index] += weight * values[index];
}
