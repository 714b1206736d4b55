/* Turns a stream's blocks, of logs or of captures, into each stage's evidence. */
#pragma once

#include "ingest/reader/stretch.h"
#include "jobs/learn/gather.h"

/* It must not move. */
typedef struct log_stream {
    const tacit_options *options;
    capture *packets; /* used on the capture thread */
    session_table *sessions;

    stretch_reader stretch;
    record_reader reader;
    gather *counts; /* gather_finish gives a stage's evidence */

    char *name; /* of the stretch that `unreported` is about */
    const char *place;
    char *reading; /* how its columns were taken */
    read_counts total, unreported;
    gint64 warned_at, warning_pause;
} log_stream;

/* Obeys what every log reader does. Close it whether or not this succeeds. */
bool log_stream_open(log_stream *self, const tacit_options *options, tacit_error **error);
/* A feed_screen: whether the block's columns can be found. It changes nothing, so any thread may ask. */
bool log_stream_screen(const log_stream *self, const feed_block *block, bool *is_sure, tacit_error **error);
bool log_stream_read(log_stream *self, const tacit_block *lines, tacit_error **error);
/* Reports what was skipped and not yet reported. The feed must have stopped reading. */
bool log_stream_finish(log_stream *self, tacit_error **error);
void log_stream_close(log_stream *self);
