#include "recognize/learned/makers.h"

#include <math.h>

enum { MOST_OPTIONS = 8 };

typedef struct option {
    const char *text;
    const known_brand *known;
    uint64_t hash;
    float votes;
} option;

typedef struct ballot {
    option options[MOST_OPTIONS];
    size_t count;
} ballot;

static option option_of(const char *text) {
    char room[KEY_GROWTH * MOST_NAME_BYTES];
    slice key = {room, name_fold((slice){text, MIN(strlen(text), MOST_NAME_BYTES)}, room)};
    const known_brand *brand = brand_leading(key);
    return (option){text, brand && strlen(brand->key) == key.size ? brand : NULL, hash_key(key), 0};
}

static void vote(ballot *self, const char *maker, unsigned voters, float trust) {
    option added = option_of(maker), *place = self->options;
    while (place < self->options + self->count && place->hash != added.hash)
        place++;
    if (place == self->options + MOST_OPTIONS)
        return;
    if (place == self->options + self->count)
        self->options[self->count++] = added;
    place->votes += (float)voters * trust;
}

/* The model's name may hold the brand, so what precedes a shorter form of it counts too. */
static ballot collect(const lore *known, const profile *traffic, const candidate *model,
                      const verdict *before) {
    ballot found = {0};
    for (const candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
         name++) {
        if (!g_str_has_suffix(profile_text(traffic, model->key), profile_text(traffic, name->key)))
            continue;
        for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
            float trust = each->maker ? lore_trust(known, each, name, before) : 0;
            if (trust > (name == model ? 0 : 0.3F))
                vote(&found, profile_text(traffic, each->maker), voter_count(each->voters), trust);
        }
    }
    return found;
}

bool makers_learn(makers *self, const lore *known, const profile *profiles, const verdict *verdicts,
                  const verdict *before, size_t count) {
    self->items = calloc(count * MOST_OPTIONS + 1, sizeof *self->items);
    if (!hash_index_init(&self->ids, count * MOST_OPTIONS) || !self->items)
        return false;
    for (size_t index = 0; index < count; index++) {
        if (!verdict_is_clear(&verdicts[index]))
            continue;
        ballot found = collect(known, &profiles[index], verdicts[index].best, &before[index]);
        float most = 0, weight = 1 / fmaxf(1, known->names[verdicts[index].best->name].devices);
        for (size_t each = 0; each < found.count; each++)
            most = fmaxf(most, found.options[each].votes);
        for (const option *each = found.options; each < found.options + found.count; each++) {
            maker_lore *maker = &self->items[hash_index_add(&self->ids, each->hash)];
            maker->shown += weight;
            maker->leading += each->votes == most ? weight : 0;
        }
    }
    return true;
}

void makers_free(makers *self) {
    hash_index_free(&self->ids);
    free(self->items);
}

/* A brand leads wherever it shows. An operator's or an app's own word shows beside other brands. */
static float loyalty(const makers *self, uint64_t hash, float unseen) {
    uint32_t id = hash_index_find(&self->ids, hash);
    return id == NO_ID ? unseen : (self->items[id].leading + 1) / (self->items[id].shown + 1);
}

static const float LEAST_LOYALTY = 0.7F;

/* The first word of the model, if other models have shown it to be a brand. */
static slice learned_prefix(const makers *self, const char *spelling) {
    g_autofree char *first = g_strndup(spelling, strcspn(spelling, " _-"));
    bool is_brand = spelling[strlen(first)] && loyalty(self, option_of(first).hash, 0) >= LEAST_LOYALTY;
    return (slice){spelling, is_brand ? strlen(first) : 0};
}

slice makers_brand(const makers *self, const lore *known, const profile *traffic, const candidate *model,
                   const verdict *before) {
    ballot found = collect(known, traffic, model, before);
    const option *best = NULL;
    float most = 0;
    for (const option *each = found.options; each < found.options + found.count; each++) {
        float votes = each->votes * (each->known ? 2.0F : 1.0F);
        if (loyalty(self, each->hash, 1) >= LEAST_LOYALTY && votes > most) {
            best = each;
            most = votes;
        }
    }
    if (best)
        return slice_of(best->known ? best->known->name : best->text);
    return learned_prefix(self, profile_text(traffic, model->mentions->spelling));
}
