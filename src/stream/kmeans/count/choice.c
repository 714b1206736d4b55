/* A sample of the window is cut into many more pieces than it can have clusters, and pieces are then joined.
 * Splitting from the top instead stops early, since a group of many clusters looks like one. What may be
 * joined depends on the points: positions are judged by the gaps between them (valleys.c), and texts by the
 * terms that they share (vocabularies.c). */
#include "stream/kmeans/count/choice.h"

#include "stream/kmeans/count/valleys.h"
#include "stream/kmeans/count/vocabularies.h"
#include "stream/kmeans/seeding.h"

#include <math.h>

enum {
    THOROUGH_SAMPLE = 20000,
    BROAD_SAMPLE = 4000,
    QUICK_SAMPLE = 1500,
    SAMPLE_A_CLUSTER = 40,
    LEAST_POINTS = 30, /* of a known cluster, in a sample */
    LEAST_TEXTS = 5,
    BROAD_PIECES = 128,
    BROAD_TEXT_PIECES = 64,
    MOST_ROUNDS = 3,
    COMPARED_POINTS = 1000,
    MANY_COORDINATES = 16,
    SPARE_PIECES = 10,
    POINTS_A_PIECE = 4,
    TEXTS_A_PIECE = 12,
    PIECE_COORDINATE_BYTES = 10,
};

/* What a hurried review may take for each second of latency, in bytes of points met by one piece. */
static const double QUICK_WORK = 0.4e9;

/* In standard errors. */
static const double WORSE_FIT = 2.5;

/* Counts of a few among many things, such as terms, topics or hosts. */
static bool is_like_text(const point_queue *points) {
    size_t count = MIN(points->window, 256), filled = 0;
    for (size_t index = 0; !points->keeps_counts && index < count; index++) {
        point each = points_at(points, index * points->window / count);
        for (size_t entry = 0; entry < each.count; entry++)
            if (each.kind == POINT_BINARY)
                filled += (size_t)__builtin_popcountll(each.bits[entry]);
            else if (each.values[entry] < 0)
                return false;
            else
                filled += each.values[entry] > 0;
    }
    return points->keeps_counts || 6 * filled < count * points->dimensions;
}

static size_t sample_size(const lloyd *state, review asked, size_t pieces) {
    const point_queue *points = state->points;
    size_t point_bytes = points->bytes / points->count;
    size_t size = asked.limits.thorough ? THOROUGH_SAMPLE : asked.is_broad ? BROAD_SAMPLE : QUICK_SAMPLE;
    if (!asked.limits.thorough)
        size = (size_t)MIN((double)size, QUICK_WORK * asked.limits.latency / (double)(point_bytes * pieces));
    size = MIN(size, asked.limits.sample_bytes / (point_bytes + sizeof(point)));
    return MIN(MAX(size, MAX(SAMPLE_A_CLUSTER * state->means.count, 8 * pieces)), points->window);
}

/* Fresh points get up to a third of the sample, so that a new cluster shows while it is still small in the
 * window. A known cluster gets `least`, to be seen again. */
static GArray *draw_places(const lloyd *state, size_t size, size_t fresh, double least, GRand *random) {
    const point_queue *points = state->points;
    double rate = (double)size / (double)points->window;
    double fresh_rate = MAX(rate, (double)size / 3 / (double)MAX(fresh, 1));
    GArray *places = g_array_new(FALSE, FALSE, sizeof(size_t));
    uint64_t lot = (uint64_t)g_rand_int(random) << 32;
    for (size_t index = 0; index < points->block_count; index++) {
        const point_block *block = points->blocks[index];
        row_range range = window_rows(points, block);
        for (size_t row = range.begin; row < range.end; row++) {
            size_t place = (size_t)(range.offset + (ptrdiff_t)row);
            double chance = (double)((lot += 0x9E3779B97F4A7C15u) >> 11) * 0x1p-53;
            if (chance < (place + fresh >= points->window ? fresh_rate : rate) ||
                (state->means.values && chance * (double)state->total.sizes[block->labels[row]] < least))
                g_array_append_val(places, place);
        }
    }
    return places;
}

static bool cut_into_pieces(subset *sample, const centres *known, size_t pieces, size_t steps,
                            GRand *random) {
    lloyd *state = &sample->state;
    if ((known->values && !subset_import(sample, known)) ||
        !seed_further(state, known->values ? known->count : 0, pieces, random))
        return false;
    for (size_t step = 0; step < steps; step++) {
        if (!lloyd_assign(state))
            return false;
        centres_update(&state->means, &state->total, NULL);
    }
    return true;
}

/* One cut into about `*pieces`, which start from the `known` centres, and one joining. Stores other centres
 * in `found`, or leaves it empty if the known ones should stay. */
static bool propose(const lloyd *state, review asked, bool is_text, const centres *known, size_t *pieces,
                    centres *found, GRand *random) {
    g_autoptr(GArray) places = draw_places(state, sample_size(state, asked, *pieces), asked.fresh,
                                           is_text ? LEAST_TEXTS : LEAST_POINTS, random);
    subset sample;
    bool ok = (is_text ? vocabularies_sample : valleys_sample)(&sample, state, (size_t *)(void *)places->data,
                                                               places->len);
    size_t size = sample.points.count,
           fitting = asked.limits.sample_bytes / PIECE_COORDINATE_BYTES / (sample.points.dimensions + 1);
    *pieces = MIN(*pieces, MAX(size / (is_text ? TEXTS_A_PIECE : POINTS_A_PIECE), MIN((size + 1) / 2, 4)));
    *pieces = MIN(*pieces, MIN(MAX(fitting, SPARE_PIECES), 2 * MOST_CHOSEN_CLUSTERS));
    *pieces = MAX(*pieces, known->count + 1);
    ok = ok && cut_into_pieces(&sample, known, *pieces, asked.limits.thorough ? 5 : 2, random) &&
         (is_text ? vocabularies_join(&sample, known, known == &state->means, found)
                  : valleys_join(&sample, known == &state->means ? known->count : 0, found)) &&
         (!found->values || subset_export(&sample, found));
    subset_free(&sample);
    return ok;
}

/* Where there are many clusters, some pieces hold two. Each further round cuts the last one's groups anew. */
static bool propose_in_rounds(const lloyd *state, review asked, centres *found, GRand *random) {
    bool is_text = is_like_text(state->points);
    for (int round = 1;; round++) {
        const centres *known = found->values ? found : &state->means;
        /* Topics that too few pieces miss show a little more at each review, but a grid of blobs can look
         * even. */
        bool is_wide = round > 1 || (is_text ? asked.limits.thorough || !known->count : asked.is_broad);
        size_t widest =
            is_text ? MIN(BROAD_TEXT_PIECES, SPARE_PIECES + state->points->window / 50) : BROAD_PIECES;
        size_t pieces =
            is_wide ? MAX(3 * known->count + SPARE_PIECES, widest) : 2 * known->count + SPARE_PIECES;
        centres better = {0};
        bool ok = propose(state, asked, is_text, known, &pieces, &better, random);
        if (!ok || !better.values || (!is_text && better.count <= found->count)) {
            centres_free(&better);
            return ok;
        }
        centres_free(found);
        *found = better;
        /* In few coordinates, the seeding leaves no cluster out. */
        bool is_easy = !asked.limits.thorough || (!is_text && state->points->dimensions < MANY_COORDINATES);
        size_t crowding = is_easy ? 2 : is_text ? 10 : 6;
        if (round == MOST_ROUNDS || crowding * found->count <= pieces)
            return true;
    }
}

typedef struct fit {
    double mean, variance, count;
} fit;

static fit measure_fit(const lloyd *state, const double *lengths, size_t begin, size_t end) {
    fit found = {.count = (double)MIN(end - begin, COMPARED_POINTS)};
    for (size_t index = 0, row; index < (size_t)found.count; index++) {
        const point_block *block =
            points_find(state->points, begin + index * (end - begin) / (size_t)found.count, &row);
        size_t cluster = block->labels[row];
        double distance =
            squared_distance(block_point(block, row), centre_row(&state->means, cluster), lengths[cluster]);
        found.mean += distance / found.count;
        found.variance += distance * distance / found.count;
    }
    found.variance = MAX(found.variance - found.mean * found.mean, 0);
    return found;
}

bool fresh_points_differ(const lloyd *state, size_t fresh) {
    size_t window = state->points->window;
    g_autofree double *lengths = g_new(double, state->means.count);
    for (size_t cluster = 0; cluster < state->means.count; cluster++)
        lengths[cluster] = squared_length(centre_row(&state->means, cluster), state->means.dimensions);
    fit old = measure_fit(state, lengths, 0, window - fresh),
        new = measure_fit(state, lengths, window - MIN(fresh, 4 * COMPARED_POINTS), window);
    return !(new.mean - old.mean <= WORSE_FIT *sqrt(old.variance * (1 / old.count + 1 / new.count)));
}

bool label_without_empty(lloyd *state) {
    return lloyd_assign(state) &&
           (!centres_drop_empty(&state->means, state->total.sizes) || lloyd_assign(state));
}

bool choose_centres(lloyd *state, review asked, GRand *random) {
    centres *means = &state->means, found = {0};
    bool ok = propose_in_rounds(state, asked, &found, random);
    if (!ok || !found.values) {
        centres_free(&found);
        return ok;
    }
    found.count = MIN(found.count, MAX(means->count, MOST_CHOSEN_CLUSTERS));
    found.cosine = means->cosine;
    centres_free(means);
    *means = found;
    if (means->cosine)
        centres_normalise(means);
    return label_without_empty(state);
}
