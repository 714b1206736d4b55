#include "recognize/learned/lore.h"

#include "base/parallel.h"
#include "recognize/learned/cues.h"

#include <math.h>

static uint32_t number_of(hash_index *ids, bool may_add, uint64_t hash) {
    uint32_t id = may_add ? hash_index_add(ids, hash) : hash_index_find(ids, hash);
    return id == NO_ID ? 0 : id + 1;
}

static void bind_names(lore *self, bool may_add, profile *traffic) {
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count; name++)
        name->name = number_of(&self->name_ids, may_add, name->hash);
}

static void bind_slots(lore *self, bool may_add, profile *traffic) {
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count; name++)
        for (mention *each = name->mentions; each < name->mentions + name->mention_count; each++)
            for (uint32_t *slot = each->slots; slot < each->slots + SLOT_LEVELS; slot++)
                *slot = *slot ? number_of(&self->slot_ids, may_add, *slot) : 0;
}

void lore_bind(lore *self, profile *traffic) {
    bind_names(self, false, traffic);
    bind_slots(self, false, traffic);
}

/* Names and slots each have a thread, which takes the devices in order, so that sums never differ. */
enum { NAMES_STEP, SLOTS_STEP, STEPS };

typedef struct lesson {
    lore *learner;
    profile *profiles;
    const verdict *verdicts;
    size_t count;
} lesson;

static bool bind_step(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                      tacit_error **error G_GNUC_UNUSED) {
    const lesson *all = context;
    for (size_t index = 0; index < all->count; index++)
        (step == NAMES_STEP ? bind_names : bind_slots)(all->learner, true, &all->profiles[index]);
    return true;
}

bool lore_init(lore *self, profile *profiles, size_t count, unsigned threads) {
    enum { MOST_KEYS = 1 << 18 };
    *self = (lore){.threads = threads};
    size_t names = 0;
    for (size_t index = 0; index < count; index++) {
        names += profiles[index].candidate_count;
        self->devices += (float)(profiles[index].candidate_count > 0);
    }
    if (!hash_index_init(&self->name_ids, MIN(names, MOST_KEYS)) ||
        !hash_index_init(&self->slot_ids, MIN(8 * names, MOST_KEYS)))
        return false;
    parallel_for(threads, STEPS, bind_step, &(lesson){self, profiles, NULL, count}, NULL);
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
    name_lore taught = {
        .shown = profile_handsets(traffic, name->voters), .strays = name->is_stray, .spread = 1};
    if (verdict_is_clear(found) && name == found->best) {
        taught.devices = 1;
        taught.handsets = traffic->handsets;
        taught.shown_at_home = taught.shown;
    }
    return taught;
}

static void add_lesson(name_lore *sum, name_lore taught, float sign) {
    sum->devices += sign * taught.devices;
    sum->handsets += sign * taught.handsets;
    sum->shown_at_home += sign * taught.shown_at_home;
    sum->shown += sign * taught.shown;
    sum->strays += sign * taught.strays;
    sum->spread += sign * taught.spread;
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
static void learn_slots(lore *self, const candidate *name, const verdict *found, uint32_t number,
                        float weight) {
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        for (size_t level = 0; level < SLOT_LEVELS && each->voters & ~found->shared; level++) {
            slot_lore *slot = &self->slots[each->slots[level]];
            if (slot->last_device != number)
                *(name == found->best ? &slot->hits : &slot->misses) += weight;
            slot->last_device = number;
        }
    }
}

static void learn_all_names(const lesson *all) {
    lore *self = all->learner;
    memset(self->names, 0, (self->name_ids.count + 1) * sizeof *self->names);
    for (size_t index = 0; index < all->count; index++) {
        profile *traffic = &all->profiles[index];
        for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
             name++) {
            name->is_stray = is_stray(traffic, name, &all->verdicts[index]);
            add_lesson(&self->names[name->name], lesson_on_name(traffic, name, &all->verdicts[index]), 1);
        }
    }
    self->names[0] = (name_lore){0};
    self->usual = (habits){0};
    for (size_t index = 0; index < all->count; index++)
        learn_habits(self, &all->profiles[index], &all->verdicts[index]);
}

/* The devices of one model share one vote. */
static void learn_all_slots(const lesson *all) {
    lore *self = all->learner;
    uint32_t *devices = g_new0(uint32_t, self->name_ids.count + 1);
    for (const verdict *found = all->verdicts; found < all->verdicts + all->count; found++)
        if (verdict_is_clear(found) && found->best->name)
            devices[found->best->name]++;
    memset(self->slots, 0, (self->slot_ids.count + 1) * sizeof *self->slots);
    for (uint32_t index = 0; index < all->count; index++) {
        const verdict *found = &all->verdicts[index];
        if (!verdict_is_clear(found))
            continue;
        float weight = 1 / (float)MAX(1, devices[found->best->name]);
        learn_slots(self, found->best, found, index + 1, weight);
        for (size_t each = 0; each < all->profiles[index].candidate_count; each++)
            learn_slots(self, &all->profiles[index].candidates[each], found, index + 1, weight);
    }
    self->slots[0] = (slot_lore){0};
    g_free(devices);
}

static bool learn_step(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                       tacit_error **error G_GNUC_UNUSED) {
    (step == NAMES_STEP ? learn_all_names : learn_all_slots)(context);
    return true;
}

void lore_learn(lore *self, profile *profiles, const verdict *verdicts, size_t count) {
    parallel_for(self->threads, STEPS, learn_step, &(lesson){self, profiles, verdicts, count}, NULL);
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
