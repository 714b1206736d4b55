#include "recognize/learned/lore.h"

#include "recognize/learned/cues.h"

#include <math.h>

/* Adds to `grown`, which is the same index, if there is one. */
static uint32_t number_of(const hash_index *ids, hash_index *grown, uint64_t hash) {
    uint32_t id = grown ? hash_index_add(grown, hash) : hash_index_find(ids, hash);
    return id == NO_ID ? 0 : id + 1;
}

static void bind(const lore *self, lore *grown, profile *traffic) {
    hash_index *slots = grown ? &grown->slot_ids : NULL;
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
         name++) {
        name->name = number_of(&self->name_ids, grown ? &grown->name_ids : NULL, name->hash);
        for (mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
            for (size_t level = 0; level < SLOT_LEVELS; level++)
                each->slots[level] =
                    each->slots[level] ? number_of(&self->slot_ids, slots, each->slots[level]) : 0;
        }
    }
}

void lore_bind(const lore *self, profile *traffic) {
    bind(self, NULL, traffic);
}

bool lore_init(lore *self, profile *profiles, size_t count) {
    enum { MOST_KEYS = 1 << 18 };
    *self = (lore){0};
    size_t names = 0;
    for (size_t index = 0; index < count; index++) {
        names += profiles[index].candidate_count;
        self->devices += (float)(profiles[index].candidate_count > 0);
    }
    if (!hash_index_init(&self->name_ids, MIN(names, MOST_KEYS)) ||
        !hash_index_init(&self->slot_ids, MIN(8 * names, MOST_KEYS)))
        return false;
    for (size_t index = 0; index < count; index++)
        bind(self, self, &profiles[index]);
    self->names = calloc(self->name_ids.count + 1, sizeof *self->names);
    self->slots = calloc(self->slot_ids.count + 1, sizeof *self->slots);
    return self->names && self->slots;
}

void lore_free(lore *self) {
    hash_index_free(&self->slot_ids);
    hash_index_free(&self->name_ids);
    free(self->slots);
    free(self->names);
}

static bool is_stray(const profile *traffic, const candidate *name, const verdict *found) {
    return verdict_is_clear(found) && name->voters & ~found->shared &&
           !candidates_nest(traffic, name, found->best);
}

static name_lore lesson_on_name(const profile *traffic, const candidate *name, const verdict *found) {
    name_lore lesson = {
        .shown = profile_handsets(traffic, name->voters), .strays = name->is_stray, .spread = 1};
    if (verdict_is_clear(found) && name == found->best) {
        lesson.devices = 1;
        lesson.handsets = traffic->handsets;
        lesson.shown_at_home = lesson.shown;
    }
    return lesson;
}

static void add_lesson(name_lore *sum, name_lore lesson, float sign) {
    sum->devices += sign * lesson.devices;
    sum->handsets += sign * lesson.handsets;
    sum->shown_at_home += sign * lesson.shown_at_home;
    sum->shown += sign * lesson.shown;
    sum->strays += sign * lesson.strays;
    sum->spread += sign * lesson.spread;
}

name_lore lore_of_name(const lore *self, const profile *traffic, const candidate *name,
                       const verdict *before) {
    name_lore others = self->names[name->name];
    if (before && name->name)
        add_lesson(&others, lesson_on_name(traffic, name, before), -1);
    return others;
}

renown lore_renown(const lore *self, const profile *traffic, const candidate *name, const verdict *before) {
    const float fewest_models = 30, greatest_say = 5;
    name_lore others = lore_of_name(self, traffic, name, before);
    bool is_known = others.devices > 0.5F;
    float rest = MAX(others.handsets, self->usual.all_phone_handsets - traffic->handsets);
    if (!is_known)
        return (renown){.share = 1 / (rest + fewest_models)};
    float scale = MIN(1, greatest_say / others.handsets);
    return (renown){(others.handsets + 1) / (rest + fewest_models), others.handsets / others.devices,
                    scale * others.shown_at_home, scale * MAX(0, others.handsets - others.shown_at_home)};
}

/* Only a device with several handsets is surely a phone, or surely a router. */
static void learn_habits(lore *self, const profile *traffic, const verdict *found) {
    enum { FEWEST_VOTERS = 4 };
    if (traffic->stand_ins)
        return;
    if (verdict_is_clear(found))
        habits_add_phone(&self->usual, traffic->handsets,
                         lore_renown(self, traffic, found->best, found).usual);
    bool is_router = found->finding == FINDING_GUESTS;
    if (voter_count(traffic->voters) >= FEWEST_VOTERS && (is_router || verdict_is_clear(found)))
        for (voter_set rest = traffic->voters; rest; rest &= rest - 1)
            habits_add_scene(&self->usual, is_router, found->scenes[first_voter(rest)]);
}

/* A device speaks once of a slot: its model first, so that a slot that ever held it is a hit. */
static void learn_slots(lore *self, const candidate *name, const verdict *found, uint32_t number) {
    float weight = 1 / MAX(1, self->names[found->best->name].devices);
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        for (size_t level = 0; level < SLOT_LEVELS && each->voters & ~found->shared; level++) {
            slot_lore *slot = &self->slots[each->slots[level]];
            if (slot->last_device != number)
                *(name == found->best ? &slot->hits : &slot->misses) += weight;
            slot->last_device = number;
        }
    }
}

void lore_learn(lore *self, profile *profiles, const verdict *verdicts, size_t count) {
    memset(self->names, 0, (self->name_ids.count + 1) * sizeof *self->names);
    memset(self->slots, 0, (self->slot_ids.count + 1) * sizeof *self->slots);
    for (size_t index = 0; index < count; index++)
        for (size_t each = 0; each < profiles[index].candidate_count; each++) {
            candidate *name = &profiles[index].candidates[each];
            name->is_stray = is_stray(&profiles[index], name, &verdicts[index]);
            add_lesson(&self->names[name->name], lesson_on_name(&profiles[index], name, &verdicts[index]), 1);
        }
    self->names[0] = (name_lore){0};
    self->usual = (habits){0};
    for (uint32_t index = 0; index < count; index++) {
        const verdict *found = &verdicts[index];
        learn_habits(self, &profiles[index], found);
        if (!verdict_is_clear(found))
            continue;
        learn_slots(self, found->best, found, index + 1);
        for (size_t each = 0; each < profiles[index].candidate_count; each++)
            learn_slots(self, &profiles[index].candidates[each], found, index + 1);
    }
    self->slots[0] = (slot_lore){0};
}

/* What is known of a slot, less one device's own lesson, outweighs a prior after a few models. */
static float update_trust(const slot_lore *slot, slot_lore own, float prior) {
    const float prior_weight = 2;
    float hits = MAX(0, slot->hits - own.hits), misses = MAX(0, slot->misses - own.misses);
    return (hits + prior_weight * prior) / (hits + misses + prior_weight);
}

float lore_trust(const lore *self, const mention *where, const candidate *name, const verdict *before) {
    const float greatest_trust = 0.995F;
    float trust = cue_prior(where->cue);
    if (where->cue == CUE_HINT)
        return trust;
    slot_lore own = {0};
    if (verdict_is_clear(before) && where->voters & ~before->shared)
        *(name == before->best ? &own.hits : &own.misses) = 1;
    trust = update_trust(&self->slots[where->slots[SLOT_BROAD]], own, trust);
    trust = update_trust(&self->slots[where->slots[SLOT_NARROW]], own, trust);
    float head = update_trust(&self->slots[where->slots[SLOT_HEAD]], own, trust);
    float tail = update_trust(&self->slots[where->slots[SLOT_TAIL]], own, trust);
    return MIN(greatest_trust, where->slots[SLOT_HEAD] && where->slots[SLOT_TAIL] ? MIN(head, tail)
                               : where->slots[SLOT_HEAD]                          ? head
                                                                                  : tail);
}
