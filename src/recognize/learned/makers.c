/* The words before a model vote for its brand. An operator's or an app's word may stand there too, but it
 * also stands before other brands' models, where it loses the vote: a word counts only if it mostly wins,
 * both overall and in that slot. */
#include "recognize/learned/makers.h"

#include "recognize/learned/product_lines.h"

#include <math.h>

enum { MOST_OPTIONS = 8 };

typedef struct option {
    const char *text;
    const known_brand *known;
    uint64_t hash, slot_hash; /* the latter also of the slot where it had most votes */
    float votes, slot_votes, records;
} option;

typedef struct ballot {
    option options[MOST_OPTIONS];
    size_t count;
} ballot;

/* Apps add a brand or lower the case, and the system's own slots do not. Favouring one form strongly also
 * keeps the spelling from changing with each day's traffic. */
static float fidelity(const mention *where, const char *spelling, const candidate *name) {
    char key[KEY_GROWTH * MOST_NAME_BYTES];
    bool is_bare = name_fold(slice_of(spelling), key) == name->key_size, has_capital = false;
    for (; *spelling; spelling++)
        has_capital |= g_ascii_isupper(*spelling);
    return (where->cue < CUE_ANDROID ? 1.0F : is_bare ? 40.0F : 8.0F) * (has_capital ? 1 : 0.2F);
}

const char *commonest_spelling(const agent_statistics *known, const profile *traffic, const candidate *name,
                               const verdict *before) {
    /* Not for a form that a single handset of many has, which could be anybody's. */
    const float lone_weight = voter_count(name->voters) >= SAMPLED_HANDSETS / 2 ? 0.01F : 1;
    struct {
        float votes;
        voter_set voters;
    } forms[MOST_MENTIONS_A_CANDIDATE] = {0};
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        const char *spelling = profile_text(traffic, each->spelling);
        size_t first = 0;
        while (strcmp(profile_text(traffic, name->mentions[first].spelling), spelling) != 0)
            first++;
        forms[first].voters |= each->voters;
        forms[first].votes += fidelity(each, spelling, name) * (float)voter_count(each->voters) *
                              slot_trust(known, each, name, before);
    }
    size_t best = 0;
    for (size_t index = 0; index < name->mention_count; index++) {
        forms[index].votes *= voter_count(forms[index].voters) == 1 ? lone_weight : 1;
        best = forms[index].votes > forms[best].votes ? index : best;
    }
    return profile_text(traffic, name->mentions[best].spelling);
}

static option option_of(slice text) {
    char room[KEY_GROWTH * MOST_NAME_BYTES];
    slice key = {room, name_fold((slice){text.data, MIN(text.size, MOST_NAME_BYTES)}, room)};
    const known_brand *brand = brand_leading(key);
    brand = brand && strlen(brand->key) == key.size ? brand : NULL;
    return (option){text.data, brand, hash_key(brand ? slice_of(brand->name) : key), 0, 0, 0, 0};
}

static void vote(ballot *self, const char *maker, const mention *where, float trust) {
    option added = option_of(slice_of(maker)), *place = self->options;
    while (place < self->options + self->count && place->hash != added.hash)
        place++;
    if (place == self->options + MOST_OPTIONS)
        return;
    if (place == self->options + self->count)
        self->options[self->count++] = added;
    float votes = (float)voter_count(where->voters) * trust;
    place->votes += votes;
    if (votes > place->slot_votes) {
        place->slot_votes = votes;
        place->slot_hash = hash_join(place->hash, where->slots[SLOT_NARROW]);
    }
    place->records += (float)where->records;
}

static bool ends_with(const profile *traffic, const candidate *whole, const candidate *part) {
    return part->key_size <= whole->key_size &&
           !strcmp(profile_text(traffic, whole->key) + whole->key_size - part->key_size,
                   profile_text(traffic, part->key));
}

/* The model's name may hold the brand, so what precedes a shorter form of it counts too. */
static ballot collect(const agent_statistics *known, const profile *traffic, const candidate *model,
                      const verdict *before) {
    const float least_trust_in_part = 0.3F;
    ballot found = {0};
    for (const candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
         name++) {
        if (!ends_with(traffic, model, name))
            continue;
        for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
            float trust = each->maker ? slot_trust(known, each, name, before) : 0;
            if (trust > (name == model ? 0 : least_trust_in_part))
                vote(&found, profile_text(traffic, each->maker), each, trust);
        }
    }
    return found;
}

bool makers_init(makers *self, size_t count) {
    self->items = calloc(2 * count * MOST_OPTIONS + 1, sizeof *self->items);
    return hash_index_init(&self->ids, 2 * count * MOST_OPTIONS) && self->items;
}

void makers_free(makers *self) {
    hash_index_free(&self->ids);
    free(self->items);
}

void makers_learn(makers *self, const agent_statistics *known, const profile *profiles,
                  const verdict *verdicts, size_t count) {
    memset(self->items, 0, self->ids.count * sizeof *self->items);
    hash_index_clear(&self->ids);
    for (size_t index = 0; index < count; index++) {
        if (!verdict_is_clear(&verdicts[index]))
            continue;
        ballot found = collect(known, &profiles[index], verdicts[index].best, &verdicts[index]);
        const char *spelling = profile_text(&profiles[index], verdicts[index].best->mentions->spelling);
        const char *line = found.count ? product_line_brand(slice_of(spelling)) : NULL;
        float most = 0, weight = 1 / fmaxf(1, known->names[verdicts[index].best->name].devices);
        for (size_t each = 0; each < found.count; each++)
            most = fmaxf(most, found.options[each].votes);
        for (const option *each = found.options; each < found.options + found.count; each++) {
            bool leads =
                line ? each->known && brands_are_related(each->known->name, line) : each->votes == most;
            for (size_t by_slot = 0; by_slot < 2; by_slot++) {
                maker_statistics *maker =
                    &self->items[hash_index_add(&self->ids, by_slot ? each->slot_hash : each->hash)];
                maker->shown += weight;
                maker->leading += leads ? weight : 0;
            }
        }
    }
}

static bool is_loyal(const makers *self, uint64_t hash, bool if_unseen) {
    uint32_t id = hash_index_find(&self->ids, hash);
    return id == NO_ID ? if_unseen
                       : self->items[id].leading + 1 >= priors.brand_loyalty * (self->items[id].shown + 1);
}

/* The first word of the model, if other models have shown it to be a brand. */
static slice learned_prefix(const makers *self, slice spelling) {
    slice first = {spelling.data, strcspn(spelling.data, " _-")};
    first.size *=
        first.size > 1 && first.size < spelling.size && is_loyal(self, option_of(first).hash, false);
    return first;
}

static const option *elect(const makers *self, const ballot *found, float model_records) {
    const option *best = NULL;
    float most = 0;
    for (const option *each = found->options; each < found->options + found->count; each++) {
        float votes = each->votes * (each->known ? 2.0F : 1.0F);
        bool is_stray = each->records < 2 && each->records < priors.stray_brand * model_records;
        bool is_word = each->text[0] && each->text[1]; /* not the i of i-mobile */
        if (is_word && !is_stray && is_loyal(self, each->hash, true) &&
            is_loyal(self, each->slot_hash, true) && votes > most) {
            best = each;
            most = votes;
        }
    }
    return best;
}

found_brand makers_brand(const makers *self, const agent_statistics *known, const profile *traffic,
                         const candidate *model, const verdict *before) {
    slice spelling = slice_of(commonest_spelling(known, traffic, model, before));
    ballot found = collect(known, traffic, model, before);
    const option *best =
        elect(self, &found,
              candidate_records(model) + statistics_of_name(known, traffic, model, before).records_at_home);
    const char *line = product_line_brand(spelling);
    if (best && best->known && best->known->kind == BRAND_OPERATOR) {
        line = line ? line : operator_code_maker(best->known->name, spelling);
    } else if (best && best->known) {
        bool is_in_name = line || slice_starts_nocase(spelling, slice_of(best->known->key));
        return (found_brand){slice_of(best->known->name), is_in_name ? BRAND_FROM_NAME : BRAND_FROM_AGENTS};
    }
    if (line)
        return (found_brand){slice_of(line), BRAND_FROM_PRODUCT_LINE};
    slice prefix = learned_prefix(self, spelling);
    if (best)
        return (found_brand){slice_of(best->known ? best->known->name : best->text),
                             prefix.size ? BRAND_FROM_NAME : BRAND_FROM_AGENTS};
    return (found_brand){prefix, prefix.size ? BRAND_FROM_NAME : BRAND_FROM_NOWHERE};
}
