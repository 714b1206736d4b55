/* The inside of evidence, for the files that fill, page and encode it. */
#pragma once

#include "base/dictionary.h"
#include "base/numbering.h"
#include "recognize/evidence.h"

/* The sightings of one kind. Starts as {0}. */
typedef struct sighting_table {
    dictionary texts;
    sighting *rows;
    size_t count, capacity, handset_bytes;
    numbering pairs; /* finds rows; it catches up with those appended in bulk only when it is needed */
} sighting_table;

size_t sighting_table_bytes(const sighting_table *self);
/* Makes room for many rows that are about to come. False when out of memory. */
bool sighting_table_reserve(sighting_table *self, size_t count);
void sighting_table_free(sighting_table *self);

struct evidence {
    dictionary keys;
    device *devices; /* by key id */
    size_t device_capacity;
    size_t handset_bytes;

    sighting_table tables[EVIDENCE_KINDS];

    size_t memory;
    spill_opener *open_spill;
    /* Sightings that left memory, by key and then by a byte for the kind and the text. Devices never do. */
    spill *spilled;

    device *sorted;  /* evidence_devices, or NULL when out of date */
    uint32_t *ranks; /* by key id: the place in `sorted` */
};

static inline void widen_span(int64_t *first, int64_t *last, int64_t time) {
    if (time == NO_TIME)
        return;
    *first = *first == NO_TIME ? time : MIN(*first, time);
    *last = MAX(*last, time);
}

/* NO_ID on failure. */
uint32_t evidence_device_id(evidence *self, slice key, tacit_error **error);
/* Adds a sighting whose ids are this evidence's, and returns the sum, or NULL when out of memory. It never
 * spills. */
const sighting *evidence_add_numbered(evidence *self, evidence_kind kind, const sighting *added);
bool evidence_is_full(const evidence *self);
/* Moves the sightings in memory to the spill. Their texts keep their ids only if `keeps_texts`. */
bool evidence_spill(evidence *self, bool keeps_texts, tacit_error **error);
