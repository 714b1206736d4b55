/* The counts of some of a tally's devices: few enough to stay in a core's cache while many rows are added. */
#pragma once

#include "base/numbering.h"
#include "recognize/evidence.h"

/* A record's evidence of one kind in one word: its device's number, its text's id, its handset's code. */
typedef uint64_t packed_row;

enum { PACKED_TEXT_SHIFT = 16, PACKED_DEVICE_SHIFT = 37 };

static inline packed_row row_pack(uint32_t device_number, uint32_t text_id, handset_code code) {
    return (uint64_t)device_number << PACKED_DEVICE_SHIFT | (uint64_t)text_id << PACKED_TEXT_SHIFT | code;
}

typedef struct shard_pairs {
    numbering ids;
    struct shard_pair *items;
    size_t capacity;
} shard_pairs;

/* Starts as {0}. */
typedef struct shard {
    numbering device_ids;
    struct shard_device *devices;
    size_t device_capacity, code_bytes;
    shard_pairs kinds[EVIDENCE_KINDS];
} shard;

/* `times` has one for each row, or is NULL. Agents' rows also count for their devices. False when out of
 * memory. */
bool shard_add(shard *self, evidence_kind kind, const packed_row *rows, const int64_t *times, size_t count);
size_t shard_bytes(const shard *self);

uint32_t shard_device_number(const shard *self, size_t index);
/* These two write all but the keys to zeroed places, and are false when out of memory. A sighting's device is
 * its place among the shard's plus `first_device`. */
bool shard_list_devices(const shard *self, device *out);
bool shard_list_sightings(const shard *self, evidence_kind kind, size_t first_device, sighting *out);
/* Leaves it empty. */
void shard_free(shard *self);
