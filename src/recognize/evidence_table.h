/* The inside of evidence, for the files that fill and page it. */
#pragma once

#include "base/dictionary.h"
#include "base/numbering.h"
#include "recognize/evidence.h"
#include "store/spill.h"

struct evidence {
    dictionary keys;
    device *devices; /* by key id */
    size_t device_capacity;
    size_t handset_bytes;

    dictionary agents;
    sighting *sightings;
    size_t sighting_count, sighting_capacity;
    numbering pairs; /* finds sightings; it catches up with those appended in bulk only when it is needed */

    size_t memory;
    spill *spilled; /* sightings that left memory; devices never do */

    device *sorted;  /* evidence_devices, or NULL when out of date */
    uint32_t *ranks; /* by key id: the place in `sorted` */
};

static inline void device_seen_at(device *self, int64_t time) {
    if (time == NO_TIME)
        return;
    self->first_seen = self->first_seen == NO_TIME ? time : MIN(self->first_seen, time);
    self->last_seen = MAX(self->last_seen, time);
}

/* NO_ID on failure. */
uint32_t evidence_device_id(evidence *self, slice key, tacit_error **error);
/* Moves the sightings in memory to the spill. */
bool evidence_spill(evidence *self, tacit_error **error);
