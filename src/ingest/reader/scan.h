/* Reads logs on many threads, within a file and across files, and hands their records to a job. */
#pragma once

#include "ingest/reader/input.h"
#include "ingest/reader/inputs.h"

typedef struct scan_job {
    void *context;
    bool needs_agent, wants_time;
    bool wants_text; /* it copies the rows' texts, so typed rows are printed as TSV */

    /* Optional. Asks for further columns, which become each row's first cells, by appending ints to `extra`.
     * It may be called on any thread, one call at a time. */
    bool (*choose)(void *context, const layout *shape, const sample *first_rows, GArray *extra,
                   void *job_section, tacit_error **error);
    /* Optional. Like `choose`, once the log's own columns are known. */
    bool (*inspect)(void *context, const layout *shape, const sample *first_rows, const log_section *bound,
                    tacit_error **error);
    size_t section_size;

    /* Optional. Sees each block's text before its rows are taken, in order within each input. Typed rows are
     * printed as TSV for it. */
    void (*preview)(void *context, slice text);
    /* Called for each batch, on all threads at once. */
    record_taker *take;
    /* Optional. Called after each block's batches, by the same worker, one block at a time and in the order
     * of the input: the place to write output. Inputs are then read one after another. */
    bool (*commit)(void *context, const scan_step *step, tacit_error **error);
} scan_job;

/* Reads inputs `first` up to `end`. It shows progress, warns of skipped rows, obeys --strict, and adds to the
 * totals in `all`. */
bool scan_some(inputs *all, size_t first, size_t end, const scan_job *job, tacit_error **error);
/* Reads them all, and fails if no row was usable. */
bool scan_all(inputs *all, const scan_job *job, tacit_error **error);
/* The end of scan_all, for a job that calls scan_some. */
bool scan_finish(inputs *all, const scan_job *job, tacit_error **error);
