#include "recognize/shard.h"

#include "recognize/evidence_table.h"

enum { STRIDE = 64 };

static bool add_pair(shard *self, packed_row row) {
    numbering *ids = &self->device_ids;
    size_t known = ids->count;
    uint32_t number = (uint32_t)(row >> PACKED_DEVICE_SHIFT);
    if (!numbering_reserve(ids, 1) || !RESERVE(self->devices, self->device_capacity, known + 1))
        return false;
    uint32_t id = numbering_add(ids, numbering_home(ids, number), number);
    if (id == known)
        self->devices[id] = (shard_device){number, {.first_seen = NO_TIME, .last_seen = NO_TIME}};
    sighting *pair = &self->sightings[self->pair_ids.count - 1];
    *pair = (sighting){.device = id,
                       .agent =
                           (uint32_t)((row ^ (uint64_t)number << PACKED_DEVICE_SHIFT) >> PACKED_AGENT_SHIFT)};
    sketch_clear(&pair->handsets);
    return true;
}

static bool add_handset(shard *self, sighting *pair, handset_code code) {
    handset_set *all = &self->devices[pair->device].seen.handsets;
    if (code < pair->handsets.codes[SKETCH_SIZE - 1])
        sketch_add(&pair->handsets, code);
    if (handset_set_has(all, code))
        return true;
    size_t before = handset_set_bytes(all);
    bool added = handset_set_add(all, code);
    self->handset_bytes += handset_set_bytes(all) - before;
    return added;
}

/* Several loops, so that each one's memory is on its way before the next needs it. */
static bool add_stride(shard *self, const packed_row *rows, const int64_t *times, size_t count) {
    numbering *ids = &self->pair_ids;
    if (!numbering_reserve(ids, count) ||
        !RESERVE(self->sightings, self->sighting_capacity, ids->count + count))
        return false;
    numbering_slot *homes[STRIDE];
    sighting *pairs[STRIDE];
    for (size_t row = 0; row < count; row++)
        __builtin_prefetch(homes[row] = numbering_home(ids, rows[row] >> PACKED_AGENT_SHIFT));
    for (size_t row = 0; row < count; row++) {
        size_t known = ids->count, id = numbering_add(ids, homes[row], rows[row] >> PACKED_AGENT_SHIFT);
        if (G_UNLIKELY(id == known) && !add_pair(self, rows[row]))
            return false;
        __builtin_prefetch(pairs[row] = &self->sightings[id]);
        __builtin_prefetch(&pairs[row]->handsets.codes[SKETCH_SIZE - 1]);
    }
    /* A handset in the pair's sketch is already in the device's set. Which are is a coin toss, so the
     * others are noted without a branch. */
    uint64_t others = 0;
    for (size_t row = 0; row < count; row++) {
        pairs[row]->records++;
        others |= (uint64_t)!sketch_has(&pairs[row]->handsets, (handset_code)rows[row]) << row;
    }
    for (; others; others &= others - 1)
        if (!add_handset(self, pairs[__builtin_ctzll(others)], (handset_code)rows[__builtin_ctzll(others)]))
            return false;
    for (size_t row = 0; times && row < count; row++)
        device_seen_at(&self->devices[pairs[row]->device].seen, times[row]);
    return true;
}

bool shard_add(shard *self, const packed_row *rows, const int64_t *times, size_t count) {
    for (size_t done = 0; done < count; done += STRIDE)
        if (!add_stride(self, rows + done, times ? times + done : NULL, MIN(STRIDE, count - done)))
            return false;
    return true;
}

size_t shard_bytes(const shard *self) {
    return numbering_bytes(&self->device_ids) + numbering_bytes(&self->pair_ids) +
           self->device_capacity * sizeof(shard_device) + self->sighting_capacity * sizeof(sighting) +
           self->handset_bytes;
}

void shard_free(shard *self) {
    for (size_t id = 0; id < self->device_ids.count; id++)
        handset_set_free(&self->devices[id].seen.handsets);
    free(self->devices);
    free(self->sightings);
    numbering_free(&self->device_ids);
    numbering_free(&self->pair_ids);
    *self = (shard){0};
}
