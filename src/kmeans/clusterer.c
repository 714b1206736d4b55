#include "kmeans/clusterer.h"

#include "kmeans/search.h"
#include "kmeans/seeding.h"

void clusterer_start(clusterer *self, const cluster_settings *settings) {
    *self = (clusterer){.settings = *settings,
                        .points.cosine = settings->cosine,
                        .state = {.points = &self->points,
                                  .means = {.cosine = settings->cosine, .count = settings->clusters},
                                  .distances.using = settings->using}};
}

static bool has_empty_cluster(const lloyd *state) {
    for (size_t cluster = 0; state->total.sizes && cluster < state->means.count; cluster++)
        if (!state->total.sizes[cluster])
            return true;
    return false;
}

static bool wants_search(const clusterer *self, bool drift) {
    const point_queue *points = &self->points;
    if (self->settings.start != START_SEARCH)
        return drift && self->settings.start == START_GIVEN;
    return drift || points->departed + points->window >= self->searched_at + self->searched_window ||
           has_empty_cluster(&self->state);
}

bool clusterer_begin(clusterer *self, bool unhurried, bool drift) {
    const point_queue *points = &self->points;
    size_t clusters = self->settings.clusters;
    bool first = !self->state.means.values;
    bool seeds = (first || wants_search(self, drift)) && count_distinct_points(points, clusters) == clusters;
    self->ready = seeds || !first;
    if (!seeds)
        return first || lloyd_assign(&self->state);

    /* Seeded by the place in the stream, so that a resumed job draws what an unbroken one would. */
    uint64_t end = points->departed + points->window, seed = self->settings.seed;
    g_autoptr(GRand) random = g_rand_new_with_seed_array(
        (guint32[]){(guint32)seed, (guint32)(seed >> 32), (guint32)end, (guint32)(end >> 32)}, 4);
    bool thorough = unhurried && (drift || points->window >= 2 * self->searched_window);
    self->searched_window = points->window;
    self->searched_at = end;
    if (self->settings.start == START_RANDOM)
        return seed_randomly(&self->state, clusters, random) && lloyd_assign(&self->state);
    return search_centres(&self->state, thorough, self->settings.memory / 16, random);
}

bool clusterer_pass(clusterer *self, bool *converged) {
    const lloyd *state = &self->state;
    *converged = true;
    if (self->settings.start == START_FROZEN)
        return true;
    if (!lloyd_step(&self->state))
        return false;
    *converged = self->settings.tolerance < 0 ? lloyd_settled(state)
                                              : !state->repaired && state->shift <= self->settings.tolerance;
    return true;
}

size_t clusterer_label(const clusterer *self, size_t place) {
    size_t row;
    const point_block *block = points_find(&self->points, place, &row);
    return block->labels[row];
}

bool clusterer_nearest(clusterer *self, size_t place, nearest_centre *found) {
    lloyd *state = &self->state;
    /* Points may have brought new coordinates since the last pass, or there may have been none. */
    if (!ruler_fits(&state->distances, &self->points) &&
        !(centres_remap(&state->means, NULL, self->points.dimensions) &&
          ruler_set(&state->distances, &state->means, &self->points)))
        return false;
    return ruler_nearest(&state->distances, &self->points, place, found);
}

void clusterer_free(clusterer *self) {
    points_free(&self->points);
    lloyd_free(&self->state);
}
