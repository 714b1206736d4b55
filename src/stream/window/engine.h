/* Runs a task over a feed: capture on one thread, stages on the caller's. */
#pragma once

#include "base/memory.h"
#include "base/skips.h"
#include "ingest/source/feed.h"

#include <tacit/stream.h>

/* Where a job's state and its position in the source are kept together. */
typedef struct stream_store {
    /* Appends the saved state and stores the position, which the caller frees with g_free. Leaves both alone
     * when nothing was saved. */
    bool (*load)(void *context, buffer *state, char **position, tacit_error **error);
    /* Replaces both in one transaction. The position follows the last block that the task has read, so
     * whatever else the task made of its blocks belongs in the same transaction. */
    bool (*save)(void *context, slice state, const char *position, tacit_error **error);
    void *context;
    /* Asks for another save when the stream is idle, to catch up on work that was put off. May be NULL. */
    bool (*is_behind)(void *context);
} stream_store;

/* A stage goes: slide, passes, the task's publish and save, the store's save, the feed's commit, `write`.
 * The store also saves, without a stage, when the position has moved past rows that gave no points. */
typedef struct stream_job {
    const char *source;
    const tacit_task *task;
    void *state;
    const tacit_options *options;
    const stream_store *store;  /* or NULL */
    bool takes_typed;           /* its task reads a stream_block's typed rows */
    struct capture *packets;    /* for packet captures, or NULL */
    struct typed_source *given; /* in place of `source`, or NULL; the job takes it over */
    /* As in a feed_request, with the task's state as the context. */
    bool knows_repeats;
    feed_screen *screen;
    /* The task sums its points up as they come. So a stage costs the same whatever the window, which only
     * memory limits; a recording comes in growing batches; and a resumed window starts empty. */
    bool summarises;
    /* Asks for a stage before the policy does, with the task's state. May be NULL. */
    bool (*wants_stage)(void *state);
    /* Asks for a stage without points, to report what a save or the task's finish has found. May be NULL. */
    bool (*has_news)(void *state);
    const skips
        *skipped; /* the task's count of the rows that it left out, for the option `listen`; or NULL */
    tacit_writer *write;
    void *context;
} stream_job;

bool stream_job_run(const stream_job *job, tacit_error **error);

/* A tacit_writer that appends to the buffer in `context`. */
bool write_to_buffer(void *context, const char *data, size_t size, tacit_error **error);
