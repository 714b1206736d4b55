/* Recognition as a task of the window. A stage's pass opens the repository's transaction and adds the stage's
 * evidence; the engine's save adds the checkpoint and commits. */
#pragma once

#include "jobs/watch/events.h"
#include "jobs/watch/file_loads.h"
#include "stream/window/engine.h"

/* It must not move. */
typedef struct watcher {
    const tacit_options *options;
    const char *source_name;
    char *job;      /* the checkpoint's name */
    char *position; /* as last read or written; NULL for a new job */
    update *changes;
    log_stream logs;
    file_loads *loads;
    change_detector *detector;
    stage_events report;
    GPtrArray *new_keys, *named_keys; /* to report, with what the conclusion says of them */

    uint64_t stored_rows, evicted; /* of this run */
    bool is_resumed, unhurried, has_published;

    /* Answers fall behind the evidence when concluding takes too long for every stage. */
    bool is_behind;
    uint64_t concluded_rows, concluded_records; /* then: this run's, and the repository's */
    gint64 concluded_at, conclusion_time;
    gint64 drop_at; /* when old loads are next looked for */
} watcher;

/* Close it whether or not this succeeds. */
bool watcher_open(watcher *self, const char *source_name, const tacit_options *options, tacit_error **error);
/* The task and its store, both with a watcher as their state. */
extern const tacit_task watch_task;
stream_store watcher_store(watcher *self);
/* The job's `screen`, `wants_stage` and `has_news`. */
feed_screen watcher_screen;
bool watcher_wants_stage(void *state);
bool watcher_has_news(void *state);
void watcher_close(watcher *self);
