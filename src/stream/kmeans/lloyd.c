/* After the first labelling, only the points that change cluster touch the sums. A point also keeps a
 * margin, by which its second nearest centre is further than its nearest. It is not measured again until the
 * centres have moved enough to use that up (Hamerly's bounds, held as one number). */
#include "stream/kmeans/lloyd.h"

#include "base/parallel.h"

#include "stream/kmeans/moves.h"

#include <math.h>

enum { SURVEY_STRIPES = 32 };

typedef struct spending {
    const kernels *loops;
    const float *used; /* of each cluster's margins, by the last step */
} spending;

static size_t choose_afresh(void *context, point_block *block, row_range range, uint16_t *rows) {
    (void)context;
    size_t count = 0;
    block->move_count = 0;
    for (size_t row = range.begin; row < range.end; row++) {
        block->labels[row] = NO_LABEL;
        rows[count++] = (uint16_t)row;
    }
    return count;
}

static size_t choose_unsure(void *context, point_block *block, row_range range, uint16_t *rows) {
    const spending *spent = context;
    block->move_count = 0;
    return spent->loops->spend_margins(block, range, spent->used, rows);
}

static void relabel(void *context, const measured *some) {
    (void)context;
    point_block *block = some->block;
    size_t moves = block->move_count;
    for (size_t each = 0; each < some->count; each++) {
        uint16_t row = some->rows[each], from = block->labels[row],
                 to = (uint16_t)some->nearest->cluster[each];
        block->moves[moves] = (point_move){row, from};
        moves += from != to;
        block->labels[row] = to;
        block->margins[row] = some->nearest->margin[each];
    }
    block->move_count = moves;
}

/* Without `used_margins`, every point starts afresh. */
static bool label_points(lloyd *self, const float *used_margins) {
    const point_queue *points = self->points;
    spending spent = {pick_kernels(self->distances.using.simd, BLOCK_ROWS), used_margins};
    sweep labelling = {used_margins ? choose_unsure : choose_afresh, relabel, &spent, NEEDS_LABELS};
    if (!ruler_set(&self->distances, &self->means, points) ||
        !ruler_sweep(&self->distances, points, &labelling))
        return false;
    self->moved = apply_moves(&self->total, points, self->distances.using);
    return true;
}

bool lloyd_assign(lloyd *self) {
    return centres_remap(&self->means, NULL, self->points->dimensions) &&
           partial_reset(&self->total, self->means.count, self->means.dimensions) && label_points(self, NULL);
}

typedef struct surveying {
    const lloyd *state;
    size_t stripes;
    double *lengths;
    cluster_survey *found; /* for each stripe, then each cluster */
} surveying;

static bool survey_stripe(void *context, size_t stripe, unsigned worker, tacit_error **error) {
    (void)worker, (void)error;
    const surveying *job = context;
    const centres *means = &job->state->means;
    const point_queue *points = job->state->points;
    g_autofree cluster_survey *found = g_new0(cluster_survey, means->count);
    for (size_t index = stripe * points->block_count / job->stripes;
         index < (stripe + 1) * points->block_count / job->stripes; index++) {
        const point_block *block = points->blocks[index];
        row_range range = window_rows(points, block);
        for (size_t row = range.begin; row < range.end; row++) {
            size_t cluster = block->labels[row];
            double distance =
                squared_distance(block_point(block, row), centre_row(means, cluster), job->lengths[cluster]);
            found[cluster].cost += distance;
            if (distance > found[cluster].farthest) {
                found[cluster].farthest = distance;
                found[cluster].farthest_place = (size_t)(range.offset + (ptrdiff_t)row);
            }
        }
    }
    memcpy(job->found + stripe * means->count, found, means->count * sizeof *found);
    return true;
}

bool lloyd_survey(const lloyd *self, double *cost, cluster_survey *clusters) {
    size_t count = self->means.count, stripes = CLAMP(self->points->block_count, 1, SURVEY_STRIPES);
    g_autofree double *lengths = g_new(double, count);
    g_autofree cluster_survey *found = g_try_new(cluster_survey, stripes * count);
    for (size_t cluster = 0; cluster < count; cluster++)
        lengths[cluster] = squared_length(centre_row(&self->means, cluster), self->means.dimensions);
    if (!found || !parallel_for(threads_for(self->distances.using, 2 * self->points->bytes), stripes,
                                survey_stripe, &(surveying){self, stripes, lengths, found}, NULL))
        return false;
    *cost = 0;
    for (size_t cluster = 0; cluster < count; cluster++) {
        cluster_survey all = {0};
        for (const cluster_survey *part = found + cluster; part < found + stripes * count; part += count)
            all = part->farthest > all.farthest
                      ? (cluster_survey){all.cost + part->cost, part->farthest, part->farthest_place}
                      : (cluster_survey){all.cost + part->cost, all.farthest, all.farthest_place};
        /* Less than this is the rounding of identical points. */
        if (all.farthest <= 1e-13 * lengths[cluster])
            all.farthest = 0;
        *cost += all.cost;
        if (clusters)
            clusters[cluster] = all;
    }
    return true;
}

bool take_donor(const partial *total, cluster_survey *clusters, size_t *donor) {
    double farthest = 0;
    for (size_t cluster = 0; cluster < total->sums.count; cluster++)
        if (total->sizes[cluster] > 1 && clusters[cluster].farthest > farthest)
            farthest = clusters[ *donor = cluster].farthest;
    if (farthest > 0)
        clusters[*donor].farthest = 0;
    return farthest > 0;
}

/* Each empty cluster takes the farthest point of a different one. Any that are left wait for the next step.
 */
static bool repair(lloyd *self) {
    size_t count = self->means.count;
    g_autofree cluster_survey *donors = NULL;
    self->repaired = false;
    for (size_t empty = 0; empty < count; empty++) {
        if (self->total.sizes[empty])
            continue;
        double cost;
        if (!donors && !lloyd_survey(self, &cost, donors = g_new0(cluster_survey, count)))
            return false;
        size_t donor = 0;
        if (!take_donor(&self->total, donors, &donor))
            break;
        centres_set(&self->means, empty, points_at(self->points, donors[donor].farthest_place));
        self->repaired = true;
    }
    return true;
}

bool lloyd_step(lloyd *self) {
    size_t count = self->means.count, fastest = 0;
    g_autofree double *shifts = g_new(double, count);
    if (!repair(self))
        return false;
    self->shift = centres_update(&self->means, &self->total, shifts);
    if (self->repaired)
        return lloyd_assign(self);
    double runner_up = 0;
    for (size_t cluster = 1; cluster < count; cluster++) {
        runner_up = MAX(runner_up, MIN(shifts[cluster], shifts[fastest]));
        fastest = shifts[cluster] > shifts[fastest] ? cluster : fastest;
    }
    g_autofree float *used = g_new(float, count);
    for (size_t cluster = 0; cluster < count; cluster++)
        used[cluster] = (float)(shifts[cluster] + (cluster == fastest ? runner_up : self->shift));
    return label_points(self, used);
}

bool lloyd_settled(const lloyd *self) {
    return !self->repaired && few_moved(self->moved, self->points->window);
}

bool lloyd_converge(lloyd *self, size_t most_steps) {
    bool ok = true;
    for (size_t step = 0; ok && step < most_steps && (!step || !lloyd_settled(self)); step++)
        ok = lloyd_step(self);
    return ok;
}

void lloyd_free(lloyd *self) {
    centres_free(&self->means);
    ruler_free(&self->distances);
    partial_free(&self->total);
}
