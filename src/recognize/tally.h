/* The fast way from records to evidence: count first, tokenise later.
 *
 * A worker turns each kind of evidence in a record into one word, and queues it for its device's shard. A
 * full queue is counted at once, so a shard's tables come into the cache once for thousands of rows, and
 * threads share all tables. Queues and caches start small, so that a few rows cost little. */
#pragma once

#include "base/cpu.h"
#include "recognize/evidence.h"

typedef struct tally tally;

/* `memory` sizes its caches and says when it is full. */
tally *tally_new(size_t memory, unsigned workers, simd_level simd);
/* Scrubs and counts the records. Different workers may call it at once. */
bool tally_add(tally *self, unsigned worker, const record_batch *records, tacit_error **error);
/* Once it does, each worker may add one more batch before tally_make_room. */
bool tally_needs_room(const tally *self);
/* These two run while nobody adds. The first grows, or else flushes. The second moves what was counted into
 * `total`, but hosts, whose sightings still have codes, into `calls`: see hosts.h. */
bool tally_make_room(tally *self, evidence *total, evidence *calls, tacit_error **error);
bool tally_flush(tally *self, evidence *total, evidence *calls, tacit_error **error);
void tally_free(tally *self);
