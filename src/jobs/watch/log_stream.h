/* Turns a stream's blocks, of logs or of captures, into each stage's evidence. */
#pragma once

#include "base/fingerprint.h"
#include "ingest/reader/stretch.h"
#include "jobs/learn/gather.h"

/* It must not move. */
typedef struct log_stream {
    const tacit_options *options;
    capture *packets;     /* used on the capture thread */
    stretch_reader trial; /* likewise */
    record_reader trial_reader;
    session_table *sessions;

    stretch_reader stretch;
    record_reader reader;
    gather *counts; /* gather_finish gives a stage's evidence */
    /* Of the block that is being read. */
    bool is_counted;
    fingerprinter *content;
    buffer printed;
    uint64_t columns; /* log_reading of the last section */

    char *name; /* of the stretch that `unreported` is about */
    const char *place;
    char *reading; /* how its columns were taken */
    read_counts total, unreported;
    gint64 warned_at, warning_pause;
} log_stream;

/* Obeys what every log reader does. Close it whether or not this succeeds. */
bool log_stream_open(log_stream *self, const tacit_options *options, tacit_error **error);
/* A feed_screen. */
bool log_stream_screen(log_stream *self, const feed_block *block, tacit_error **error);
/* A section_binder that changes nothing in the log stream, which is its context. */
bool log_stream_bind(void *context, section *part, slice opening, tacit_error **error);
/* Rows that are not counted only add to the totals. `content`, which may be NULL, is given the rows' text. */
bool log_stream_read(log_stream *self, const stream_block *arrived, bool is_counted, fingerprinter *content,
                     tacit_error **error);
/* Reports what was skipped and not yet reported. The feed must have stopped reading. */
bool log_stream_finish(log_stream *self, tacit_error **error);
void log_stream_close(log_stream *self);
