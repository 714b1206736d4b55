/* Turns a stream's blocks, of logs or of captures, into each stage's evidence. */
#pragma once

#include "ingest/reader/stretch.h"
#include "jobs/learn/gather.h"

/* It must not move. */
typedef struct log_stream {
    const tacit_options *options;
    feed_unpacker unpacker; /* for the job; used on the capture thread */
    capture *packets;
    session_table *sessions;

    stretch_reader stretch;
    log_columns columns;
    rows *batch;
    log_reader log;
    gather *counts; /* gather_finish gives a stage's evidence */

    char *name;    /* of the stretch that `batch->skipped` is about */
    char *reading; /* how its columns were taken */
    uint64_t rows, skipped;
    const skip_reason *first_problem;
    gint64 warned_at, warning_pause;
} log_stream;

/* Obeys what every log reader does. Close it whether or not this succeeds. */
bool log_stream_open(log_stream *self, const tacit_options *options, tacit_error **error);
bool log_stream_read(log_stream *self, const tacit_block *lines, tacit_error **error);
uint64_t log_stream_skipped(const log_stream *self);
/* Why the rows so far are of no use, which suggests a wrong column; NULL if one was, or none has come. */
const char *log_stream_futility(const log_stream *self);
/* Reports what was skipped and not yet reported. The feed must have stopped reading. */
bool log_stream_finish(log_stream *self, tacit_error **error);
void log_stream_close(log_stream *self);
