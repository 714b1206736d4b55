#include "stream/kmeans/search.h"

#include "stream/kmeans/seeding.h"
#include "stream/kmeans/subset.h"

#include <math.h>

typedef struct effort {
    size_t sample, restarts, swaps, steps;
} effort;

enum { SEEDING_BYTES = 32 }; /* for each point */

/* The work that each kind of search may take, in bytes of points and centres met by 16 centres at once. A
 * quick one gets this for each second of latency. */
static const double QUICK_WORK = 0.4e9, THOROUGH_WORK = 20e9;
static const double WORTH_ADOPTING = 0.99;

static effort choose_effort(const lloyd *state, size_t clusters, search_limits limits) {
    bool thorough = limits.thorough;
    const point_queue *points = state->points;
    bool sparse = points->blocks[0]->kind == POINT_SPARSE;
    /* Sparse points share few coordinates, so it takes more of them to show a cluster. */
    size_t sample = thorough ? MAX(20000, 200 * clusters) : MAX(sparse ? 6000 : 2000, 20 * clusters);
    size_t fitting = limits.sample_bytes / (points->bytes / points->count + SEEDING_BYTES);
    sample = MIN(MIN(sample, MAX(fitting, 20 * clusters)), points->window);
    size_t steps = thorough ? 40 : 15;
    double sample_bytes = (double)points->bytes / (double)points->count * (double)sample;
    double centre_bytes = MIN((double)points->dimensions, sample_bytes / 8) * (double)clusters * 40;
    double run = (double)steps * (sample_bytes * ceil((double)clusters / 16) + centre_bytes);
    size_t runs = (size_t)MIN((thorough ? THOROUGH_WORK : QUICK_WORK * MIN(limits.latency, 10)) / run, 1000);
    size_t restarts = clusters == 1 ? 1 : CLAMP(runs / 4, 1, thorough ? 10u : 3u);
    size_t swaps = clusters == 1 ? 0 : MIN(runs, thorough ? 30 + clusters : 4 + clusters / 4);
    return (effort){sample, restarts, swaps, steps};
}

typedef struct trial {
    subset sample;
    centres best;
    double best_cost;
    effort allowed;
} trial;

static bool draw_sample(trial *self, const lloyd *whole, GRand *random) {
    size_t count = self->allowed.sample, window = whole->points->window;
    g_autofree size_t *places = g_try_new(size_t, count);
    for (size_t index = 0; places && index < count; index++) {
        size_t start = index * window / count, end = (index + 1) * window / count;
        places[index] = start + random_below(random, end - start);
    }
    return places && subset_take(&self->sample, whole, places, count, 0);
}

static bool refine(trial *self, double *cost) {
    lloyd *state = &self->sample.state;
    return lloyd_assign(state) && lloyd_converge(state, self->allowed.steps) &&
           lloyd_survey(state, cost, NULL);
}

static bool keep_if_better(trial *self, bool *better) {
    double cost;
    if (!refine(self, &cost))
        return false;
    *better = cost < self->best_cost * (1 - 1e-5);
    if (!*better)
        return true;
    self->best_cost = cost;
    return centres_copy(&self->best, &self->sample.state.means);
}

static bool find_best(trial *self, size_t clusters, GRand *random) {
    lloyd *state = &self->sample.state;
    bool better = false;
    for (size_t restart = 0; restart < self->allowed.restarts; restart++)
        if (!seed_greedily(state, clusters, random) || !keep_if_better(self, &better))
            return false;
    for (size_t tried = 0, failures = 0; tried < self->allowed.swaps && failures < 20; tried++) {
        swap proposal;
        if ((!better && !(centres_copy(&state->means, &self->best) && lloyd_assign(state))) ||
            !propose_swap(state, failures % 5, random, &proposal))
            return false;
        centres_set(&state->means, proposal.cluster, points_at(state->points, proposal.place));
        if (!keep_if_better(self, &better))
            return false;
        failures = better ? 0 : failures + 1;
    }
    return true;
}

static size_t nearest_free(const centres *among, const double *to, const bool *taken) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t cluster = 0; cluster < among->count; cluster++) {
        double gap = taken && taken[cluster] ? INFINITY
                                             : squared_gap(centre_row(among, cluster), to, among->dimensions);
        if (gap < least) {
            least = gap;
            nearest = cluster;
        }
    }
    return nearest;
}

/* Centres that are each other's nearest pair up first, so that one which is gone takes no survivor's number.
 */
static void adopt_in_order(centres *old, const centres *found) {
    bool *taken = g_new0(bool, 2 * old->count), *paired = taken + old->count;
    g_autofree size_t *partners = g_new0(size_t, old->count);
    for (int round = 0; round < 2; round++)
        for (size_t cluster = 0; cluster < old->count; cluster++) {
            if (paired[cluster])
                continue;
            size_t partner = partners[cluster] = nearest_free(found, centre_row(old, cluster), taken);
            if (round || nearest_free(old, centre_row(found, partner), NULL) == cluster)
                paired[cluster] = taken[partner] = true;
        }
    for (size_t cluster = 0; cluster < old->count; cluster++)
        memcpy(centre_row(old, cluster), centre_row(found, partners[cluster]),
               old->dimensions * sizeof(double));
    g_free(taken);
}

static bool search_sample(trial *self, lloyd *state, size_t clusters, GRand *random) {
    centres *means = &state->means;
    size_t dimensions = state->points->dimensions;
    double old_cost = INFINITY;
    if (!draw_sample(self, state, random) || !find_best(self, clusters, random))
        return false;
    if (means->values && !(centres_remap(means, NULL, dimensions) && subset_import(&self->sample, means) &&
                           refine(self, &old_cost)))
        return false;
    if (self->best_cost >= WORTH_ADOPTING * old_cost)
        return true;
    if (!subset_export(&self->sample, &self->best))
        return false;
    if (!means->values)
        return centres_copy(means, &self->best);
    adopt_in_order(means, &self->best);
    return true;
}

/* A sample can miss a small cluster that lies far away. These swaps are sure to pay. */
static bool swap_on_window(lloyd *state, GRand *random) {
    for (size_t tried = 0; tried < state->means.count; tried++) {
        swap proposal;
        if (!propose_swap(state, 0, random, &proposal))
            return false;
        if (proposal.gain <= proposal.loss)
            break;
        centres_set(&state->means, proposal.cluster, points_at(state->points, proposal.place));
        if (!lloyd_assign(state) || !lloyd_converge(state, 2))
            return false;
    }
    return true;
}

bool search_centres(lloyd *state, search_limits limits, GRand *random) {
    size_t clusters = state->means.count;
    trial attempt = {.best_cost = INFINITY, .allowed = choose_effort(state, clusters, limits)};
    bool ok = search_sample(&attempt, state, clusters, random);
    subset_free(&attempt.sample);
    centres_free(&attempt.best);
    bool sampled = attempt.allowed.sample < state->points->window;
    return ok && lloyd_assign(state) &&
           (!limits.thorough || !sampled || clusters == 1 || swap_on_window(state, random));
}
