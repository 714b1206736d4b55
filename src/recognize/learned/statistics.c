/* Each round, every device with a clear model says of each of its slots whether the model stood there. A
 * slot's trust is then a convention's prior, updated by ever narrower slots: the place in any app, the place
 * in this app, and that place beside this word. This is how apps' own formats are found. */
#include "recognize/learned/statistics.h"

#include "base/parallel.h"

#include <assert.h>

static void bind_names(agent_statistics *self, bool may_add, profile *traffic) {
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count; name++)
        name->name = hash_index_number(&self->name_ids, may_add, name->hash);
}

static void bind_slots(agent_statistics *self, bool may_add, profile *traffic) {
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count; name++)
        for (mention *each = name->mentions; each < name->mentions + name->mention_count; each++)
            for (size_t level = SLOT_NARROW; level < SLOT_LEVELS; level++)
                hash_index_prefetch(&self->slot_ids, each->slots[level]);
    for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count; name++)
        for (mention *each = name->mentions; each < name->mentions + name->mention_count; each++)
            for (uint32_t *slot = each->slots; slot < each->slots + SLOT_LEVELS; slot++)
                *slot = *slot ? hash_index_number(&self->slot_ids, may_add, *slot) : 0;
}

void statistics_bind(agent_statistics *self, profile *traffic) {
    bind_names(self, false, traffic);
    bind_slots(self, false, traffic);
}

/* Names and slots each have a thread, which takes the devices in order, so that sums never differ. */
enum { NAMES_STEP, SLOTS_STEP, STEPS };

typedef struct round_data {
    agent_statistics *learner;
    profile *profiles;
    const verdict *verdicts;
    size_t count;
} round_data;

static bool bind_step(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                      tacit_error **error G_GNUC_UNUSED) {
    const round_data *all = context;
    for (size_t index = 0; index < all->count; index++)
        (step == NAMES_STEP ? bind_names : bind_slots)(all->learner, true, &all->profiles[index]);
    return true;
}

bool statistics_init(agent_statistics *self, profile *profiles, size_t count, bool binds_others,
                     unsigned threads) {
    enum { MOST_KEYS = 1 << 18 };
    *self = (agent_statistics){.threads = threads};
    size_t names = 0;
    for (size_t index = 0; index < count; index++) {
        names += profiles[index].candidate_count;
        self->devices += (float)(profiles[index].candidate_count > 0);
    }
    if (!hash_index_init(&self->name_ids, MIN(names, MOST_KEYS)) ||
        !hash_index_init(&self->slot_ids, MIN(8 * names, MOST_KEYS)))
        return false;
    parallel_for(threads, STEPS, bind_step, &(round_data){self, profiles, NULL, count}, NULL);
    self->name_count = self->name_ids.count + 1;
    self->slot_count = self->slot_ids.count + 1;
    if (!binds_others) {
        hash_index_free(&self->name_ids);
        hash_index_free(&self->slot_ids);
    }
    self->names = slots_new(self->name_count, sizeof *self->names);
    self->slots = slots_new(self->slot_count, sizeof *self->slots);
    return self->names && self->slots;
}

void statistics_free(agent_statistics *self) {
    hash_index_free(&self->slot_ids);
    hash_index_free(&self->name_ids);
    free(self->slots);
    free(self->names);
}

bool candidates_nest(const profile *traffic, const candidate *left, const candidate *right) {
    const candidate *longer = left->key_size > right->key_size ? left : right,
                    *shorter = longer == left ? right : left;
    const char *at = profile_text(traffic, longer->key), *part = profile_text(traffic, shorter->key);
    /* Keys are too short to repay the setting up of strstr. */
    for (const char *last = at + (longer->key_size - shorter->key_size); at <= last; at++)
        if ((*at == *part || !*part) && !memcmp(at, part, shorter->key_size))
            return true;
    return false;
}

float candidate_records(const candidate *self) {
    float records = 0;
    for (size_t index = 0; index < self->mention_count; index++)
        records += (float)self->mentions[index].records;
    return records;
}

static bool is_stray(const profile *traffic, const candidate *name, const verdict *found) {
    return verdict_is_clear(found) && name->voters & ~found->shared &&
           !candidates_nest(traffic, name, found->best);
}

static name_statistics contribution(const profile *traffic, const candidate *name, const verdict *found) {
    name_statistics added = {
        .shown = profile_handsets(traffic, name->voters), .strays = name->is_stray, .spread = 1};
    if (verdict_is_clear(found) && name == found->best) {
        added.devices = 1;
        added.handsets = traffic->handsets;
        added.shown_at_home = added.shown;
        added.records_at_home = candidate_records(name);
        added.radios[traffic->radio] = traffic->handsets;
    }
    return added;
}

static void add_contribution(name_statistics *sum, name_statistics added, float sign) {
    sum->devices += sign * added.devices;
    sum->handsets += sign * added.handsets;
    sum->shown_at_home += sign * added.shown_at_home;
    sum->shown += sign * added.shown;
    sum->strays += sign * added.strays;
    sum->spread += sign * added.spread;
    sum->records_at_home += sign * added.records_at_home;
    for (size_t radio = 0; radio < RADIO_TYPES; radio++)
        sum->radios[radio] += sign * added.radios[radio];
}

void statistics_prefetch(const agent_statistics *self, const profile *traffic) {
    for (const candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
         name++) {
        __builtin_prefetch(&self->names[name->name]);
        __builtin_prefetch(&self->names[name->name].radios[RADIO_TYPES - 1]);
        for (size_t level = SLOT_NARROW; level < SLOT_LEVELS; level++)
            __builtin_prefetch(&self->slots[name->mentions->slots[level]]);
    }
}

name_statistics statistics_of_name(const agent_statistics *self, const profile *traffic,
                                   const candidate *name, const verdict *before) {
    name_statistics others = self->names[name->name];
    if (before && name->name)
        add_contribution(&others, contribution(traffic, name, before), -1);
    return others;
}

/* A device speaks once of a slot: its model first, so that a slot that ever held it is a hit. */
static void learn_slots(agent_statistics *self, const candidate *name, const verdict *found, uint32_t number,
                        float weight) {
    for (const mention *each = name->mentions; each < name->mentions + name->mention_count; each++) {
        for (size_t level = 0; level < SLOT_LEVELS && each->voters & ~found->shared; level++) {
            slot_statistics *slot = &self->slots[each->slots[level]];
            if (slot->last_device != number)
                *(name == found->best ? &slot->hits : &slot->misses) += weight;
            slot->last_device = number;
        }
    }
}

static void learn_all_names(const round_data *all) {
    agent_statistics *self = all->learner;
    memset(self->names, 0, self->name_count * sizeof *self->names);
    memset(self->class_handsets, 0, sizeof self->class_handsets);
    self->has_models = false;
    for (size_t index = 0; index < all->count; index++) {
        profile *traffic = &all->profiles[index];
        self->has_models |= verdict_is_clear(&all->verdicts[index]);
        for (size_t which = 0; which < CLASSES && verdict_is_clear(&all->verdicts[index]); which++)
            self->class_handsets[which] += all->verdicts[index].classes[which] * traffic->handsets;
        for (candidate *name = traffic->candidates; name < traffic->candidates + traffic->candidate_count;
             name++) {
            name->is_stray = is_stray(traffic, name, &all->verdicts[index]);
            add_contribution(&self->names[name->name], contribution(traffic, name, &all->verdicts[index]), 1);
        }
    }
    self->names[0] = (name_statistics){0};
}

/* The devices of one model share one vote. */
static void learn_all_slots(const round_data *all) {
    agent_statistics *self = all->learner;
    uint32_t *devices = g_new0(uint32_t, self->name_count);
    for (const verdict *found = all->verdicts; found < all->verdicts + all->count; found++)
        if (verdict_is_clear(found) && found->best->name)
            devices[found->best->name]++;
    memset(self->slots, 0, self->slot_count * sizeof *self->slots);
    for (uint32_t index = 0; index < all->count; index++) {
        const verdict *found = &all->verdicts[index];
        if (!verdict_is_clear(found))
            continue;
        float weight = 1 / (float)MAX(1, devices[found->best->name]);
        learn_slots(self, found->best, found, index + 1, weight);
        for (size_t each = 0; each < all->profiles[index].candidate_count; each++)
            learn_slots(self, &all->profiles[index].candidates[each], found, index + 1, weight);
    }
    self->slots[0] = (slot_statistics){0};
    g_free(devices);
}

static bool learn_step(void *context, size_t step, unsigned worker G_GNUC_UNUSED,
                       tacit_error **error G_GNUC_UNUSED) {
    (step == NAMES_STEP ? learn_all_names : learn_all_slots)(context);
    return true;
}

void statistics_learn(agent_statistics *self, profile *profiles, const verdict *verdicts, size_t count) {
    parallel_for(self->threads, STEPS, learn_step, &(round_data){self, profiles, verdicts, count}, NULL);
}

/* What is known of a slot, less one device's own say, outweighs a prior after a few models. */
static float update_trust(const slot_statistics *slot, slot_statistics own, float prior) {
    float hits = MAX(0, slot->hits - own.hits), misses = MAX(0, slot->misses - own.misses);
    assert(prior >= 0 && prior <= 1);
    return (hits + priors.slot_weight * prior) / (hits + misses + priors.slot_weight);
}

float slot_trust(const agent_statistics *self, const mention *where, const candidate *name,
                 const verdict *before) {
    float trust = priors.trust[where->cue];
    if (where->cue == CUE_HINT)
        return trust;
    slot_statistics own = {0};
    if (verdict_is_clear(before) && where->voters & ~before->shared)
        *(name == before->best ? &own.hits : &own.misses) = 1;
    trust = update_trust(&self->slots[where->slots[SLOT_BROAD]], own, trust);
    trust = update_trust(&self->slots[where->slots[SLOT_NARROW]], own, trust);
    float head = update_trust(&self->slots[where->slots[SLOT_HEAD]], own, trust);
    float tail = update_trust(&self->slots[where->slots[SLOT_TAIL]], own, trust);
    return MIN(priors.greatest_trust, where->slots[SLOT_HEAD] && where->slots[SLOT_TAIL] ? MIN(head, tail)
                                      : where->slots[SLOT_HEAD]                          ? head
                                                                                         : tail);
}
