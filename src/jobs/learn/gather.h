/* Counts the records of a scan into evidence: a tally that all workers share, emptied into a total when full.
 */
#pragma once

#include "ingest/reader/scan.h"
#include "recognize/tally.h"

typedef struct gather gather;

/* Keeps within the `memory` option, with the total spilling past its share. */
gather *gather_new(const tacit_options *options);
/* One of `shares` that keep within it together. */
gather *gather_new_sharing(const tacit_options *options, unsigned shares);
/* One that remembers hosts from each gather_finish to the next; see host_memory. */
gather *gather_new_stream(const tacit_options *options);
/* As tally_add. */
bool gather_add(gather *self, unsigned worker, const record_batch *records, tacit_error **error);
/* A scan_job's `take`, with the gather as its context. */
bool gather_take(void *context, const scan_step *step, tacit_error **error);
/* Everything counted since the last call, for the caller to free. */
evidence *gather_finish(gather *self, tacit_error **error);
void gather_free(gather *self);

/* Empty evidence with the share of the `memory` option that is its own. */
evidence *evidence_for(const tacit_options *options);
