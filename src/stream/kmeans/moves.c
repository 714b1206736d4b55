/* Each thread has its own clusters and takes their points in order, so sums don't depend on the threads. */
#include "stream/kmeans/moves.h"

#include "base/parallel.h"

enum { CACHE_LINE = 64, LARGEST_COPY = 256 << 10 };

typedef struct moving {
    partial *total;
    const point_queue *points;
    const kernels *loops;
    size_t shares;
} moving;

/* One thread's clusters. */
typedef struct share {
    size_t first, count;
    size_t dimensions, stride;
    double *sums;
    uint64_t *sizes;
    bool has_gaps; /* of LISTED_ONES before each row of sums, for a list's bytes that are left over */
} share;

typedef struct change {
    uint16_t row, cluster;
    int32_t sign;
} change;

static size_t list_changes(share mine, const point_block *block, change *changes) {
    size_t count = 0;
    for (const point_move *move = block->moves; move < block->moves + block->move_count; move++) {
        size_t from = move->from - mine.first, to = block->labels[move->row] - mine.first;
        changes[count] = (change){move->row, (uint16_t)from, -1};
        count += from < mine.count;
        changes[count] = (change){move->row, (uint16_t)to, 1};
        count += to < mine.count;
    }
    return count;
}

static void add_listed(uint64_t list, double weight, double *gap) {
    for (int number = 0; number < LISTED_ONES; number++)
        gap[listed_one(list, number)] += weight;
}

static void apply_block(share mine, const point_block *block, const kernels *loops) {
    change changes[2 * BLOCK_ROWS + 1];
    size_t count = list_changes(mine, block, changes), fetched = 0;
    size_t look_ahead = block->kind == POINT_DENSE ? 8 : 32;
    for (size_t index = 0; index < count; index++) {
        change each = changes[index];
        point moved = block_point(block, each.row);
        double *sums = mine.sums + each.cluster * mine.stride;
        for (; fetched < MIN(count, index + look_ahead); fetched++)
            block_prefetch(block, changes[fetched].row);
        if (moved.kind == POINT_DENSE)
            loops->add_dense(moved.values, moved.count, each.sign, sums);
        else if (moved.kind == POINT_BINARY && mine.has_gaps && block->lists[each.row] != NOT_LISTED)
            add_listed(block->lists[each.row], each.sign * (double)moved.scale, sums - LISTED_ONES);
        else if (moved.kind == POINT_BINARY)
            loops->add_binary(moved.bits, MIN(mine.stride - LISTED_ONES * mine.has_gaps, 64 * moved.count),
                              each.sign * (double)moved.scale, sums);
        else
            point_add_to(moved, each.sign, sums);
        mine.sizes[each.cluster] += (uint64_t)each.sign;
    }
}

static void copy_share(share to, share from) {
    for (size_t cluster = 0; to.sums != from.sums && cluster < to.count; cluster++)
        memcpy(to.sums + cluster * to.stride, from.sums + cluster * from.stride,
               to.dimensions * sizeof(double));
    memcpy(to.sizes, from.sizes, to.count * sizeof *to.sizes);
}

static bool apply_share(void *context, size_t number, unsigned worker, tacit_error **error) {
    (void)worker, (void)error;
    const moving *job = context;
    const centres *sums = &job->total->sums;
    size_t first = number * sums->count / job->shares,
           count = (number + 1) * sums->count / job->shares - first;
    share shared = {
        first, count, sums->dimensions, sums->dimensions, centre_row(sums, first), job->total->sizes + first,
        false};

    /* Small sums are added in a copy, whose rows are aligned and share no cache line with another thread. */
    size_t row_bytes =
        ((LISTED_ONES + sums->dimensions) * sizeof(double) + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    double *copy = count * row_bytes <= LARGEST_COPY ? aligned_alloc(CACHE_LINE, count * row_bytes) : NULL;
    share mine = shared;
    mine.sizes = g_new(uint64_t, count);
    if (copy) {
        mine.sums = (double *)memset(copy, 0, count * row_bytes) + LISTED_ONES;
        mine.has_gaps = true;
        mine.stride = row_bytes / sizeof(double);
    }
    copy_share(mine, shared);
    for (size_t index = 0; index < job->points->block_count; index++)
        apply_block(mine, job->points->blocks[index], job->loops);
    copy_share(shared, mine);
    free(copy);
    g_free(mine.sizes);
    return true;
}

size_t apply_moves(partial *total, const point_queue *points, compute using) {
    size_t moved = 0;
    for (size_t index = 0; index < points->block_count; index++)
        moved += points->blocks[index]->move_count;
    unsigned threads = threads_for(using, 4 * moved * (points->bytes / MAX(points->count, 1)));
    moving job = {total, points, pick_kernels(using.simd, total->sums.dimensions),
                  MIN(threads, total->sums.count)};
    parallel_for(threads, job.shares, apply_share, &job, NULL);
    return moved;
}
