#include "stream/kmeans/tfidf.h"

#include <math.h>

enum { FEW_TERMS = 1024 };

/* A term in only a few texts can link few of them, so it is not the strongest just for being the rarest. */
static const double RARE_TEXTS = 4;

/* A window of one topic has that topic's terms in most texts. Without them, its parts would seem unrelated.
 */
static const double COMMON_RARITY = 1, COMMON_SLOPE = 12;

static float weight_of(const tfidf *self, size_t texts_with_term, size_t texts) {
    double spread = (double)MAX(texts_with_term, 1), rarity = log(((double)MAX(texts, 1) + 1) / spread);
    if (self->keeps_common)
        rarity = MAX(rarity, MIN(COMMON_RARITY, COMMON_SLOPE * rarity));
    return (float)(rarity * spread / (spread + RARE_TEXTS));
}

static void tfidf_apply(const tfidf *self, point_block *block, size_t row) {
    size_t start = block->starts[row], end = block->starts[row + 1];
    for (size_t entry = start; entry < end; entry++) {
        uint32_t term = block->indices[entry];
        float count = block->counts[entry],
              weight = term < self->weighed ? self->weights[term] : self->new_weight;
        block->values[entry] = (count > 1 ? 1 + logf(count) : 1) * (self->weighed ? weight : 1);
    }
    scale_to_unit(block->values + start, end - start);
}

static int by_index(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

bool tfidf_add_text(tfidf *self, slice terms, point_queue *points, bool *added) {
    size_t most = terms.size / 2 + 1, count = 0, distinct = 0;
    if (!RESERVE(self->indices, self->index_capacity, most) ||
        !RESERVE(self->counts, self->count_capacity, most))
        return false;
    while (terms.size) {
        slice term = slice_take(&terms, ' ');
        uint32_t index =
            self->frozen ? dictionary_find(&self->terms, term) : dictionary_add(&self->terms, term);
        if (index == NO_ID && !self->frozen)
            return false;
        if (index != NO_ID)
            self->indices[count++] = index;
    }
    qsort(self->indices, count, sizeof *self->indices, by_index);
    for (size_t each = 0; each < count; each++) {
        if (!distinct || self->indices[each] != self->indices[distinct - 1]) {
            self->indices[distinct] = self->indices[each];
            self->counts[distinct++] = 0;
        }
        self->counts[distinct - 1]++;
    }
    *added = distinct > 0;
    if (!distinct)
        return true;
    if (!points_add(points, self->counts, self->indices, distinct))
        return false;
    point_block *block = points->blocks[points->block_count - 1];
    tfidf_apply(self, block, block->count - 1);
    return true;
}

/* For each term, how many points have it. */
static uint32_t *count_texts(const tfidf *self, const point_queue *points, bool waiting_too) {
    uint32_t *texts = calloc(self->terms.count + 1, sizeof *texts);
    for (size_t index = 0; texts && index < points->block_count; index++) {
        const point_block *block = points->blocks[index];
        row_range range = window_rows(points, block);
        size_t end = block->starts[waiting_too ? block->count : range.end];
        for (size_t entry = block->starts[range.begin]; entry < end; entry++)
            texts[block->indices[entry]]++;
    }
    return texts;
}

static bool find_weights(tfidf *self, const point_queue *points) {
    g_autofree uint32_t *texts = count_texts(self, points, false);
    free(self->weights);
    self->weights = malloc((self->terms.count + 1) * sizeof *self->weights);
    self->weighed = 0;
    if (!texts || !self->weights)
        return false;
    self->new_weight = weight_of(self, 1, points->window);
    for (; self->weighed < self->terms.count; self->weighed++)
        self->weights[self->weighed] = texts[self->weighed] > 1
                                           ? weight_of(self, texts[self->weighed], points->window)
                                           : self->new_weight;
    return true;
}

bool tfidf_weigh(tfidf *self, point_queue *points) {
    if (!self->frozen && !find_weights(self, points))
        return false;
    for (size_t index = 0; index < points->block_count; index++) {
        point_block *block = points->blocks[index];
        for (size_t row = window_rows(points, block).begin; row < block->count; row++)
            tfidf_apply(self, block, row);
    }
    return true;
}

bool tfidf_prune(tfidf *self, point_queue *points, centres *means) {
    if (self->frozen || self->terms.count < FEW_TERMS)
        return true;
    g_autofree uint32_t *map = count_texts(self, points, true);
    size_t used = 0;
    for (size_t term = 0; map && term < self->terms.count; term++)
        used += map[term] > 0;
    if (!map || 3 * used > 2 * self->terms.count)
        return map;
    dictionary kept = {0};
    bool ok = true;
    for (size_t term = 0; ok && term < self->terms.count; term++) {
        bool stays = map[term];
        map[term] = stays ? dictionary_add(&kept, self->terms.texts[term]) : NO_ID;
        ok = !stays || map[term] != NO_ID;
    }
    dictionary_free(&self->terms);
    self->terms = kept;
    self->weighed = 0;
    points->dimensions = kept.count;
    for (size_t index = 0; ok && index < points->block_count; index++) {
        point_block *block = points->blocks[index];
        for (size_t entry = block->starts[window_rows(points, block).begin];
             entry < block->starts[block->count]; entry++)
            block->indices[entry] = map[block->indices[entry]];
    }
    return ok && (!means->values || centres_remap(means, map, kept.count));
}

size_t tfidf_bytes(const tfidf *self) {
    return dictionary_bytes(&self->terms) + self->terms.count * 2 * sizeof *self->weights;
}

void tfidf_free(tfidf *self) {
    dictionary_free(&self->terms);
    free(self->weights);
    free(self->indices);
    free(self->counts);
    *self = (tfidf){.keeps_common = self->keeps_common};
}
