/* One file of a spool or a rotation, read from its bookmark to where it ends for now. */
#pragma once

#include "ingest/source/feed.h"
#include "ingest/source/files/bookmarks.h"
#include "ingest/source/lines.h"

/* The caller sets the fields above the gap and zeroes the rest. */
typedef struct file_reader {
    const char *name;
    const tacit_options *options;
    bool is_complete; /* so its last line needs no ending */
    bool takes_typed;
    capture *decoder; /* NULL when captures are no input for the job */
    const atomic_bool *cancelled;
    /* At the end of a capture: waits a little and is true while more may be written. Starting a capture again
     * would take its sessions back in time. */
    bool (*await_packets)(void *context);
    void *context;

    int descriptor;
    uint64_t hole; /* the zeros that a writer leaves when its file is emptied under it */
    char start_bytes[FINGERPRINT_BYTES];
    slice start;        /* its first bytes, decompressed */
    uint64_t most_size; /* of its content; UINT64_MAX unless that can be read by offset */
    bool is_capture, is_parquet, is_compressed, is_document;
    line_reader probe; /* for comparing what cannot be read by offset */

    bookmark *mark;
    line_reader reader;
    typed_source *typed; /* a capture's or Parquet's rows, in place of the reader's lines */
    uint64_t rows;
    packet_cursor cursor;
    uint64_t stored_bytes; /* how far into the file it has read */
} file_reader;

/* Opens the file and reads its start. Close it whether or not this succeeds. Errors don't name the file. */
bool file_reader_open(file_reader *self, const char *path, tacit_error **error);
uint64_t file_reader_origin(const file_reader *self);
/* A bookmark_query's `compare`, with the reader as its context. */
bool file_reader_compare(void *context, const bookmark *mark, content_match *match, tacit_error **error);
bool file_reader_seek(file_reader *self, bookmark *mark, tacit_error **error);
/* Sets the block's text or typed rows, lines_before and head, and moves the bookmark. It is empty at the end.
 */
bool file_reader_next(file_reader *self, size_t most_bytes, feed_block *block, tacit_error **error);
void file_reader_close(file_reader *self);
