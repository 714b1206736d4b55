#include "kmeans/ruler.h"

#include "base/parallel.h"

#include <math.h>

enum { ALIGNMENT = 64, LARGEST_TABLES = 4 << 20, CACHED_DISTANCES = 4096, BYTES_A_THREAD = 1 << 20 };

static const kernels *pick_kernels(simd_level simd, size_t clusters) {
#if HAVE_X86_KERNELS
    /* Lanes beyond the last centre are wasted. */
    if (simd == SIMD_AVX512 && clusters > avx2_kernels.lanes)
        return &avx512_kernels;
    if (simd >= SIMD_AVX2)
        return &avx2_kernels;
#endif
    (void)simd, (void)clusters;
    return &portable_kernels;
}

static float *aligned_floats(size_t count) {
    return aligned_alloc(ALIGNMENT, (count * sizeof(float) + ALIGNMENT) / ALIGNMENT * ALIGNMENT);
}

static size_t table_rows(size_t dimensions) {
    return (dimensions + 7) / 8 * 256;
}

bool ruler_suits_bits(size_t clusters, size_t dimensions) {
    return table_rows(dimensions) * MAX(clusters, 16) * sizeof(float) <= LARGEST_TABLES;
}

static void fill_byte_sums(const centre_lanes *lanes) {
    const size_t stride = lanes->stride;
    for (size_t start = 0; start < lanes->dimensions; start += 8) {
        float *table = memset(lanes->byte_sums + start / 8 * 256 * stride, 0, stride * sizeof(float));
        for (size_t bit = 0; bit < MIN(8, lanes->dimensions - start); bit++) {
            const float *added = lanes->coordinates + (start + bit) * stride;
            for (size_t without = 0; without < (size_t)1 << bit; without++)
                for (size_t lane = 0; lane < stride; lane++)
                    table[(without + ((size_t)1 << bit)) * stride + lane] =
                        table[without * stride + lane] + added[lane];
        }
    }
}

bool ruler_set(ruler *self, const centres *to, const point_queue *points) {
    self->loops = pick_kernels(self->using.simd, to->count);
    self->has_tables = points->has_bits;
    size_t width = self->loops->lanes, stride = (to->count + width - 1) / width * width;
    size_t needed = stride * (2 + to->dimensions + (points->has_bits ? table_rows(to->dimensions) : 0));
    float *room = self->lanes.lengths;
    if (needed > self->capacity) {
        free(room);
        self->lanes.lengths = room = aligned_floats(needed);
        self->capacity = room ? needed : 0;
    }
    if (!room)
        return false;
    centre_lanes *lanes = &self->lanes;
    *lanes = (centre_lanes){stride, to->dimensions, room + 2 * stride,
                            room,   room + stride,  room + (2 + to->dimensions) * stride};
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
    if (points->has_bits)
        fill_byte_sums(lanes);
    return true;
}

typedef struct sweeping {
    const ruler *with;
    const point_queue *points;
    const sweep *job;
} sweeping;

static bool sweep_block(void *context, size_t index, unsigned worker, tacit_error **error) {
    (void)worker, (void)error;
    const sweeping *self = context;
    const sweep *job = self->job;
    point_block *block = self->points->blocks[index];
    row_range range = window_rows(self->points, block);
    uint16_t rows[BLOCK_ROWS];
    size_t count = job->choose ? job->choose(job->context, block, range, rows) : range.end - range.begin;
    for (size_t each = 0; !job->choose && each < count; each++)
        rows[each] = (uint16_t)(range.begin + each);

    /* 40 rows make whole tiles for every kernel. */
    size_t stride = self->with->lanes.stride, batch = CLAMP(CACHED_DISTANCES / stride / 40 * 40, 40, 120);
    float *distances = aligned_floats(batch * stride);
    two_nearest nearest[MEASURED_ROWS];
    for (size_t done = 0; distances && done < count; done += batch) {
        measured some = {index,  block,     range.offset, rows + done, MIN(batch, count - done),
                         stride, distances, nearest};
        self->with->loops->distances(&self->with->lanes, block, some.rows, some.count, distances);
        if (job->ranks)
            self->with->loops->nearest(distances, stride, some.count, nearest);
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

bool ruler_nearest(const ruler *self, const point_queue *points, size_t place, two_nearest *found) {
    size_t row;
    const point_block *block = points_find(points, place, &row);
    float *distances = aligned_floats(self->lanes.stride);
    if (!distances)
        return false;
    self->loops->distances(&self->lanes, block, &(uint16_t){(uint16_t)row}, 1, distances);
    self->loops->nearest(distances, self->lanes.stride, 1, found);
    free(distances);
    return true;
}

bool ruler_fits(const ruler *self, const point_queue *points) {
    return self->capacity && self->lanes.dimensions == points->dimensions &&
           self->has_tables == points->has_bits;
}

void ruler_free(ruler *self) {
    free(self->lanes.lengths);
    *self = (ruler){.using = self->using};
}
