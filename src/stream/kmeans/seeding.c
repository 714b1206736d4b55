#include "stream/kmeans/seeding.h"

#include <math.h>
#include <xxhash.h>

enum { MOST_CANDIDATES = 8 };

size_t random_below(GRand *random, size_t limit) {
    size_t drawn = (size_t)(g_rand_double(random) * (double)limit);
    return MIN(drawn, limit - 1);
}

static uint64_t hash_entry(size_t index, float value) {
    return value == 0 ? 0 : XXH3_64bits_withSeed(&value, sizeof value, index);
}

/* A sum, so that neither the kind of point nor the order of its entries counts. */
static uint64_t hash_point(point hashed) {
    uint64_t sum = 0;
    for (size_t word = 0; hashed.kind == POINT_BINARY && word < hashed.count; word++)
        for (uint64_t bits = hashed.bits[word]; bits; bits &= bits - 1)
            sum += hash_entry(64 * word + (size_t)__builtin_ctzll(bits), hashed.scale);
    for (size_t entry = 0; hashed.kind != POINT_BINARY && entry < hashed.count; entry++)
        sum += hash_entry(hashed.indices ? hashed.indices[entry] : entry, hashed.values[entry]);
    return sum;
}

uint64_t point_hash_coordinates(point hashed) {
    uint64_t sum = 0;
    for (size_t entry = 0; hashed.kind == POINT_SPARSE && entry < hashed.count; entry++)
        sum += hash_entry(hashed.indices[entry], 1);
    return hashed.kind == POINT_SPARSE ? sum : hash_point(hashed);
}

static bool is_new(GHashTable *seen, point met) {
    return g_hash_table_add(seen, (void *)(uintptr_t)hash_point(met));
}

size_t count_distinct_points(const point_queue *points, size_t most) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t place = points->window; place-- && g_hash_table_size(seen) < most;)
        is_new(seen, points_at(points, place));
    return g_hash_table_size(seen);
}

bool seed_randomly(lloyd *state, size_t count, GRand *random) {
    const point_queue *points = state->points;
    if (!centres_reset(&state->means, count, points->dimensions))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t cluster = 0; cluster < count; cluster++) {
        point drawn = points_at(points, random_below(random, points->window));
        for (int tries = 0; !is_new(seen, drawn) && tries < 100; tries++)
            drawn = points_at(points, random_below(random, points->window));
        centres_set(&state->means, cluster, drawn);
    }
    return true;
}

/* Points on trial as one more centre. */
typedef struct audition {
    const point_queue *points;
    float *nearest; /* each point's squared distance to the centres so far */
    size_t places[MOST_CANDIDATES], count;
    centres candidates;
    ruler distances;
    double *gains; /* for each block, then each candidate */
    float *kept;   /* for each point, then each candidate: `nearest` were it chosen; may be NULL */
} audition;

static bool audition_start(audition *self, const lloyd *state, size_t count) {
    const point_queue *points = state->points;
    *self = (audition){.points = points,
                       .nearest = calloc(points->window, sizeof(float)),
                       .count = count,
                       .distances.using = state->distances.using,
                       .gains = calloc(points->block_count, MOST_CANDIDATES * sizeof(double))};
    return self->nearest && self->gains;
}

static void audition_free(audition *self) {
    free(self->nearest);
    free(self->gains);
    free(self->kept);
    centres_free(&self->candidates);
    ruler_free(&self->distances);
}

/* Each candidate is drawn from its own share of the total weight, so one scan finds them all. */
static void draw_candidates(audition *self, GRand *random) {
    double total = 0, sum = 0;
    size_t window = self->points->window, place = 0;
    for (size_t each = 0; each < window; each++)
        total += self->nearest[each];
    for (size_t candidate = 0; candidate < self->count; candidate++) {
        double target = total * ((double)candidate + g_rand_double(random)) / (double)self->count;
        for (; place + 1 < window && sum + self->nearest[place] <= target; place++)
            sum += self->nearest[place];
        self->places[candidate] = place;
    }
}

static void add_gains(void *context, const measured *some) {
    const audition *self = context;
    double gains[MOST_CANDIDATES] = {0};
    for (size_t each = 0; each < some->count; each++) {
        size_t place = (size_t)(some->offset + some->rows[each]);
        for (size_t candidate = 0; candidate < self->count; candidate++) {
            float distance = CLAMP(some->distances[each * some->stride + candidate], 0, self->nearest[place]);
            gains[candidate] += self->nearest[place] - distance;
            if (self->kept)
                self->kept[place * self->count + candidate] = distance;
        }
    }
    for (size_t candidate = 0; candidate < self->count; candidate++)
        self->gains[some->block_index * MOST_CANDIDATES + candidate] += gains[candidate];
}

static bool pick_winner(audition *self, size_t *winner, double *best_gain) {
    const point_queue *points = self->points;
    if (!centres_reset(&self->candidates, self->count, points->dimensions))
        return false;
    for (size_t candidate = 0; candidate < self->count; candidate++)
        centres_set(&self->candidates, candidate, points_at(points, self->places[candidate]));
    memset(self->gains, 0, points->block_count * MOST_CANDIDATES * sizeof *self->gains);
    if (!ruler_set(&self->distances, &self->candidates, points) ||
        !ruler_sweep(&self->distances, points, &(sweep){NULL, add_gains, self, NEEDS_DISTANCES}))
        return false;
    *best_gain = -1;
    for (size_t candidate = 0; candidate < self->count; candidate++) {
        double gain = 0;
        for (size_t block = 0; block < points->block_count; block++)
            gain += self->gains[block * MOST_CANDIDATES + candidate];
        if (gain > *best_gain) {
            *best_gain = gain;
            *winner = candidate;
        }
    }
    return true;
}

static void note_nearest(void *context, const measured *some) {
    for (size_t each = 0; each < some->count; each++)
        ((float *)context)[some->offset + some->rows[each]] = some->nearest->best[each];
}

/* Notes how far each point is from the first `kept` centres, and makes room for `count`. */
static bool keep_centres(lloyd *state, size_t kept, size_t count, float *nearest) {
    const point_queue *points = state->points;
    centres grown = {.cosine = state->means.cosine};
    for (size_t place = 0; place < points->window; place++)
        nearest[place] = G_MAXFLOAT;
    if ((kept &&
         !(ruler_set(&state->distances, &state->means, points) &&
           ruler_sweep(&state->distances, points, &(sweep){NULL, note_nearest, nearest, NEEDS_RANKING}))) ||
        !centres_reset(&grown, count, points->dimensions))
        return false;
    if (kept)
        memcpy(grown.values, state->means.values, kept * grown.dimensions * sizeof *grown.values);
    centres_free(&state->means);
    state->means = grown;
    return true;
}

bool seed_greedily(lloyd *state, size_t count, GRand *random) {
    return seed_further(state, 0, count, random);
}

bool seed_further(lloyd *state, size_t kept, size_t count, GRand *random) {
    const point_queue *points = state->points;
    size_t candidates = MIN(2 + (size_t)log((double)count), MOST_CANDIDATES);
    audition trial;
    bool ok = audition_start(&trial, state, kept ? candidates : 1) &&
              (trial.kept = calloc(points->window, candidates * sizeof(float))) &&
              keep_centres(state, kept, count, trial.nearest);
    for (size_t cluster = kept; ok && cluster < count; cluster++, trial.count = candidates) {
        draw_candidates(&trial, random);
        size_t winner = 0;
        double gain;
        ok = pick_winner(&trial, &winner, &gain);
        for (size_t place = 0; place < points->window; place++)
            trial.nearest[place] = trial.kept[place * trial.count + winner];
        centres_set(&state->means, cluster, points_at(points, trial.places[winner]));
    }
    audition_free(&trial);
    return ok;
}

/* The margins are borrowed, and then zeroed, which only makes the next step measure every point. */
static void note_two_nearest(void *context, const measured *some) {
    float *nearest = context;
    for (size_t each = 0; each < some->count; each++) {
        nearest[some->offset + some->rows[each]] = some->nearest->best[each];
        some->block->margins[some->rows[each]] = some->nearest->second[each] - some->nearest->best[each];
    }
}

static void pick_least_missed(const lloyd *state, size_t rank, swap *proposal) {
    const point_queue *points = state->points;
    g_autofree double *losses = g_new0(double, state->means.count);
    for (size_t index = 0; index < points->block_count; index++) {
        point_block *block = points->blocks[index];
        row_range range = window_rows(points, block);
        for (size_t row = range.begin; row < range.end; row++) {
            losses[block->labels[row]] += block->margins[row];
            block->margins[row] = 0;
        }
    }
    for (size_t round = 0; round <= rank % state->means.count; round++) {
        proposal->cluster = 0;
        for (size_t cluster = 1; cluster < state->means.count; cluster++)
            proposal->cluster = losses[cluster] < losses[proposal->cluster] ? cluster : proposal->cluster;
        proposal->loss = losses[proposal->cluster];
        losses[proposal->cluster] = INFINITY;
    }
}

bool propose_swap(const lloyd *state, size_t rank, GRand *random, swap *proposal) {
    audition trial;
    size_t winner = 0;
    bool ok = audition_start(&trial, state, MOST_CANDIDATES) &&
              ruler_sweep(&state->distances, state->points,
                          &(sweep){NULL, note_two_nearest, trial.nearest, NEEDS_RANKING});
    if (ok) {
        pick_least_missed(state, rank, proposal);
        draw_candidates(&trial, random);
        ok = pick_winner(&trial, &winner, &proposal->gain);
        proposal->place = trial.places[winner];
    }
    audition_free(&trial);
    return ok;
}
