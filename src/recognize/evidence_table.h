/* The inside of evidence, for the files that fill and page it. */
#pragma once

#include "base/dictionary.h"
#include "base/spill.h"
#include "recognize/evidence.h"

struct evidence {
    dictionary keys;
    device *devices; /* by key id */
    size_t device_capacity;
    size_t handset_bytes;

    dictionary agents;
    sighting *slots; /* open addressing; a free slot has no records */
    size_t slot_count, sighting_count;
    uint64_t multiplier; /* random and odd */

    size_t memory;
    spill *spilled; /* sightings that left memory; devices never do */

    device *sorted;  /* evidence_devices, or NULL when out of date */
    uint32_t *ranks; /* by key id: the place in `sorted` */
};

static inline sighting *evidence_home_slot(const evidence *self, uint32_t device_id, uint32_t agent_id) {
    uint64_t hash = ((uint64_t)device_id << 32 | agent_id) * self->multiplier;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
    return &self->slots[hash >> 32 & (self->slot_count - 1)];
}

/* The pair's sighting, to which the caller must add a record. evidence_reserve must have made room. */
static inline sighting *evidence_claim(evidence *self, sighting *home, uint32_t device_id,
                                       uint32_t agent_id) {
    for (sighting *slot = home;; slot = slot + 1 < self->slots + self->slot_count ? slot + 1 : self->slots) {
        if (!slot->records) {
            slot->device = device_id;
            slot->agent = agent_id;
            sketch_clear(&slot->handsets);
            self->sighting_count++;
            return slot;
        }
        if (slot->device == device_id && slot->agent == agent_id)
            return slot;
    }
}

static inline void device_seen_at(device *self, int64_t time) {
    if (time == NO_TIME)
        return;
    self->first_seen = self->first_seen == NO_TIME ? time : MIN(self->first_seen, time);
    self->last_seen = MAX(self->last_seen, time);
}

/* Call it before every change. */
bool evidence_reserve(evidence *self, size_t more_sightings, tacit_error **error);
/* NO_ID on failure. */
uint32_t evidence_device_id(evidence *self, slice key, tacit_error **error);
/* Moves the sightings in memory to the spill. */
bool evidence_spill(evidence *self, tacit_error **error);
