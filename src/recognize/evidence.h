/* What the traffic showed: for each device key (a TAC) and scrubbed agent, records and handsets.
 * It is recognition's partial result: adding and merging in any order gives the same evidence. */
#pragma once

#include "model/record.h"

#include <tacit/core.h>

enum { MOST_DEVICES = 5000000 };

/* An agent's text is valid UTF-8 without control characters, except that a record with a Sec-CH-UA-Model
 * column has this mark and the column's value after its agent. */
#define MODEL_HINT_MARK "\nSec-CH-UA-Model: "

typedef struct device {
    slice key;
    uint64_t records;
    handset_set handsets;          /* empty when every serial was masked */
    int64_t first_seen, last_seen; /* NO_TIME when unknown */
} device;

/* One agent on one device. */
typedef struct sighting {
    uint32_t device, agent;
    uint64_t records;
    sketch handsets;
} sighting;

typedef struct evidence evidence;

/* Past about `memory` bytes it spills to a temporary file; 0 means never. */
evidence *evidence_new(size_t memory);
void evidence_free(evidence *self);

/* Adds a stored or transmitted sighting. The agent is already scrubbed. */
bool evidence_add(evidence *self, slice key, slice agent, uint64_t records, const sketch *handsets,
                  tacit_error **error);
/* Adds what is known of a device beyond its sightings. `records` is ignored: sightings bring their own. */
bool evidence_add_device(evidence *self, const device *added, tacit_error **error);
/* Adds all of `other`, which keeps its content. */
bool evidence_merge(evidence *self, evidence *other, tacit_error **error);
/* The same, faster, and `other` ends up empty. */
bool evidence_absorb(evidence *self, evidence *other, tacit_error **error);
size_t evidence_bytes(const evidence *self);

/* Sorted by key; valid until more is added. NULL only when out of memory. */
const device *evidence_devices(evidence *self, size_t *count, tacit_error **error);

/* Consecutive devices with their sightings. */
typedef struct evidence_page {
    const device *devices;
    size_t first_device, device_count; /* devices[0] is number `first_device` of evidence_devices */
    /* devices[i] has sightings[starts[i]] up to sightings[starts[i + 1]]. Their order depends on their
     * agents' text alone. Their `device` field means nothing here. */
    const sighting *const *sightings;
    const size_t *starts;
    /* Indexed by a sighting's `agent`, so that work on a text is done once a page. The numbering differs from
     * run to run, and some agents may be in no sighting. */
    const slice *agents;
    size_t agent_count;
    bool is_whole; /* the only page, as it is unless the evidence spilled */
} evidence_page;

typedef bool page_visitor(void *context, const evidence_page *page, tacit_error **error);

/* Visits every device, in order, in pages that fit the memory. It can be called again.
 * With `most_agents`, a device shows only that many agents, those with most handsets and then records, and is
 * on exactly one page. With 0 it shows all, and may go on at the start of the next page. */
bool evidence_read(evidence *self, size_t most_agents, unsigned threads, page_visitor *visit, void *context,
                   tacit_error **error);
/* The same with all agents, faster, and with each device's sightings in any order. */
bool evidence_read_unordered(evidence *self, page_visitor *visit, void *context, tacit_error **error);
