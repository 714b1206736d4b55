/* From blocks to batches of records, with the counts of what was read. Batch jobs and streams both read logs
 * here. */
#pragma once

#include "ingest/log/log.h"
#include "ingest/reader/block.h"

/* A section's binding. */
typedef struct log_section {
    log_columns columns;
    void *job; /* the job's own `section_size` bytes, zeroed */
} log_section;

typedef struct scan_step {
    unsigned worker; /* below options_threads, for indexing scratch memory */
    const row_block *from;
    const log_section *bound;
    const rows *batch;
    const record_batch *records;
} scan_step;

typedef bool record_taker(void *context, const scan_step *step, tacit_error **error);

/* Starts as {0}. */
typedef struct read_counts {
    uint64_t rows, with_evidence, zeros_restored;
    skips skipped;
    skips unread; /* values that were left out of rows that were kept */
} read_counts;

/* Adds counts whose lines follow line `offset`. */
void read_counts_add(read_counts *self, const read_counts *more, uint64_t offset);
/* Warns of the rows that were skipped or mended in the named input. `place` is "line" or "row". */
void read_counts_report(const read_counts *self, const tacit_options *options, const char *name,
                        const char *place);
/* Why the rows are of no use, which suggests a wrong column; NULL if one was, or none has come. */
const char *read_counts_futility(const read_counts *self, bool needs_evidence);

/* One for each thread. Starts as {0}. */
typedef struct record_reader {
    scan_step step;
    rows *batch;
    log_reader log;
    read_counts counts; /* of the last block */
} record_reader;

/* Hands each batch of the block's records to `take`. The block's section is bound to a log_section. Fails
 * without an error at a later header that moves the columns, whose line is then in `log`. */
bool record_reader_read(record_reader *self, const row_block *from, uint64_t lines_before, record_taker *take,
                        void *context, tacit_error **error);
void record_reader_free(record_reader *self);

/* How messages count an input's rows. */
static inline const char *place_in(const layout *shape) {
    return shape->format == &typed_format ? "row" : "line";
}
