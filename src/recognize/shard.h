/* The counts of some of a tally's devices: few enough to stay in a core's cache while many rows are added. */
#pragma once

#include "base/numbering.h"
#include "recognize/evidence.h"

/* A record in one word: its device's number, then its agent's id, then its handset's code. */
typedef uint64_t packed_row;

enum { PACKED_AGENT_SHIFT = 16, PACKED_DEVICE_SHIFT = 37 };

static inline packed_row row_pack(uint32_t device_number, uint32_t agent_id, handset_code code) {
    return (uint64_t)device_number << PACKED_DEVICE_SHIFT | (uint64_t)agent_id << PACKED_AGENT_SHIFT | code;
}

typedef struct shard_device {
    uint32_t number;
    device seen; /* without its key and records */
} shard_device;

/* Starts as {0}. */
typedef struct shard {
    numbering device_ids, pair_ids;
    shard_device *devices;
    sighting *sightings; /* their `device` is an index into `devices` */
    size_t device_capacity, sighting_capacity, handset_bytes;
} shard;

/* `times` has one for each row, or is NULL. False when out of memory. */
bool shard_add(shard *self, const packed_row *rows, const int64_t *times, size_t count);
size_t shard_bytes(const shard *self);
/* Leaves it empty. */
void shard_free(shard *self);
