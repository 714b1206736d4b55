/* How a window is sized, as pure functions: no clock, no I/O. Times are seconds and sizes are points.
 *
 *     policy = policy_start(settings)
 *     wait until policy_wanted points wait, the oldest is policy_patience old, or the input ends
 *     move = policy_slide(...);   pass while not converged and policy_allows_pass(...)
 *     policy = policy_after_stage(...)
 */
#pragma once

#include <tacit/core.h>

typedef enum { WINDOW_AUTO, WINDOW_PAPER, WINDOW_FIXED, WINDOW_ALL } window_kind;

typedef struct window_settings {
    window_kind kind;
    bool timed;      /* points arrive over time; otherwise nothing depends on a clock */
    double latency;  /* the target */
    double overhead; /* of a pass over no points */
    size_t size;     /* of a fixed window; the most that an automatic one grows to by choice */
    size_t batch;    /* the paper's b; with other kinds, 0 leaves it to the policy */
    size_t factor;   /* f */
    double growth;   /* e */
    size_t passes;   /* m */
    bool summarises; /* see stream_job */
    size_t least;    /* the fewest points that give a result */
} window_settings;

typedef struct window_policy {
    size_t capacity, batch; /* the paper's W and b */
    double point_cost;      /* what a point adds to a pass; 0 until measured */
    double rate;            /* of arrival, quick to rise and slow to fall */
} window_policy;

typedef struct window_view {
    size_t window, waiting;
    size_t room; /* how many of both the memory holds */
    bool ended;
} window_view;

typedef struct window_move {
    size_t added, evicted;
    size_t capacity;
    bool capped; /* memory made the window smaller than the policy asks */
} window_move;

typedef struct stage_outcome {
    size_t window, waiting; /* as the stage ends */
    bool converged;
    double pass_seconds; /* the longest */
    double rate;         /* of arrival since the stage before */
} stage_outcome;

/* From the options window, latency, batch, factor, growth and passes. */
bool window_settings_read(window_settings *self, const tacit_options *options, bool timed, size_t least,
                          tacit_error **error);

window_policy policy_start(const window_settings *settings);
/* This many waiting points start a stage at once. */
size_t policy_wanted(const window_settings *settings, window_policy policy, window_view view);
/* So does one that has waited this long. May be infinite. */
double policy_patience(const window_settings *settings);
window_move policy_slide(const window_settings *settings, window_policy policy, window_view view);
/* After `passes` that did not converge, with the stage's oldest point `age` old. */
bool policy_allows_pass(const window_settings *settings, size_t passes, double age, double pass_seconds);
window_policy policy_after_stage(const window_settings *settings, window_policy policy,
                                 stage_outcome outcome);

/* The paper's r: the share of the new window that was in the old one. */
double window_renewal(size_t old_size, size_t added, size_t evicted);
