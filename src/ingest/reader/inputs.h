/* A job's inputs, and what they share: the sessions of captures, a session table, and the running totals. */
#pragma once

#include "ingest/capture/capture.h"
#include "ingest/log/log.h"
#include "ingest/reader/paths.h"

typedef struct inputs {
    const tacit_options *options;
    path_list files;
    const char *interface; /* a live capture that follows the files, or NULL */
    size_t count;
    capture *packets;
    session_table *sessions;

    uint64_t bytes, rows, rows_with_agent, skipped;
    skips skipped_by_reason;
    const skip_reason *first_problem;
    GPtrArray *readings; /* the distinct ways in which columns were taken */
} inputs;

/* The table that the option `sessions` names. Without the option, it leaves `sessions` alone. */
bool sessions_load(const tacit_options *options, session_table **sessions, tacit_error **error);

/* Obeys the options sessions and interface. Close it whether or not this succeeds. */
bool inputs_open(inputs *self, const char *const *arguments, size_t count, const tacit_options *options,
                 tacit_error **error);
const char *inputs_name(const inputs *self, size_t index);
/* The input as UTF-8 text. A capture must be read to its end and closed before the next input is opened. */
source *inputs_text(inputs *self, size_t index, bool *is_capture, tacit_error **error);
/* Reports on the captures, if there were any. */
bool inputs_finish(inputs *self, tacit_error **error);
/* "1,200 rows from 2 files (3 skipped; IMEI from column 1, ...)". The caller frees it. */
char *inputs_summary(const inputs *self);
void inputs_close(inputs *self);
