#include "stream/window/policy.h"

#include "base/error.h"
#include "base/options.h"

#include <math.h>

enum {
    PAPER_BATCH = 1000,
    PAPER_PASSES = 4,
    USUAL_PASSES = 300,
    LEAST_POINTS_EACH = 20,
    FIRST_SUMMARY = 10000,
    MODEST_WINDOW = 250000,
    MODEST_POINTS_EACH = 2000,
};

/* Shares of the latency target: how long a point waits for its stage, and when the stage must be over. */
static const double TICK = 0.4, DEADLINE = 0.8;
static const double SMOOTHING = 0.2;
static const size_t UNBOUNDED = SIZE_MAX / 4;

static size_t whole(double points) {
    return points < (double)UNBOUNDED ? (size_t)MAX(points, 0) : UNBOUNDED;
}

static bool read_kind(window_settings *self, const char *text, tacit_error **error) {
    static const char *const names[] = {
        [WINDOW_AUTO] = "auto", [WINDOW_PAPER] = "paper", [WINDOW_ALL] = "all"};
    for (self->kind = WINDOW_AUTO; self->kind <= WINDOW_ALL; self->kind++)
        if (names[self->kind] && !g_ascii_strcasecmp(text, names[self->kind]))
            return true;
    char *rest;
    double size = g_ascii_strtod(text, &rest);
    if (*rest || !(size >= 1) || size != floor(size))
        return fail_misuse(error, "--window takes auto, paper, all or a number of points, not '%s'", text);
    self->kind = WINDOW_FIXED;
    self->size = whole(size);
    return self->size >= self->least ||
           fail_misuse(error, "--window %s is too small: a result takes %zu points", text, self->least);
}

bool window_settings_read(window_settings *self, const tacit_options *options, bool timed, size_t least,
                          tacit_error **error) {
    bool modest = timed && !option_given(options, "memory");
    *self = (window_settings){
        .timed = timed,
        .latency = option_number(options, "latency"),
        .size = modest ? MAX(MODEST_WINDOW, MODEST_POINTS_EACH * least) : UNBOUNDED,
        .batch = whole(option_number(options, "batch")),
        .factor = whole(option_number(options, "factor")),
        .growth = option_number(options, "growth"),
        .passes = whole(option_number(options, "passes")),
        .least = MAX(least, 1),
    };
    if (!read_kind(self, option_text(options, "window"), error))
        return false;
    if (!self->passes)
        self->passes = self->kind == WINDOW_PAPER ? PAPER_PASSES : USUAL_PASSES;
    if (!self->batch && self->kind == WINDOW_PAPER)
        self->batch = PAPER_BATCH;
    return true;
}

window_policy policy_start(const window_settings *settings) {
    return (window_policy){.capacity = whole((double)settings->factor * (double)settings->batch),
                           .batch = settings->batch};
}

static bool has_deadline(const window_settings *settings) {
    return settings->timed && (settings->kind == WINDOW_AUTO || settings->kind == WINDOW_FIXED);
}

/* The most that one stage takes in. */
static size_t largest_batch(const window_settings *settings, window_policy policy, window_view view) {
    if (settings->kind == WINDOW_ALL)
        return UNBOUNDED;
    size_t batch = policy.batch ? policy.batch : UNBOUNDED;
    if (settings->summarises && !settings->timed && !policy.batch)
        batch = MAX(FIRST_SUMMARY, view.window / 4);
    if (settings->kind != WINDOW_FIXED)
        return batch;
    bool slides_by_quarters = view.window && !policy.batch && !settings->timed;
    return MIN(batch, slides_by_quarters ? (settings->size + 3) / 4 : settings->size);
}

size_t policy_wanted(const window_settings *settings, window_policy policy, window_view view) {
    size_t free_room = view.room > view.window ? view.room - view.window : 1;
    return MIN(largest_batch(settings, policy, view), free_room);
}

double policy_patience(const window_settings *settings) {
    return has_deadline(settings) ? TICK * settings->latency : INFINITY;
}

/* As many points as a pass covers in half a tick, or in a quarter of its overhead where that is longer. */
static size_t affordable(const window_settings *settings, window_policy policy) {
    double seconds = MAX(TICK * settings->latency / 2 - settings->overhead, settings->overhead / 4);
    return settings->timed && policy.point_cost > 0 ? whole(seconds / policy.point_cost) : UNBOUNDED;
}

static size_t asked_capacity(const window_settings *settings, window_policy policy, size_t added) {
    switch (settings->kind) {
    case WINDOW_PAPER:
        return MAX(policy.capacity, settings->least);
    case WINDOW_FIXED:
        return settings->size;
    case WINDOW_AUTO:
        if (settings->summarises)
            return UNBOUNDED;
        return MAX(MAX(LEAST_POINTS_EACH * settings->least, added),
                   MIN(settings->size, affordable(settings, policy)));
    default:
        return UNBOUNDED;
    }
}

/* Memory left free for the points that arrive during the next stage. */
static size_t reserve(const window_settings *settings, window_policy policy, window_view view) {
    if (view.ended)
        return 0;
    if (!has_deadline(settings))
        return view.room / 4;
    return CLAMP(whole(2 * policy.rate * policy_patience(settings)), view.room / 10, view.room / 2);
}

window_move policy_slide(const window_settings *settings, window_policy policy, window_view view) {
    size_t fits = MAX(view.room - reserve(settings, policy, view), settings->least);
    size_t added = MIN(MIN(view.waiting, largest_batch(settings, policy, view)), fits);
    size_t asked = asked_capacity(settings, policy, added), capacity = MIN(asked, fits);
    size_t size = view.window + added;
    return (window_move){added, size - MIN(size, capacity), capacity, fits < MIN(asked, size)};
}

bool policy_allows_pass(const window_settings *settings, size_t passes, double age, double pass_seconds) {
    return passes < settings->passes &&
           (!has_deadline(settings) || age + pass_seconds <= DEADLINE * settings->latency);
}

static window_policy decide_as_published(const window_settings *settings, window_policy policy,
                                         stage_outcome outcome) {
    if (outcome.waiting >= policy.batch) {
        if (!outcome.converged)
            policy.capacity -= MIN(policy.capacity, policy.batch);
        /* The small term keeps 1000 * 1.1 from rounding up to 1101. */
        policy.batch = whole(ceil((double)policy.batch * (1 + settings->growth) - 1e-6));
    } else if (outcome.converged) {
        policy.capacity = MIN(policy.capacity + policy.batch, UNBOUNDED);
    }
    policy.capacity = MAX(policy.capacity, policy.batch);
    return policy;
}

window_policy policy_after_stage(const window_settings *settings, window_policy policy,
                                 stage_outcome outcome) {
    if (settings->kind == WINDOW_PAPER)
        return decide_as_published(settings, policy, outcome);
    if (!settings->timed)
        return policy;
    double cost = MAX(0, outcome.pass_seconds - settings->overhead) / (double)MAX(outcome.window, 1);
    bool jumped = cost > 1.5 * policy.point_cost;
    policy.point_cost = jumped ? cost : policy.point_cost + SMOOTHING * (cost - policy.point_cost);
    policy.rate = MAX(outcome.rate, policy.rate + SMOOTHING * (outcome.rate - policy.rate));
    return policy;
}

double window_renewal(size_t old_size, size_t added, size_t evicted) {
    return old_size > evicted ? (double)(old_size - evicted) / (double)(old_size + added - evicted) : 0;
}
