/* The capture thread: it reads a feed while mining goes on, and notes when each block arrived. When its queue
 * is full it stops reading, which holds the source back and loses nothing. */
#pragma once

#include "ingest/reader/stretch.h"
#include "ingest/source/feed.h"

typedef struct intake intake;

/* Times are those of intake_clock. */
typedef struct arrival {
    struct arrival *next;
    size_t bytes;
    stream_block block;
    const char *position;
    uint64_t backlog;
    double first; /* when its first row arrived */
    double due;   /* when its last row did; in a replay, that may lie ahead */
} arrival;

typedef struct intake_settings {
    size_t block_bytes, queue_bytes;
    bool replays; /* the feed comes from feed_open_file */
    bool virtual_clock;
    const tacit_options *options;
} intake_settings;

/* Takes over the feed, unless it fails. */
intake *intake_start(feed *from, const intake_settings *settings, tacit_error **error);
/* Seconds since the start. */
double intake_clock(const intake *self);
/* Waits up to `timeout` seconds for a block. With FEED_LINES, `*oldest` stays queued until intake_take. A
 * failure comes after all the blocks that were read before it. */
feed_status intake_peek(intake *self, double timeout, const arrival **oldest);
arrival *intake_take(intake *self);
void arrival_free(arrival *self);
/* After FEED_FAILED. */
tacit_error *intake_take_error(intake *self);
/* Whether the queue was full at some time since the last call. */
bool intake_was_full(intake *self);
bool intake_commit(intake *self, const char *position, tacit_error **error);
/* Reads no more. What is queued can still be taken. */
void intake_stop(intake *self);
/* A thread that waits in another program's code is left to close the feed when that returns. */
void intake_free(intake *self);
