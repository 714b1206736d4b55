/* A job as it runs, shared by the engine's parts: arrivals.c, stage.c, saved_state.c and engine.c. */
#pragma once

#include "stream/window/drift.h"
#include "stream/window/engine.h"
#include "stream/window/intake.h"
#include "stream/window/policy.h"

/* What a checkpoint keeps of the engine. */
typedef struct window_progress {
    uint64_t stages, departed; /* `departed` points have left the window */
    uint64_t window, waiting;
    uint64_t added, evicted; /* since the last stage that was published */
    uint64_t kind;
    window_policy policy;
    drift_test drift;
} window_progress;

typedef struct running {
    stream_job job;
    window_settings settings;
    window_progress progress;
    size_t task_bytes; /* the task's share of the memory */
    feed *source;
    intake *capture;
    bool replays, virtual_clock, ended, stopping, warned_of_cap;
    double virtual_time;

    GQueue waits; /* when the waiting points arrived, oldest first */
    char *position;
    uint64_t backlog, arrived; /* `arrived` counts this run's points */
    uint64_t rated;            /* those of them that an earlier stage's rate covers */
    double rated_at, last_due, saved_at;
    bool unsaved;
    buffer result, state;
} running;

double running_clock(const running *self);
window_view running_view(const running *self);

/* Reads until a stage is due or the input ends. */
bool arrivals_await(running *self, tacit_error **error);
/* Reads what has arrived by now, until `count` points wait. */
bool arrivals_catch_up(running *self, size_t count, tacit_error **error);
void arrivals_note(running *self, double time);
/* When the oldest waiting point arrived, or else now. */
double arrivals_oldest(running *self);
/* How long the oldest input that no stage has had yet has waited. */
double arrivals_lag(running *self);

bool stage_run(running *self, tacit_error **error);

/* Sets `position` and `progress`, and restores the task. */
bool saved_state_load(running *self, tacit_error **error);
/* Saves, if the job has a store, and then commits the position. */
bool saved_state_write(running *self, tacit_error **error);

/* A tacit_writer that appends to the buffer in `context`. */
bool write_to_buffer(void *context, const char *data, size_t size, tacit_error **error);
