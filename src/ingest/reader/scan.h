/* Reads logs on many threads, within a file and across files, and hands their records to a job. */
#pragma once

#include "base/fingerprint.h"
#include "ingest/reader/input.h"
#include "ingest/reader/inputs.h"

/* How the reading of one input ended. */
typedef struct input_report {
    size_t index;
    void *own;            /* from begin_input */
    tacit_error *failure; /* or NULL; end_input takes it over */
    bool is_capture, is_table;
    uint64_t capture_bytes; /* decompressed */
    uint64_t reading;       /* log_reading of its first columns */
} input_report;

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
    bool is_rereading;   /* the user has had its warnings, and its rows are in the totals */
    const bool *skipped; /* optional: the inputs to pass over, by index */

    /* Optional, as a pair, for a job that keeps its inputs apart. `preview` and `take` then get what
     * begin_input returned as their context. end_input is called for each that was begun, one at a time and
     * in order, while later inputs are read; after a failure, with a `failure` and no `error`. */
    void *(*begin_input)(void *context, size_t index);
    bool (*end_input)(void *context, const input_report *report, tacit_error **error);
    unsigned most_open;  /* inputs that are begun and not ended; 0 for no limit */
    bool bears_failures; /* an input that cannot be read only ends with a `failure` */

    /* Optional. Sees each block's text before its rows are taken, in order within each input. Of typed rows,
     * it sees only those of captures, as TSV, and only if it asks. */
    bool previews_captures;
    void (*preview)(void *context, slice text);
    /* Called for each batch, on all threads at once. */
    record_taker *take;
    /* Optional. Called after each block's batches, by the same worker, one block at a time and in the order
     * of the input: the place to write output. Inputs are then read one after another. */
    bool (*commit)(void *context, const scan_step *step, tacit_error **error);
} scan_job;

/* What tells a Parquet file: its bytes, and its partition, which holds values of its rows. NULL if it cannot
 * be read. */
fingerprinter *fingerprinter_of_table(const char *path);
/* What tells a Parquet or capture file, whose rows depend on how it is read; NULL for any other input. */
fingerprinter *fingerprinter_of_binary(const inputs *all, const input_report *report);
/* A hash of which column has which role. Never 0. */
uint64_t log_reading(const log_columns *columns);

/* Reads inputs `first` up to `end`. It shows progress, warns of skipped rows, obeys --strict, and adds to the
 * totals in `all`. */
bool scan_some(inputs *all, size_t first, size_t end, const scan_job *job, tacit_error **error);
/* Reads them all, and fails if no row was usable. */
bool scan_all(inputs *all, const scan_job *job, tacit_error **error);
/* The end of scan_all, for a job that calls scan_some. */
bool scan_finish(inputs *all, const scan_job *job, tacit_error **error);
