/* Dense distances from dot products, which take less arithmetic than exact differences. Points and centres
 * are first moved to the centres' mean, so no digits are lost far from the origin. Many centres are held one
 * in each lane, in 16 bits. A few would leave lanes idle, so there the lanes hold coordinates.
 *
 * The file that includes this has defined what template.h needs; multiply_pairs(a, b), in each lane the sum
 * of the products of the two halves; and add_across(sums), in lane i the total of sums[i]. */
#pragma once

#include "stream/kmeans/kernels/template.h"

typedef uint32_t pair_lanes __attribute__((vector_size(sizeof(vector)), may_alias));

INLINE vector centred(const short_centres *to, const float *values, size_t index) {
    typedef float unaligned __attribute__((vector_size(sizeof(vector)), aligned(4), may_alias));
    vector moved = *(const unaligned *)(values + index) - *vectors(to->origin + index);
    return (vector)((pair_lanes)moved & *(const pair_lanes *)(to->is_coordinate + index));
}

/* Its lanes add up to the squared length. */
INLINE vector measure_row(const short_centres *to, const float *values, const float *ahead) {
    vector even = spread(0), odd = spread(0);
    for (size_t index = 0; index < to->width; index += 2 * LANES) {
        for (size_t line = 0; line < 2 * LANES; line += 16)
            __builtin_prefetch(ahead + index + line);
        vector first = centred(to, values, index), second = centred(to, values, index + LANES);
        even = multiply_add(first, first, even);
        odd = multiply_add(second, second, odd);
    }
    __builtin_prefetch(ahead + to->width - 1);
    return even + odd;
}

/* Adding 1.5 * 2^23 rounds a float, and leaves the whole number in its low bits. */
INLINE void shorten_row(const short_centres *to, const float *values, float scale, int32_t *pairs) {
    for (size_t index = 0; index < to->width; index += 2 * LANES) {
        vector low = multiply_add(centred(to, values, index), spread(scale), spread(0x1.8p23f)),
               high = multiply_add(centred(to, values, index + LANES), spread(scale), spread(0x1.8p23f));
        *(pair_lanes *)(pairs + index / 2) = ((pair_lanes)low & 0xFFFF) | (pair_lanes)high << 16;
    }
}

typedef struct short_rows {
    const int32_t *pairs;
    vector squares, factors; /* a lane for each row */
} short_rows;

INLINE void estimate_tile(const short_centres *to, size_t stride, const short_rows *from, size_t lane,
                          float *distances, size_t groups) {
    const size_t half = to->width / 2;
    const int32_t *centres = to->pairs + lane;
    pair_lanes dots[ESTIMATED_ROWS][2] = {{{0}}};
    for (size_t pair = 0; pair < half; pair++, centres += stride) {
#pragma GCC unroll 8
        for (size_t each = 0; each < ESTIMATED_ROWS; each++)
#pragma GCC unroll 2
            for (size_t group = 0; group < groups; group++)
                dots[each][group] +=
                    (pair_lanes)multiply_pairs(((const pair_lanes *)centres)[group],
                                               (uint32_t)from->pairs[each * half + pair] + (pair_lanes){0});
    }
#pragma GCC unroll 8
    for (size_t each = 0; each < ESTIMATED_ROWS; each++)
#pragma GCC unroll 2
        for (size_t group = 0; group < groups; group++)
            ((vector *)(distances + each * stride + lane))[group] = multiply_add(
                __builtin_convertvector((lane_mask)dots[each][group], vector), spread(from->factors[each]),
                vectors(to->lengths + lane)[group] + spread(from->squares[each]));
}

/* The distances from one point to `count` centres, less those centres' own squared lengths. */
INLINE vector estimate_across(const short_centres *to, const float *centres, const float *values,
                              size_t count) {
    vector sums[LANES] = {{0}}, squares = spread(0);
    for (size_t index = 0; index < to->width; index += LANES, centres += LANES * LANES) {
        vector moved = centred(to, values, index);
        squares = multiply_add(moved, moved, squares);
#pragma GCC unroll 16
        for (size_t each = 0; each < count; each++)
            sums[each] = multiply_add(moved, vectors(centres)[each], sums[each]);
    }
#pragma GCC unroll 16
    for (size_t each = 0; each < count; each++)
        sums[each] += squares;
    return add_across(sums);
}

INLINE void estimate_strip(const short_centres *to, size_t stride, const point_block *block,
                           const uint16_t *rows, size_t count, size_t lane, float *distances,
                           size_t centres) {
    const size_t width = block->width;
    for (size_t each = 0; each < count; each++) {
        const float *ahead = block->values + rows[each + DENSE_LOOK_AHEAD] * width;
        for (size_t index = 0; !lane && index < width + 15; index += 16)
            __builtin_prefetch(ahead + index);
        *(vector *)(distances + each * stride + lane) =
            *vectors(to->lengths + lane) +
            estimate_across(to, to->rows + lane * to->width, block->values + rows[each] * width, centres);
    }
}

TARGET static void estimate_few(const short_centres *centres, size_t stride, const point_block *block,
                                const uint16_t *rows, size_t count, float *distances, float *errors) {
    const short_centres to = *centres;
    const point_block points = *block;
    for (size_t lane = 0; lane < stride; lane += LANES) {
        size_t wanted = MIN(to.count - lane, LANES);
#pragma GCC unroll 8
        for (size_t some = LANES / 8; some <= LANES; some += LANES / 8)
            if (wanted <= some && wanted > some - LANES / 8)
                estimate_strip(&to, stride, &points, rows, count, lane, distances, some);
    }
    /* A point is no further from the origin than from the first centre and on to the origin. */
    for (size_t each = 0; each < count; each++)
        errors[each] = 2.4e-7f * ((float)to.width / LANES + 16) *
                       (fabsf(distances[each * stride]) + 2 * to.longest * to.longest);
}

TARGET static void estimate_distances(const short_centres *centres, size_t stride, const point_block *block,
                                      const uint16_t *rows, size_t count, int32_t *scratch, float *distances,
                                      float *errors) {
    if (centres->rows) {
        estimate_few(centres, stride, block, rows, count, distances, errors);
        return;
    }
    const short_centres to = *centres;
    const float *values = block->values;
    const size_t width = block->width;
    /* Rounding moves each of two vectors by half a unit in every coordinate at most; the rest covers floats.
     */
    const float by_rounding = 2.1f * sqrtf((float)width) / SHORT_LENGTH * to.longest,
                by_floats = 1.2e-7f * (float)(width + 16);
    for (size_t done = 0; done < count; done += ESTIMATED_ROWS, distances += ESTIMATED_ROWS * stride) {
        vector parts[LANES] = {{0}};
#pragma GCC unroll 8
        for (size_t each = 0; each < ESTIMATED_ROWS; each++)
            parts[each] = measure_row(&to, values + rows[done + each] * width,
                                      values + rows[done + each + DENSE_LOOK_AHEAD] * width);
        const vector squares = add_across(parts), lengths = root(squares + spread(1e-30f)),
                     scales = spread(SHORT_LENGTH) / lengths,
                     bounds = by_rounding * lengths + by_floats * (squares + to.longest * to.longest);
        const short_rows from = {scratch, squares, -2.0f / SHORT_LENGTH * lengths * to.unit};
        for (size_t each = 0; each < ESTIMATED_ROWS; each++) {
            shorten_row(&to, values + rows[done + each] * width, scales[each], scratch + each * to.width / 2);
            errors[done + each] = bounds[each];
        }
        size_t lane = 0;
        for (; lane + 2 * LANES <= stride; lane += 2 * LANES)
            estimate_tile(&to, stride, &from, lane, distances, 2);
        if (lane < stride)
            estimate_tile(&to, stride, &from, lane, distances, 1);
    }
}
