#include "stream/kmeans/ruler.h"

#include "base/options.h"
#include "base/parallel.h"

#include <math.h>

enum { ALIGNMENT = 64, LARGEST_TABLES = 4 << 20, BYTES_A_THREAD = 1 << 20 };
/* Estimates pay from about this many coordinates and points. */
enum { FEWEST_ESTIMATED = 24, MOST_ESTIMATED = 8192, ESTIMATED_POINTS_EACH = 4 };

const kernels *pick_kernels(simd_level simd, size_t values) {
#if HAVE_X86_KERNELS
    if (simd == SIMD_AVX512 && values > avx2_kernels.lanes)
        return &avx512_kernels;
    if (simd >= SIMD_AVX2)
        return &avx2_kernels;
#endif
    (void)simd, (void)values;
    return &portable_kernels;
}

static float *aligned_floats(size_t count) {
    return aligned_alloc(ALIGNMENT, (count * sizeof(float) + ALIGNMENT) / ALIGNMENT * ALIGNMENT);
}

bool ruler_suits_bits(size_t clusters, size_t dimensions) {
    return byte_sum_rows(dimensions) * MAX(clusters, 16) * sizeof(float) <= LARGEST_TABLES;
}

static void fill_byte_sums(const centre_lanes *lanes, size_t width) {
    float *table = lanes->byte_sums;
    for (size_t first_lane = 0; first_lane < lanes->stride; first_lane += width)
        for (size_t start = 0; start < byte_sum_rows(lanes->dimensions) / BYTE_ROWS * 8;
             start += 8, table += BYTE_ROWS * width) {
            memset(table, 0, width * sizeof *table);
            for (size_t bit = 0; bit < 8 && start + bit < lanes->dimensions; bit++) {
                const float *added = lanes->coordinates + (start + bit) * lanes->stride + first_lane;
                for (size_t without = 0, step = width << bit; without < step; without += width)
                    for (size_t lane = 0; lane < width; lane++)
                        table[step + without + lane] = table[without + lane] + added[lane];
            }
        }
}

static void fill_listed(const centre_lanes *lanes, size_t width) {
    for (size_t first_lane = 0; first_lane < lanes->stride; first_lane += width) {
        float *table = memset(lanes->listed + first_lane * BYTE_ROWS, 0, LISTED_ONES * width * sizeof *table);
        for (size_t index = 0; index < MIN(lanes->dimensions, LISTED_DIMENSIONS); index++)
            memcpy(table + (LISTED_ONES + index) * width,
                   lanes->coordinates + index * lanes->stride + first_lane, width * sizeof *table);
    }
}

static void round_centres(short_centres *to, const centre_lanes *from, size_t count, size_t lanes) {
    for (size_t index = 0; index < from->dimensions; index++) {
        const float *row = from->coordinates + index * from->stride;
        for (size_t lane = 0; lane < count; lane++)
            to->origin[index] += row[lane] / (float)count;
        for (size_t lane = 0; lane < count; lane++)
            to->lengths[lane] += (row[lane] - to->origin[index]) * (row[lane] - to->origin[index]);
        to->is_coordinate[index] = -1;
    }
    for (size_t lane = 0; lane < from->stride; lane++) {
        to->longest = MAX(to->longest, sqrtf(to->lengths[lane] + 1e-30f));
        to->lengths[lane] += from->spare[lane];
    }
    to->unit = to->longest / SHORT_LENGTH;
    for (size_t index = 0; index < from->dimensions; index++) {
        int32_t *pairs = to->pairs + (index / (2 * lanes) * lanes + index % lanes) * from->stride;
        for (size_t lane = 0; lane < count; lane++) {
            float moved = from->coordinates[index * from->stride + lane] - to->origin[index];
            if (to->rows)
                to->rows[lane / lanes * lanes * to->width + (index / lanes * lanes + lane % lanes) * lanes +
                         index % lanes] = -2 * moved;
            else
                pairs[lane] |=
                    (int32_t)((uint32_t)(uint16_t)lrintf(moved / to->unit) << index / lanes % 2 * 16);
        }
    }
}

static bool shorten_centres(ruler *self, size_t count, const point_queue *points) {
    size_t lanes = self->loops->lanes, stride = self->lanes.stride, dimensions = self->lanes.dimensions;
    free(self->shortened.origin);
    self->shortened = (short_centres){0};
    if (!self->loops->estimates || count < 2 || dimensions < FEWEST_ESTIMATED ||
        dimensions > MOST_ESTIMATED || points->window < ESTIMATED_POINTS_EACH * count ||
        points->blocks[points->block_count - 1]->kind != POINT_DENSE)
        return true;
    size_t width = (dimensions + 2 * lanes - 1) / (2 * lanes) * 2 * lanes,
           size = 2 * width + stride + width * stride;
    float *room = aligned_floats(size);
    if (!room)
        return false;
    memset(room, 0, size * sizeof *room);
    self->shortened = (short_centres){.width = width,
                                      .origin = room,
                                      .is_coordinate = (int32_t *)(void *)(room + width),
                                      .lengths = room + 2 * width,
                                      .pairs = (int32_t *)(void *)(room + 2 * width + stride),
                                      .rows = stride <= FEW_GROUPS * lanes ? room + 2 * width + stride : NULL,
                                      .count = count};
    round_centres(&self->shortened, &self->lanes, count, lanes);
    return true;
}

bool ruler_set(ruler *self, const centres *to, const point_queue *points) {
    self->loops = pick_kernels(self->using.simd, to->count);
    self->has_tables = points->has_bits;
    size_t width = self->loops->lanes, stride = (to->count + width - 1) / width * width;
    size_t table_rows = points->has_bits ? BYTE_ROWS + byte_sum_rows(to->dimensions) : 0;
    size_t needed = stride * (2 + to->dimensions + table_rows);
    float *room = self->lanes.lengths;
    if (needed > self->capacity) {
        free(room);
        self->lanes.lengths = room = aligned_floats(needed);
        self->capacity = room ? needed : 0;
    }
    if (!room)
        return false;
    centre_lanes *lanes = &self->lanes;
    *lanes = (centre_lanes){stride, to->dimensions, room + 2 * stride, room, room + stride, NULL, NULL};
    for (size_t lane = 0; lane < stride; lane++) {
        bool used = lane < to->count;
        lanes->spare[lane] = used ? 0 : INFINITY;
        lanes->lengths[lane] = used ? (float)squared_length(centre_row(to, lane), to->dimensions) : INFINITY;
    }
    /* In tiles, so that both sides of the transposition stay in the cache. */
    for (size_t start = 0; start < to->dimensions; start += 32) {
        size_t end = MIN(start + 32, to->dimensions);
        memset(lanes->coordinates + start * stride, 0, (end - start) * stride * sizeof(float));
        for (size_t lane = 0; lane < to->count; lane++)
            for (size_t index = start; index < end; index++)
                lanes->coordinates[index * stride + lane] = (float)centre_row(to, lane)[index];
    }
    if (points->has_bits) {
        lanes->listed = lanes->coordinates + to->dimensions * stride;
        lanes->byte_sums = lanes->listed + BYTE_ROWS * stride;
        fill_listed(lanes, width);
        fill_byte_sums(lanes, width);
    }
    return shorten_centres(self, to->count, points);
}

typedef struct sweeping {
    const ruler *with;
    const point_queue *points;
    const sweep *job;
} sweeping;

/* By estimates, and exactly for the rows whose two nearest centres those cannot tell apart. So the clusters
 * are those that exact distances give. */
static void label_by_estimates(const ruler *self, const measured *some, int32_t *scratch, float *distances,
                               ranking *found) {
    _Alignas(64) float errors[MEASURED_ROWS] = {0};
    self->loops->estimates(&self->shortened, some->stride, some->block, some->rows, some->count, scratch,
                           distances, errors);
    self->loops->nearest(distances, errors, some->stride, some->count, found);
    uint16_t rows[MEASURED_ROWS + LOOK_AHEAD] = {0}, numbers[MEASURED_ROWS] = {0};
    size_t unsure = 0;
    for (size_t each = 0; each < some->count; each++) {
        rows[unsure] = some->rows[each];
        numbers[unsure] = (uint16_t)each;
        unsure += !(found->margin[each] > 0);
    }
    if (!unsure)
        return;
    ranking exact;
    self->loops->distances(&self->lanes, some->block, rows, unsure, distances);
    self->loops->nearest(distances, NULL, some->stride, unsure, &exact);
    for (size_t each = 0; each < unsure; each++) {
        found->cluster[numbers[each]] = exact.cluster[each];
        found->margin[numbers[each]] = exact.margin[each];
    }
}

static bool sweep_block(void *context, size_t index, unsigned worker, tacit_error **error) {
    (void)worker, (void)error;
    const sweeping *self = context;
    const sweep *job = self->job;
    if (!options_check_cancel(self->with->using.job, NULL))
        return false;
    point_block *block = self->points->blocks[index];
    row_range range = window_rows(self->points, block);
    uint16_t rows[BLOCK_ROWS + LOOK_AHEAD];
    size_t count = job->choose ? job->choose(job->context, block, range, rows) : range.end - range.begin;
    for (size_t each = 0; !job->choose && each < count; each++)
        rows[each] = (uint16_t)(range.begin + each);

    memset(rows + count, 0, LOOK_AHEAD * sizeof *rows);

    size_t stride = self->with->lanes.stride, batch = MEASURED_ROWS;
    bool estimates = job->needs == NEEDS_LABELS && self->with->shortened.origin && block->kind == POINT_DENSE;
    float *distances = aligned_floats(batch * stride + ESTIMATED_ROWS * self->with->shortened.width / 2);
    ranking nearest;
    for (size_t done = 0; distances && done < count; done += batch) {
        measured some = {index,  block,     range.offset, rows + done, MIN(batch, count - done),
                         stride, distances, &nearest};
        if (estimates)
            label_by_estimates(self->with, &some, (int32_t *)(void *)(distances + batch * stride), distances,
                               &nearest);
        else
            self->with->loops->distances(&self->with->lanes, block, some.rows, some.count, distances);
        if (!estimates && job->needs != NEEDS_DISTANCES)
            self->with->loops->nearest(distances, NULL, stride, some.count, &nearest);
        job->visit(job->context, &some);
    }
    bool had_memory = distances;
    free(distances);
    return had_memory;
}

unsigned threads_for(compute using, size_t bytes) {
    return (unsigned)CLAMP(bytes / BYTES_A_THREAD, 1, MAX(using.threads, 1));
}

bool ruler_sweep(const ruler *self, const point_queue *points, const sweep *job) {
    return parallel_for(threads_for(self->using, points->bytes * (1 + self->lanes.stride / 8)),
                        points->block_count, sweep_block, &(sweeping){self, points, job}, NULL);
}

bool ruler_nearest(const ruler *self, const point_queue *points, size_t place, nearest_centre *found) {
    size_t row;
    const point_block *block = points_find(points, place, &row);
    float *distances = aligned_floats(self->lanes.stride);
    if (!distances)
        return false;
    self->loops->distances(&self->lanes, block, (uint16_t[1 + LOOK_AHEAD]){(uint16_t)row}, 1, distances);
    ranking ranked;
    self->loops->nearest(distances, NULL, self->lanes.stride, 1, &ranked);
    *found = (nearest_centre){ranked.best[0], ranked.cluster[0]};
    free(distances);
    return true;
}

bool ruler_fits(const ruler *self, const point_queue *points) {
    return self->capacity && self->lanes.dimensions == points->dimensions &&
           self->has_tables == points->has_bits;
}

void ruler_free(ruler *self) {
    free(self->lanes.lengths);
    free(self->shortened.origin);
    *self = (ruler){.using = self->using};
}
