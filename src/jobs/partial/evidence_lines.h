/* Evidence as lines, and back. */
#pragma once

#include "ingest/reader/inputs.h"
#include "jobs/partial/line.h"
#include "recognize/method.h"

/* Writes what the scan skipped, and whether it grouped by --key. */
bool notes_write(const inputs *all, line_writer *out, tacit_error **error);
/* Writes a line of `kind`, LINE_DEVICE or LINE_TOTAL, for each device. */
bool devices_write(evidence *seen, line_kind kind, line_writer *out, tacit_error **error);
bool sightings_write(evidence *seen, unsigned threads, line_writer *out, tacit_error **error);
/* The same for the same log, however it was cut, combined and reduced. Repositories store it: never change
 * it. The caller frees it. */
char *name_by_content(evidence *seen, tacit_error **error);

/* What `learn --format partial` has read. Starts as {0}. */
typedef struct collected {
    evidence *seen;
    char *first_version_name; /* name_by_content before agents were scrubbed again, if all lines are version
                                 1's */
    bool chained;             /* it ends the paper's chain, so `seen` has devices but not their agents */
    dictionary keys;
    struct collected_device *devices; /* by id in `keys` */
    size_t capacity;
} collected;

/* Reads every line, in any order, warns of the rows that were skipped, and adds to the totals in `all`. */
bool collected_read(collected *self, inputs *all, tacit_error **error);
/* Gives answers that were made from `seen` the chain's best keywords. They last as long as `self`. */
void collected_name(const collected *self, answers *found);
void collected_free(collected *self);
