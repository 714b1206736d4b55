/* The kernels, written once for any vector width. The file that includes this first defines LANES, TARGET,
 * ACCUMULATORS (how many sums its registers hold), the type `vector`, and these:
 *
 *     spread(x)   multiply_add(a, b, c)   lower(a, b)   higher(a, b)
 *     root(v)     evens(a, b) and odds(a, b), those lanes of a and then of b
 *     signs(v), a bit for each lane
 */
#pragma once

#include "stream/kmeans/kernels/kernels.h"

#include <math.h>

#define INLINE TARGET static inline __attribute__((always_inline))

enum { MOST_GROUPS = 4, MOST_POINTS = 8, DENSE_LOOK_AHEAD = 16 };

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
        __builtin_prefetch(block->values + rows[each + DENSE_LOOK_AHEAD] * width);
        for (size_t group = 0; group < groups; group++)
            sums[each][group] = vectors(to->spare + lane)[group];
    }
    /* Later rows are fetched a cache line at a time, so that waiting overlaps the arithmetic. */
    for (size_t line = 0; line < width; line += 16) {
        for (size_t each = 0; !lane && each < points; each++)
            __builtin_prefetch(block->values + rows[each + DENSE_LOOK_AHEAD] * width +
                               MIN(line + 15, width - 1));
        for (size_t index = line, end = MIN(line + 16, width); index < end; index++, coordinates += stride)
#pragma GCC unroll 8
            for (size_t each = 0; each < points; each++)
#pragma GCC unroll 4
                for (size_t group = 0; group < groups; group++) {
                    vector gap = vectors(coordinates)[group] - spread(from[each][index]);
                    sums[each][group] = multiply_add(gap, gap, sums[each][group]);
                }
    }
    for (size_t each = 0; each < points; each++)
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + each * stride + lane))[group] = sums[each][group];
}

INLINE void dense_strip(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                        size_t lane, float *distances, size_t groups) {
    const size_t points = MIN(MOST_POINTS, ACCUMULATORS / groups);
    size_t done = 0;
    for (; done + points <= count; done += points)
        dense_tile(to, block, rows + done, lane, distances + done * to->stride, points, groups);
    for (; done < count; done++)
        dense_tile(to, block, rows + done, lane, distances + done * to->stride, 1, groups);
}

/* These two store a binary point's dot products and return its count of ones. No branch depends on a bit. */
INLINE int dots_by_list(const vector *tables, uint64_t list, vector *dots, size_t groups) {
    for (size_t group = 0; group < groups; group++) {
        const vector *table = tables + group * BYTE_ROWS;
        vector pairs[LISTED_ONES / 2];
        for (int pair = 0; pair < LISTED_ONES / 2; pair++)
            pairs[pair] = table[listed_one(list, 2 * pair)] + table[listed_one(list, 2 * pair + 1)];
        dots[group] = (pairs[0] + pairs[1]) + (pairs[2] + pairs[3]);
    }
    /* The bytes of LISTED_ONES or more carry into their sixth bit. */
    const uint64_t each_byte = 0x0101010101010101;
    return __builtin_popcountll(((list >> 3 & 31 * each_byte) + 31 * each_byte) & 32 * each_byte);
}

INLINE int dots_by_bytes(const vector *tables, const uint64_t *words, size_t halves, vector *dots,
                         size_t groups) {
    int ones = 0;
#pragma GCC unroll 4
    for (size_t half = 0; half < halves; half++) {
        uint32_t bits = (uint32_t)(words[half / 2] >> half % 2 * 32);
        ones += __builtin_popcount(bits);
        for (size_t group = 0; group < groups; group++) {
            const vector *table = tables + (group * halves + half) * 4 * BYTE_ROWS;
            dots[group] += (table[bits & 255] + (table + BYTE_ROWS)[bits >> 8 & 255]) +
                           ((table + 2 * BYTE_ROWS)[bits >> 16 & 255] + (table + 3 * BYTE_ROWS)[bits >> 24]);
        }
    }
    return ones;
}

INLINE void binary_rows(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                        size_t lane, float *distances, size_t groups, size_t halves) {
    const size_t stride = to->stride;
    const vector *listed = vectors(to->listed) + lane / LANES * BYTE_ROWS,
                 *byte_sums = vectors(to->byte_sums) + lane / LANES * halves * 4 * BYTE_ROWS;
    for (size_t each = 0; each < count; each++, distances += stride) {
        if (!lane)
            block_prefetch(block, rows[each + LOOK_AHEAD]);
        const size_t row = rows[each];
        vector dots[MOST_GROUPS] = {{0}};
        int ones =
            block->lists[row] != NOT_LISTED
                ? dots_by_list(listed, block->lists[row], dots, groups)
                : dots_by_bytes(byte_sums, block->bits + row * ((halves + 1) / 2), halves, dots, groups);
        vector scale = spread(block->values[row]), length = spread((float)ones) * scale * scale;
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + lane))[group] =
                multiply_add(dots[group], scale * spread(-2), vectors(to->lengths + lane)[group] + length);
    }
}

/* Up to 128 coordinates, a constant count of half words puts the tables at fixed offsets. */
INLINE void binary_strip(const centre_lanes *to, const point_block *block, const uint16_t *rows, size_t count,
                         size_t lane, float *distances, size_t groups) {
    size_t halves = byte_sum_rows(to->dimensions) / BYTE_ROWS / 4;
#pragma GCC unroll 4
    for (size_t few = 1; few <= 4; few++)
        if (halves == few)
            binary_rows(to, block, rows, count, lane, distances, groups, few);
    if (halves > 4)
        binary_rows(to, block, rows, count, lane, distances, groups, halves);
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
    /* A dense tile holds several points' sums, which would leave too few registers. */
    const bool takes_most = points.kind != POINT_DENSE || ACCUMULATORS > 12;
    for (; takes_most && lane + MOST_GROUPS * LANES <= to->stride; lane += MOST_GROUPS * LANES)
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

/* In each lane: the two least distances so far, and the centre of the least. */
typedef struct contest {
    vector best, second, cluster;
} contest;

INLINE contest enter(const float *distances, size_t stride, vector numbers) {
    contest lanes = {*vectors(distances), spread(INFINITY), numbers};
    for (size_t lane = LANES; lane < stride; lane += LANES) {
        vector next = *vectors(distances + lane);
        numbers += spread(LANES);
        lanes = (contest){lower(lanes.best, next), lower(lanes.second, higher(lanes.best, next)),
                          choose(next < lanes.best, numbers, lanes.cluster)};
    }
    return lanes;
}

/* Neighbouring lanes meet. The left contest's winners fill the first half, and the right one's the second. */
INLINE contest play_round(contest left, contest right) {
    vector even = evens(left.best, right.best), odd = odds(left.best, right.best);
    vector second = lower(evens(left.second, right.second), odds(left.second, right.second));
    return (contest){lower(even, odd), lower(second, higher(even, odd)),
                     lower(choose(even <= odd, evens(left.cluster, right.cluster), spread(INFINITY)),
                           choose(odd <= even, odds(left.cluster, right.cluster), spread(INFINITY)))};
}

/* LANES points at a time play a knockout, which ends with one point in each lane. */
TARGET static void find_nearest(const float *distances, const float *errors, size_t stride, size_t count,
                                ranking *found) {
    /* Covers the rounding of single-precision distances. */
    const float caution = 1e-5f;
    vector numbers;
    for (int lane = 0; lane < LANES; lane++)
        numbers[lane] = (float)lane;
    for (size_t start = 0; start < count; start += LANES) {
        contest rounds[LANES / 2];
#pragma GCC unroll 8
        for (size_t pair = 0; pair < LANES / 2; pair++)
            rounds[pair] =
                play_round(enter(distances + MIN(start + 2 * pair, count - 1) * stride, stride, numbers),
                           enter(distances + MIN(start + 2 * pair + 1, count - 1) * stride, stride, numbers));
#pragma GCC unroll 4
        for (size_t left = LANES / 4; left; left /= 2)
#pragma GCC unroll 4
            for (size_t pair = 0; pair < left; pair++)
                rounds[pair] = play_round(rounds[2 * pair], rounds[2 * pair + 1]);
        vector best = higher(rounds[0].best, spread(0)), second = higher(rounds[0].second, spread(0));
        *(vector *)(found->best + start) = best;
        *(vector *)(found->second + start) = second;
        vector error = errors ? *vectors(errors + start) : spread(0);
        *(vector *)(found->margin + start) = root(higher(second - error, spread(0))) * spread(1 - caution) -
                                             root(best + error) * spread(1 + caution);
        lane_mask clusters = __builtin_convertvector(rounds[0].cluster, lane_mask);
        memcpy(found->cluster + start, &clusters, sizeof clusters);
    }
}

TARGET static size_t spend_margins(point_block *block, row_range range, const float *used, uint16_t *rows) {
    typedef uint16_t four_rows __attribute__((vector_size(8), aligned(2), may_alias));
    typedef float unaligned __attribute__((vector_size(sizeof(vector)), aligned(4), may_alias));
    static const four_rows set_bits[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                           {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                           {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const uint16_t *labels = block->labels;
    float *margins = block->margins;
    size_t count = 0, row = range.begin;
    for (four_rows first = (uint16_t)row + (four_rows){0}; row + LANES <= range.end; row += LANES) {
        __builtin_prefetch(margins + MIN(row + 256, range.end), 1);
        __builtin_prefetch(labels + MIN(row + 256, range.end), 1);
        vector spent;
        for (int lane = 0; lane < LANES; lane++)
            spent[lane] = used[labels[row + lane]];
        vector left = *(unaligned *)(margins + row) -= spent;
        unsigned unsure = signs((vector) ~(left > spread(0)));
        for (int lane = 0; lane < LANES; lane += 4, unsure >>= 4, first += 4) {
            *(four_rows *)(rows + count) = first + set_bits[unsure & 15];
            count += (size_t)__builtin_popcount(unsure & 15);
        }
    }
    for (; row < range.end; row++) {
        rows[count] = (uint16_t)row;
        count += !((margins[row] -= used[labels[row]]) > 0);
    }
    return count;
}

TARGET static void add_dense(const float *values, size_t count, double weight, double *sums) {
    for (size_t index = 0; index < count; index++)
        sums[index] += weight * values[index];
}

/* Adds to every sum, zero where the bit is clear, which beats a mispredicted loop over the set ones. */
TARGET static void add_binary(const uint64_t *words, size_t count, double weight, double *sums) {
    enum { HALF = LANES / 2 };
    typedef double doubles __attribute__((vector_size(sizeof(vector)), aligned(8), may_alias));
    typedef uint64_t wide_mask __attribute__((vector_size(sizeof(vector))));
    const wide_mask weights = (wide_mask)(weight + (doubles){0});
    wide_mask first_bits;
    for (int lane = 0; lane < HALF; lane++)
        first_bits[lane] = 1u << lane;
    size_t index = 0;
    while (index + HALF <= count) {
        wide_mask bits = words[index / 64] + (wide_mask){0};
        for (size_t end = MIN(index + 64, count); index + HALF <= end; index += HALF, bits >>= HALF)
            *(doubles *)(sums + index) += (doubles)(weights & (wide_mask)((bits & first_bits) != 0));
    }
    for (; index < count; index++)
        sums[index] += weight * (int)(words[index / 64] >> index % 64 & 1);
}
