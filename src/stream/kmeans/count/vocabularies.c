/* Texts have no valleys to find: any term splits a topic cleanly into the texts with it and those without.
 * What marks a topic is a vocabulary that its texts share and the others lack.
 *
 * With S a group's sum of a term's weights and T the whole sample's, a group is worth the root of the sum of
 * S² · S/T over the terms. That is the length of its sum, which spherical K-means maximises, with each term
 * discounted by the share of it that lies elsewhere. Parting two topics raises the total. Cutting one in two
 * hardly does, since the halves lose their claim to its main terms. The total is divided by a power of the
 * number of groups, so the same share of gain justifies a split among 3 topics as among 30.
 *
 * Pieces are joined by the least loss, with the texts assigned again after each round, and the best round
 * wins.
 */
#include "stream/kmeans/count/vocabularies.h"

#include <math.h>

enum { LEAST_USES = 3, LEAST_COPIES = 2, SIGNATURE_TERMS = 4, JOINED_AT_ONCE = 8 };

/* Unrelated topics of one size gain the power 0.5, and the parts of one topic about 0.1. */
static const double PRICE_OF_GROUPS = 0.2;
/* A single group has every term to itself, even those that mark nothing, so it counts as a little more. */
static const double ONE_GROUP = 1.2;
/* How much better than the published centres others must be, and how near the best a round is taken with
 * care. */
static const double WORTH_ADOPTING = 1.02, NEAR_THE_BEST = 0.98;

/* A few of its terms, by lot. Copies often differ by a word, such as who passed them on, and then mostly
 * agree. */
static uint64_t signature_of(point text) {
    uint64_t signature = 0;
    for (uint64_t drawn = 0, last = 0; drawn < MIN(text.count, SIGNATURE_TERMS); drawn++) {
        uint64_t least = UINT64_MAX;
        for (size_t entry = 0; entry < text.count; entry++) {
            uint64_t lot = (text.indices[entry] + 1) * 0x9E3779B97F4A7C15u;
            least = lot > last ? MIN(least, lot) : least;
        }
        signature = (signature ^ signature >> 29) * 31 + (last = least);
    }
    return signature;
}

/* A forwarded text would be a topic of its own, with a perfect vocabulary. But where nearly all texts are
 * copies, the copies are the data. */
static size_t thin_copies(const point_queue *points, const size_t *places, size_t *kept) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree size_t *earlier = g_new(size_t, points->count);
    for (size_t index = 0; index < points->count; index++) {
        void *key = (void *)(uintptr_t)signature_of(points_at(points, index));
        earlier[index] = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, key));
        g_hash_table_insert(seen, key, GSIZE_TO_POINTER(earlier[index] + 1));
    }
    size_t count = 0;
    for (size_t copies = LEAST_COPIES; count < (points->count + 3) / 4; copies *= 2) {
        count = 0;
        for (size_t index = 0; index < points->count; index++)
            if (earlier[index] < copies)
                kept[count++] = places[index];
    }
    return count;
}

bool vocabularies_sample(subset *sample, const lloyd *whole, const size_t *places, size_t count) {
    g_autofree size_t *kept = g_new(size_t, count);
    if (!subset_take(sample, whole, places, count, LEAST_USES))
        return false;
    count = thin_copies(&sample->points, places, kept);
    subset_free(sample);
    if (!subset_take(sample, whole, kept, count, LEAST_USES))
        return false;
    sample->state.means.cosine = true;
    return true;
}

typedef struct term {
    double per_total; /* 1/T */
    double usual;     /* its weight in one text */
} term;

typedef struct grouping {
    lloyd *state;
    term *terms;
    double *worths; /* of each group, squared */
} grouping;

static void weigh_terms(const point_queue *points, term *terms) {
    for (size_t index = 0; index < points->block_count; index++) {
        const point_block *block = points->blocks[index];
        for (size_t entry = 0; entry < block->starts[block->count]; entry++) {
            terms[block->indices[entry]].per_total += block->values[entry];
            terms[block->indices[entry]].usual += block->values[entry] * block->values[entry];
        }
    }
    for (term *each = terms; each < terms + points->dimensions; each++) {
        each->per_total = each->per_total > 0 ? 1 / each->per_total : 0;
        each->usual *= each->per_total;
    }
}

/* Moves each centre to its group's own terms, and drops the empty ones. */
static void sharpen(const grouping *self) {
    const partial *total = &self->state->total;
    centres *means = &self->state->means;
    for (size_t cluster = 0; cluster < means->count; cluster++) {
        const double *sums = centre_row(&total->sums, cluster);
        double *row = centre_row(means, cluster);
        for (size_t index = 0; index < means->dimensions; index++)
            row[index] = sums[index] > 0 ? sums[index] * sqrt(sums[index] * self->terms[index].per_total) : 0;
    }
    centres_drop_empty(means, total->sizes);
    centres_normalise(means);
}

/* A text's share with itself is left out of the powers of S, or chance would give small groups a worth. */
static double score(const grouping *self) {
    const partial *total = &self->state->total;
    double sum = 0, groups = 0;
    for (size_t cluster = 0; cluster < total->sums.count; cluster++) {
        const double *sums = centre_row(&total->sums, cluster);
        double worth = 0;
        for (size_t index = 0; index < total->sums.dimensions; index++) {
            double all = sums[index], one = self->terms[index].usual;
            worth += all * (all - one) * MAX(all - 2 * one, 0) * self->terms[index].per_total;
        }
        sum += sqrt(self->worths[cluster] = worth);
        groups += total->sizes[cluster] > 0;
    }
    return sum / pow(MAX(groups, ONE_GROUP), PRICE_OF_GROUPS);
}

static bool settle(const grouping *self, double *found_score) {
    if (!lloyd_assign(self->state))
        return false;
    sharpen(self);
    if (!lloyd_assign(self->state))
        return false;
    *found_score = score(self);
    return true;
}

/* For each two groups, the lower first, what joining them adds to the total worth. */
static void find_gains(const grouping *self, double *gains) {
    const centres *sums = &self->state->total.sums;
    size_t count = sums->count;
    g_autofree size_t *users = g_new(size_t, count);
    g_autofree double *shares = g_new(double, count);
    for (size_t index = 0; index < sums->dimensions; index++) {
        size_t used = 0;
        for (size_t cluster = 0; cluster < count; cluster++) {
            users[used] = cluster;
            used += (shares[used] = centre_row(sums, cluster)[index]) > 0;
        }
        term each = self->terms[index];
        for (size_t left = 0; left < used; left++)
            for (size_t right = left + 1; right < used; right++)
                gains[users[left] * count + users[right]] +=
                    3 * shares[left] * shares[right] * MAX(shares[left] + shares[right] - 2 * each.usual, 0) *
                    each.per_total;
    }
    for (size_t left = 0; left < count; left++)
        for (size_t right = left + 1; right < count; right++) {
            double first = self->worths[left], second = self->worths[right],
                   *gain = &gains[left * count + right];
            *gain = sqrt(first + second + *gain) - sqrt(first) - sqrt(second);
        }
}

/* Joins the best pair, and up to `most` - 1 others that each lose less than `price`. */
static void join_pairs(const grouping *self, size_t most, double price) {
    partial *total = &self->state->total;
    size_t count = total->sums.count;
    g_autofree double *gains = g_new0(double, count *count);
    g_autofree int *taken = g_new0(int, count);
    find_gains(self, gains);
    for (size_t joined = 0; joined < most; joined++) {
        size_t kept = 0, gone = 0;
        double best = joined ? -price : -INFINITY;
        for (size_t left = 0; left < count; left++)
            for (size_t right = left + 1; !taken[left] && right < count; right++)
                if (!taken[right] && gains[left * count + right] > best)
                    best = gains[(kept = left) * count + (gone = right)];
        if (kept == gone)
            return;
        taken[kept] = taken[gone] = true;
        for (size_t index = 0; index < total->sums.dimensions; index++)
            centre_row(&total->sums, kept)[index] += centre_row(&total->sums, gone)[index];
        total->sizes[kept] += total->sizes[gone];
        total->sizes[gone] = 0;
    }
}

static bool descend(const grouping *self, double *best_score, centres *best) {
    const centres *means = &self->state->means;
    for (double now; settle(self, &now); sharpen(self)) {
        size_t count = means->count;
        if (now >= *best_score) {
            *best_score = now;
            if (!centres_copy(best, means))
                return false;
        }
        if (count == 1)
            return true;
        double price = now * pow((double)count, PRICE_OF_GROUPS - 1) * PRICE_OF_GROUPS;
        join_pairs(self, 1 + count / JOINED_AT_ONCE, now < NEAR_THE_BEST * *best_score ? INFINITY : price);
    }
    return false;
}

bool vocabularies_join(subset *sample, const centres *known, bool published, centres *found) {
    g_autofree term *terms = g_try_new0(term, sample->points.dimensions + 1);
    g_autofree double *worths = g_new(double, sample->state.means.count);
    if (!terms)
        return false;
    weigh_terms(&sample->points, terms);
    grouping self = {&sample->state, terms, worths};
    double best_score = 0, known_score = 0;
    if (!descend(&self, &best_score, found))
        return false;
    if (!known->values)
        return true;
    if (!subset_import(sample, known) || !settle(&self, &known_score))
        return false;
    if (best_score <= (published ? WORTH_ADOPTING : 1) * known_score)
        centres_free(found);
    return true;
}
