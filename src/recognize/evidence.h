/* What the traffic showed: for each device key (a TAC) and each agent, hint, host and radio type, records and
 * handsets. It is recognition's partial result: adding and merging in any order gives the same evidence.
 *
 * Every record is in one agent sighting, which has the empty text if the record had no agent. Texts are
 * scrubbed: valid UTF-8 without control characters or ids. */
#pragma once

#include "model/record.h"
#include "model/scrub.h"
#include "model/spill.h"

enum { MOST_DEVICES = 5000000 };

/* A host's sighting counts its handsets, and has no codes; see hosts.h. These two stand for all of a device's
 * records that had a host, and for those whose host has no parent domain that enough handsets called. */
#define ANY_HOST "*"
#define RARE_HOST ""

typedef struct device {
    slice key;
    uint64_t records;
    handset_set handsets;          /* empty when every serial was masked */
    int64_t first_seen, last_seen; /* NO_TIME when unknown */
} device;

/* An estimate, so it is held to the records. */
static inline uint64_t device_handsets(const device *self) {
    uint64_t handsets = handset_set_estimate(&self->handsets);
    return MIN(handsets, self->records);
}

/* One text on one device. */
typedef struct sighting {
    uint32_t device, text;
    uint64_t records;
    handset_set shown_by;
} sighting;

/* 0 when the serials were masked. */
static inline double sighting_handsets(const sighting *self) {
    uint64_t handsets = handset_set_estimate(&self->shown_by);
    return (double)MIN(handsets, self->records);
}

typedef struct evidence evidence;

/* It never spills. */
evidence *evidence_new(void);
/* Past about `memory` bytes its sightings go to a spill. */
evidence *evidence_spilling(size_t memory, spill_opener *open);
/* Empty, and it spills to where `other` does. */
evidence *evidence_like(const evidence *other, size_t memory);
/* For a method's own rows, when a page is not whole. */
spill *evidence_open_spill(const evidence *self, tacit_error **error);
void evidence_free(evidence *self);

/* Adds a stored or transmitted sighting, whose text is already scrubbed. */
bool evidence_add_sighting(evidence *self, slice key, evidence_kind kind, slice text, uint64_t records,
                           const handset_set *handsets, tacit_error **error);
/* The same for an agent as version 1 stored it: with a sketch, and perhaps MODEL_HINT_MARK and a hint. */
bool evidence_add(evidence *self, slice key, slice agent, uint64_t records, const sketch *handsets,
                  tacit_error **error);
/* Adds what is known of a device beyond its sightings. `records` is ignored: agents bring their own. */
bool evidence_add_device(evidence *self, const device *added, tacit_error **error);
/* Adds all of `other`, which keeps its content. */
bool evidence_merge(evidence *self, evidence *other, tacit_error **error);
/* The same, faster, and `other` ends up empty. */
bool evidence_absorb(evidence *self, evidence *other, tacit_error **error);
size_t evidence_bytes(const evidence *self);
/* Then, after evidence_devices, several threads may read or encode it at once. */
bool evidence_is_in_memory(const evidence *self);

/* Sorted by key; valid until more is added. NULL only when out of memory. */
const device *evidence_devices(evidence *self, size_t *count, tacit_error **error);

/* A page's sightings of one kind. */
typedef struct page_part {
    /* devices[i] has sightings[starts[i]] up to sightings[starts[i + 1]]. Their `device` means nothing here.
     */
    const sighting *const *sightings;
    const size_t *starts;
    /* Indexed by a sighting's `text`, so that work on a text is done once a page. The numbering differs from
     * run to run, and some texts may be in no sighting. */
    const slice *texts;
    size_t text_count;
} page_part;

/* Consecutive devices with their sightings. */
typedef struct evidence_page {
    const device *devices;
    size_t first_device, device_count; /* devices[0] is number `first_device` of evidence_devices */
    page_part kinds[EVIDENCE_KINDS];
    bool is_whole; /* the only page, as it is unless the evidence spilled */
} evidence_page;

typedef struct sighting_list {
    const sighting *const *items;
    size_t count;
    const slice *texts;
} sighting_list;

static inline sighting_list page_sightings(const evidence_page *page, size_t index, evidence_kind kind) {
    const page_part *part = &page->kinds[kind];
    return (sighting_list){part->sightings + part->starts[index],
                           part->starts[index + 1] - part->starts[index], part->texts};
}

/* Writes the codes of at most `most` of a device's handsets, ascending, and returns how many. They are spread
 * evenly over `among`, or over all if it is NULL, and nobody can aim at them without knowing every other
 * handset. Where the agents have only version 1's sketches, they are among the few that those hold. */
size_t device_draw(const evidence_page *page, size_t index, const handset_set *among, size_t most,
                   handset_code *out);

typedef bool page_visitor(void *context, const evidence_page *page, tacit_error **error);

/* Visits every device, in order, in pages that fit the memory. It can be called again. The order of a
 * device's sightings depends on their texts alone. With `most`, a device shows only that many of each kind,
 * those with most handsets and then records, and is on exactly one page. With 0 it shows all, and may go on
 * at the start of the next page. */
bool evidence_read(evidence *self, size_t most, unsigned threads, page_visitor *visit, void *context,
                   tacit_error **error);
/* The same, faster, with each device's sightings in any order. */
bool evidence_read_strongest(evidence *self, size_t most, unsigned threads, page_visitor *visit,
                             void *context, tacit_error **error);

static inline bool evidence_read_unordered(evidence *self, page_visitor *visit, void *context,
                                           tacit_error **error) {
    return evidence_read_strongest(self, 0, 1, visit, context, error);
}
