/* Reads a file of a feed again from its start, beside the feed, for its fingerprint and perhaps its evidence.
 */
#pragma once

#include "ingest/source/files/file_reader.h"
#include "jobs/watch/log_stream.h"

/* The caller sets the fields above the gap and zeroes the rest. It must not move. */
typedef struct rereader {
    log_stream *logs;
    fingerprinter *content; /* may be NULL */
    bool counts;            /* into the log stream's gather */
    bool takes_cut_line;    /* a last line without an ending */

    uint64_t lines; /* or rows, so far */
    file_reader file;
    bookmark mark;
    atomic_bool never;
    stretch_reader stretch;
    record_reader reader;
    stream_block rest;
} rereader;

/* False unless the file starts with `head`. Close it either way. */
bool rereader_open(rereader *self, const char *path, slice head);
/* Reads on to that line. False if the file ends or fails before it, or the job is cancelled. */
bool rereader_reach(rereader *self, uint64_t line);
void rereader_close(rereader *self);
