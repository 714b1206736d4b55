#include "base/error.h"
#include "recognize/evidence_table.h"

enum { PREFETCH_DISTANCE = 16 };

evidence *evidence_new(size_t memory) {
    evidence *self = g_new0(evidence, 1);
    self->memory = memory;
    return self;
}

static void forget_order(evidence *self) {
    free(g_steal_pointer(&self->sorted));
    free(g_steal_pointer(&self->ranks));
}

static void forget_sightings(evidence *self) {
    dictionary_free(&self->agents);
    numbering_free(&self->pairs);
    free(g_steal_pointer(&self->sightings));
    self->sighting_capacity = self->sighting_count = 0;
}

static void forget_all(evidence *self) {
    forget_order(self);
    forget_sightings(self);
    for (size_t id = 0; id < self->keys.count; id++)
        handset_set_free(&self->devices[id].handsets);
    free(self->devices);
    dictionary_free(&self->keys);
    spill_free(self->spilled);
    *self = (evidence){.memory = self->memory};
}

void evidence_free(evidence *self) {
    if (self)
        forget_all(self);
    g_free(self);
}

static size_t spillable_bytes(const evidence *self) {
    return dictionary_bytes(&self->agents) + numbering_bytes(&self->pairs) +
           self->sighting_capacity * sizeof(sighting);
}

size_t evidence_bytes(const evidence *self) {
    return spillable_bytes(self) + dictionary_bytes(&self->keys) + self->device_capacity * sizeof(device) +
           self->handset_bytes;
}

uint32_t evidence_device_id(evidence *self, slice key, tacit_error **error) {
    size_t known = self->keys.count;
    forget_order(self);
    if (known == MOST_DEVICES && dictionary_find(&self->keys, key) == NO_ID) {
        fail(error, "more than %d distinct TACs or keys, which is the limit; is it the right column?",
             MOST_DEVICES);
        return NO_ID;
    }
    uint32_t id =
        RESERVE(self->devices, self->device_capacity, known + 1) ? dictionary_add(&self->keys, key) : NO_ID;
    if (id == NO_ID)
        fail_memory(error);
    else if (id == known)
        self->devices[id] =
            (device){.key = self->keys.texts[id], .first_seen = NO_TIME, .last_seen = NO_TIME};
    return id;
}

bool evidence_spill(evidence *self, tacit_error **error) {
    if (!self->spilled && !(self->spilled = spill_new(error)))
        return false;
    for (size_t index = 0; index < self->sighting_count; index++) {
        const sighting *each = &self->sightings[index];
        slice codes = {(const char *)each->handsets.codes,
                       sketch_size(&each->handsets) * sizeof(handset_code)};
        spill_row row = {self->keys.texts[each->device], self->agents.texts[each->agent], each->records,
                         codes};
        if (!spill_add(self->spilled, &row, error))
            return false;
    }
    forget_sightings(self);
    return true;
}

static bool spill_if_full(evidence *self, tacit_error **error) {
    return !self->memory || spillable_bytes(self) <= self->memory || evidence_spill(self, error);
}

static uint64_t pair_key(uint32_t device_id, uint32_t agent_id) {
    return (uint64_t)device_id << 32 | agent_id;
}

static uint32_t number_pair(evidence *self, uint32_t device_id, uint32_t agent_id) {
    uint64_t key = pair_key(device_id, agent_id);
    return numbering_add(&self->pairs, numbering_home(&self->pairs, key), key);
}

static bool add_sighting(evidence *self, sighting added, tacit_error **error) {
    size_t count = self->sighting_count;
    if (!RESERVE(self->sightings, self->sighting_capacity, count + 1) ||
        !numbering_reserve(&self->pairs, count + 1 - self->pairs.count))
        return fail_memory(error);
    for (size_t index = self->pairs.count; index < count; index++)
        number_pair(self, self->sightings[index].device, self->sightings[index].agent);
    sighting *known = &self->sightings[number_pair(self, added.device, added.agent)];
    if (self->pairs.count > count) {
        *known = added;
        self->sighting_count++;
    } else {
        sketch_merge(&known->handsets, &added.handsets);
        known->records += added.records;
    }
    self->devices[added.device].records += added.records;
    return true;
}

bool evidence_add(evidence *self, slice key, slice agent, uint64_t records, const sketch *handsets,
                  tacit_error **error) {
    if (!records)
        return true;
    uint32_t device_id = evidence_device_id(self, key, error);
    if (device_id == NO_ID)
        return false;
    uint32_t agent_id = dictionary_add(&self->agents, agent);
    if (agent_id == NO_ID)
        return fail_memory(error);
    return add_sighting(self, (sighting){device_id, agent_id, records, *handsets}, error) &&
           spill_if_full(self, error);
}

bool evidence_add_device(evidence *self, const device *added, tacit_error **error) {
    uint32_t id = evidence_device_id(self, added->key, error);
    if (id == NO_ID)
        return false;
    device *known = &self->devices[id];
    device_seen_at(known, added->first_seen);
    device_seen_at(known, added->last_seen);
    size_t before = handset_set_bytes(&known->handsets);
    bool merged = handset_set_merge(&known->handsets, &added->handsets);
    self->handset_bytes += handset_set_bytes(&known->handsets) - before;
    return merged || fail_memory(error);
}

static bool add_page(void *context, const evidence_page *page, tacit_error **error) {
    for (size_t index = 0; index < page->device_count; index++)
        for (size_t row = page->starts[index]; row < page->starts[index + 1]; row++) {
            const sighting *each = page->sightings[row];
            if (!evidence_add(context, page->devices[index].key, page->agents[each->agent], each->records,
                              &each->handsets, error))
                return false;
        }
    return true;
}

/* The ids that `into` gives to the texts of `from`; NULL when out of memory. */
static uint32_t *translate(dictionary *into, const dictionary *from) {
    uint32_t *ids = malloc((from->count + 1) * sizeof *ids);
    for (size_t id = 0; ids && id < from->count; id++)
        if ((ids[id] = dictionary_add(into, from->texts[id])) == NO_ID)
            free(g_steal_pointer(&ids));
    return ids;
}

static bool merge_in_memory(evidence *self, const evidence *other, tacit_error **error) {
    uint32_t *device_ids = translate(&self->keys, &other->keys),
             *agent_ids = translate(&self->agents, &other->agents);
    bool ok = (device_ids && agent_ids) || fail_memory(error);
    for (size_t index = 0; ok && index < other->sighting_count; index++) {
        const sighting *each = &other->sightings[index],
                       *coming = &other->sightings[MIN(index + PREFETCH_DISTANCE, other->sighting_count - 1)];
        if (index)
            __builtin_prefetch(
                numbering_home(&self->pairs, pair_key(device_ids[coming->device], agent_ids[coming->agent])));
        ok = add_sighting(
            self, (sighting){device_ids[each->device], agent_ids[each->agent], each->records, each->handsets},
            error);
    }
    free(device_ids);
    free(agent_ids);
    return ok && spill_if_full(self, error);
}

bool evidence_merge(evidence *self, evidence *other, tacit_error **error) {
    for (size_t id = 0; id < other->keys.count; id++)
        if (!evidence_add_device(self, &other->devices[id], error))
            return false;
    return other->spilled ? evidence_read(other, 0, 1, add_page, self, error)
                          : merge_in_memory(self, other, error);
}

bool evidence_absorb(evidence *self, evidence *other, tacit_error **error) {
    if (self->keys.count) {
        bool merged = evidence_merge(self, other, error);
        forget_all(other);
        return merged;
    }
    evidence empty = *self;
    *self = *other;
    *other = empty;
    other->memory = self->memory;
    self->memory = empty.memory;
    return spill_if_full(self, error);
}

static int compare_keys(const void *left, const void *right, void *keys) {
    const slice *texts = keys;
    return slice_compare(texts[*(const uint32_t *)left], texts[*(const uint32_t *)right]);
}

const device *evidence_devices(evidence *self, size_t *count, tacit_error **error) {
    size_t size = *count = self->keys.count;
    if (self->sorted)
        return self->sorted;
    uint32_t *ids = malloc((size + 1) * sizeof *ids);
    self->sorted = malloc((size + 1) * sizeof *self->sorted);
    self->ranks = malloc((size + 1) * sizeof *self->ranks);
    if (ids && self->sorted && self->ranks) {
        for (uint32_t id = 0; id < size; id++)
            ids[id] = id;
        qsort_r(ids, size, sizeof *ids, compare_keys, self->keys.texts);
        for (uint32_t rank = 0; rank < size; rank++) {
            self->sorted[rank] = self->devices[ids[rank]];
            self->ranks[ids[rank]] = rank;
        }
    } else {
        forget_order(self);
        fail_memory(error);
    }
    free(ids);
    return self->sorted;
}
