#include "stream/kmeans/clusterer.h"

#include "stream/kmeans/count/choice.h"
#include "stream/kmeans/search.h"
#include "stream/kmeans/seeding.h"

#include <math.h>

enum { SMALL_WINDOW = 200 };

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

/* Seeded by the place in the stream, so that a resumed job draws what an unbroken one would. */
static GRand *stage_random(const clusterer *self) {
    uint64_t end = self->points.departed + self->points.window, seed = self->settings.seed;
    return g_rand_new_with_seed_array(
        (guint32[]){(guint32)seed, (guint32)(seed >> 32), (guint32)end, (guint32)(end >> 32)}, 4);
}

static search_limits start_search(clusterer *self, bool unhurried, bool drift) {
    const point_queue *points = &self->points;
    bool thorough = unhurried && (drift || points->window >= 2 * self->searched_window);
    self->searched_window = points->window;
    self->searched_at = points->departed + points->window;
    return (search_limits){thorough, self->settings.latency, self->settings.memory / 16};
}

/* K is chosen again when new points fit badly, and otherwise twice in the life of a window. */
static bool review_count(clusterer *self, bool unhurried, bool drift) {
    const point_queue *points = &self->points;
    if (!(self->ready = points->window > 0))
        return true;
    uint64_t end = points->departed + points->window;
    review asked = {{false, self->settings.latency, self->settings.memory / 16},
                    drift || end >= self->searched_at + self->searched_window,
                    (size_t)MIN(end - self->reviewed_at, points->window)};
    lloyd *state = &self->state;
    if (state->means.values && !label_without_empty(state))
        return false;
    bool is_due = asked.is_broad || !state->means.values || 2 * asked.fresh >= points->window ||
                  points->window <= SMALL_WINDOW;
    if (!is_due && !(asked.fresh && fresh_points_differ(state, asked.fresh)))
        return true;
    if (asked.is_broad)
        asked.limits = start_search(self, unhurried, drift);
    self->reviewed_at = end;
    g_autoptr(GRand) random = stage_random(self);
    return choose_centres(state, asked, random);
}

bool clusterer_begin(clusterer *self, bool unhurried, bool drift) {
    size_t clusters = self->state.means.count;
    g_clear_pointer(&self->sum_lengths, g_free);
    if (self->settings.chooses_count)
        return review_count(self, unhurried, drift);
    bool first = !self->state.means.values;
    bool seeds =
        (first || wants_search(self, drift)) && count_distinct_points(&self->points, clusters) == clusters;
    self->ready = seeds || !first;
    if (!seeds)
        return first || lloyd_assign(&self->state);
    g_autoptr(GRand) random = stage_random(self);
    search_limits limits = start_search(self, unhurried, drift);
    if (self->settings.start == START_RANDOM)
        return seed_randomly(&self->state, clusters, random) && lloyd_assign(&self->state);
    return search_centres(&self->state, limits, random);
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

static double sum_length(clusterer *self, size_t cluster) {
    const centres *sums = &self->state.total.sums;
    if (!self->sum_lengths) {
        self->sum_lengths = g_new(double, sums->count);
        for (size_t each = 0; each < sums->count; each++)
            self->sum_lengths[each] = sqrt(squared_length(centre_row(sums, each), sums->dimensions));
    }
    return self->sum_lengths[cluster];
}

/* A text's rare terms are in its centre only because of that text, so it would seem to fit far better than
 * the next one will. */
double clusterer_misfit(clusterer *self, size_t place) {
    nearest_centre found;
    if (!clusterer_nearest(self, place, &found))
        return 0;
    bool made_it = self->ready && self->settings.start != START_FROZEN && place < self->points.window;
    double size = made_it ? (double)self->state.total.sizes[found.cluster] : 0;
    if (size < 2)
        return found.distance;
    if (!self->settings.cosine)
        return found.distance * size * size / ((size - 1) * (size - 1));
    double length = sum_length(self, found.cluster), cosine = 1 - found.distance / 2;
    double length_without = sqrt(MAX(length * length - 2 * length * cosine + 1, 1e-12));
    return MAX(found.distance, 2 - 2 * (length * cosine - 1) / length_without);
}

void clusterer_free(clusterer *self) {
    g_clear_pointer(&self->sum_lengths, g_free);
    points_free(&self->points);
    lloyd_free(&self->state);
}
