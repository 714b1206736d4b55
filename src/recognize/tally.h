/* The fast way from records to evidence: count first, tokenise later.
 *
 * A worker turns each record into one word and queues it for its device's shard. A full queue is counted at
 * once, so a shard's tables come into the cache once for thousands of rows, and threads share all tables. */
#pragma once

#include "base/cpu.h"
#include "recognize/evidence.h"

typedef struct tally tally;

/* `memory` sizes its caches and says when it is full. */
tally *tally_new(size_t memory, unsigned workers, simd_level simd);
/* Scrubs and counts the records, at most 256. Different workers may call it at once. */
bool tally_add(tally *self, unsigned worker, const record *records, size_t count, tacit_error **error);
/* Once it is, each worker may add one more batch before a flush. */
bool tally_is_full(const tally *self);
/* Moves what it has counted into `total`, while nobody adds. */
bool tally_flush(tally *self, evidence *total, tacit_error **error);
void tally_free(tally *self);
