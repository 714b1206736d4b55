/* One stage: look for drift, slide, iterate, publish. */
#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "stream/window/running.h"

#include <inttypes.h>

/* For each point that a result needs: the window that drift is judged against, and the one that it leaves. */
enum { WINDOW_BEFORE_DRIFT = 50, WINDOW_AFTER_DRIFT = 5 };

typedef struct stage {
    window_move move;
    bool drift, unhurried, converged;
    size_t passes;
    double oldest, began, longest_pass, rate;
} stage;

static double misfit(const running *self, size_t point) {
    return self->job.task->misfit(self->job.state, point);
}

static void fit_drift_test(running *self) {
    size_t window = self->progress.window, count = MIN(window, DRIFT_SAMPLE);
    g_autofree double *misfits = g_new(double, count);
    for (size_t index = 0; index < count; index++)
        misfits[index] = misfit(self, index * window / count);
    drift_fit(&self->progress.drift, misfits, count, window);
}

/* Spreads a sample evenly, but out of step with any cycle in the stream. */
static size_t sampled(size_t index, size_t count, size_t total) {
    size_t start = index * total / count, end = (index + 1) * total / count;
    return start + (index * 0x9E3779B97F4A7C15u >> 32) % (end - start);
}

static void look_for_drift(running *self, stage *current) {
    window_progress *progress = &self->progress;
    if (self->settings.kind != WINDOW_AUTO || !self->job.task->misfit || !progress->stages ||
        progress->added || progress->window < WINDOW_BEFORE_DRIFT * self->settings.least)
        return;
    if (drift_needs_fit(&progress->drift, progress->window))
        fit_drift_test(self);
    size_t added = current->move.added, count = MIN(added, DRIFT_SAMPLE);
    for (size_t index = 0; index < count; index++) {
        size_t point = progress->window + sampled(index, count, added);
        drift_observe(&progress->drift, misfit(self, point), progress->departed + point);
    }
    size_t stale = progress->drift.changed_by - MIN(progress->drift.changed_by, progress->departed);
    current->drift = drift_found(&progress->drift) &&
                     progress->window + added - stale >= WINDOW_AFTER_DRIFT * self->settings.least;
    if (current->drift) {
        current->move.evicted = MAX(current->move.evicted, stale);
        progress->drift = (drift_test){0};
    }
}

static bool check_memory(running *self, window_move move, tacit_error **error) {
    bool all = self->settings.kind == WINDOW_ALL;
    if (all && (!self->ended || move.capped || move.added < self->progress.waiting))
        return fail(error,
                    "--window all: only about %zu points fit in memory; raise --memory, or use --window auto",
                    running_view(self).room);
    bool unexpected = self->settings.kind != WINDOW_AUTO || !self->settings.timed;
    if (move.capped && unexpected && !self->warned_of_cap) {
        say(self->job.options, TACIT_WARNING,
            "memory limits the window to about %zu points; --memory raises it", move.capacity);
        self->warned_of_cap = true;
    }
    return true;
}

static bool slide(running *self, stage *current, tacit_error **error) {
    window_progress *progress = &self->progress;
    window_view view = running_view(self);
    /* The last block may have gone a little past the cap. */
    if (self->settings.kind == WINDOW_ALL && self->ended)
        view.room = MAX(view.room, view.window + view.waiting);
    current->move = policy_slide(&self->settings, progress->policy, view);
    if (!check_memory(self, current->move, error))
        return false;
    look_for_drift(self, current);
    bool whole_input = self->ended && !progress->stages && !option_given(self->job.options, "latency");
    current->unhurried = !self->settings.timed || self->settings.kind == WINDOW_ALL || whole_input;
    tacit_slide how = {current->move.added, current->move.evicted, current->drift, current->unhurried};
    progress->waiting -= how.added;
    progress->window += how.added - how.evicted;
    progress->departed += how.evicted;
    progress->added += how.added;
    progress->evicted += how.evicted;
    self->unsaved = true;
    return self->job.task->slide(self->job.state, &how, error);
}

static bool iterate(running *self, stage *current, tacit_error **error) {
    double point_cost = option_number(self->job.options, "point-cost"), age;
    do {
        double began = running_clock(self);
        if (!self->job.task->pass(self->job.state, &current->converged, error))
            return false;
        self->virtual_time += self->settings.overhead + point_cost * (double)self->progress.window;
        current->longest_pass = MAX(current->longest_pass, running_clock(self) - began);
        age = running_clock(self) - current->oldest;
        current->passes++;
    } while (!current->converged && (current->unhurried ? current->passes < self->settings.passes
                                                        : policy_allows_pass(&self->settings, current->passes,
                                                                             age, current->longest_pass)));
    return true;
}

/* Over the time in which the points came, which under a lag is earlier than now. */
static double arrival_rate(running *self) {
    double until = arrivals_lag(self) > self->settings.latency ? self->last_due : running_clock(self);
    double rate = (double)(self->arrived - self->rated) / MAX(until - self->rated_at, 1e-3);
    self->rated = self->arrived;
    self->rated_at = until;
    return rate;
}

static void add_number(buffer *out, const char *name, double value) {
    buffer_printf(out, ",\"%s\":", name);
    json_add_number(out, value, 9);
}

static void add_seconds(buffer *out, const char *name, double seconds) {
    add_number(out, name, (double)(int64_t)(seconds * 1e6 + 0.5) / 1e6);
}

static void add_flag(buffer *out, const char *name, bool value) {
    buffer_printf(out, ",\"%s\":%s", name, value ? "true" : "false");
}

static void describe(running *self, const stage *current, window_progress counts, buffer *out) {
    double now = running_clock(self);
    buffer_printf(out,
                  "{\"stage\":%" PRIu64 ",\"window\":%" PRIu64 ",\"added\":%" PRIu64 ",\"evicted\":%" PRIu64
                  ",\"points\":%" PRIu64,
                  counts.stages, counts.window, counts.added, counts.evicted,
                  counts.departed + counts.window);
    add_number(out, "renewal",
               window_renewal(counts.window + counts.evicted - counts.added, counts.added, counts.evicted));
    add_number(out, "iterations", (double)current->passes);
    add_flag(out, "converged", current->converged);
    add_flag(out, "drift", current->drift);
    add_flag(out, "capped", current->move.capped);
    if (self->settings.kind == WINDOW_PAPER)
        buffer_printf(out, ",\"capacity\":%zu,\"batch\":%zu", counts.policy.capacity, counts.policy.batch);
    add_seconds(out, "seconds", now - current->began);
    add_seconds(out, "latency", now - current->oldest);
    if (!self->settings.timed)
        return;
    add_seconds(out, "time", now);
    add_number(out, "rate", (double)(int64_t)(current->rate * 100 + 0.5) / 100);
    add_seconds(out, "lag", arrivals_lag(self));
    buffer_printf(out, ",\"backlog\":%" PRIu64, self->backlog);
    add_flag(out, "throttled", !self->replays && intake_was_full(self->capture));
}

static bool announce(running *self, const stage *current, window_progress counts, tacit_error **error) {
    slice own = slice_trim(buffer_text(&self->result));
    if (own.size < 2 || own.data[0] != '{' || slice_end(own)[-1] != '}' || slice_contains(own, SLICE("\n")))
        return fail_misuse(error, "the task must publish one JSON object on one line");
    own = slice_trim(slice_from(own, 1));
    buffer line = {0};
    describe(self, current, counts, &line);
    if (own.size > 1)
        buffer_add_char(&line, ',');
    buffer_add(&line, own);
    buffer_add_char(&line, '\n');
    bool ok =
        line.failed ? fail_memory(error) : self->job.write(self->job.context, line.data, line.size, error);
    buffer_free(&line);
    return ok;
}

bool stage_run(running *self, tacit_error **error) {
    const stream_job *job = &self->job;
    window_progress *progress = &self->progress;
    stage current = {
        .oldest = arrivals_oldest(self), .began = running_clock(self), .rate = arrival_rate(self)};
    if (!slide(self, &current, error))
        return false;
    if (job->task->ready && !job->task->ready(job->state))
        return true;
    if (!iterate(self, &current, error))
        return false;

    double iterated = running_clock(self);
    self->result.size = 0;
    if (!job->task->publish(job->state, write_to_buffer, &self->result, error))
        return false;
    progress->stages++;
    window_progress counts = *progress;
    progress->added = progress->evicted = 0;
    if (!saved_state_write(self, error))
        return false;
    /* Publishing and saving grow with the window too, so they count as part of a pass. */
    double pass_seconds = current.longest_pass + running_clock(self) - iterated;
    if (!announce(self, &current, counts, error) ||
        (self->settings.kind == WINDOW_PAPER && !arrivals_catch_up(self, progress->policy.batch, error)))
        return false;
    stage_outcome outcome = {progress->window, progress->waiting, current.converged, pass_seconds,
                             current.rate};
    progress->policy = policy_after_stage(&self->settings, progress->policy, outcome);
    return true;
}
