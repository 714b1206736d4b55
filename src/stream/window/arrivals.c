/* Between stages: hands the task what has arrived, and waits until the policy wants a stage. */
#include "base/error.h"
#include "base/options.h"
#include "stream/window/running.h"

#include <math.h>

/* In seconds: the longest sleep, so that a stop is noticed, and the pause between saves without a stage. */
static const double NAP = 0.05, IDLE_SAVE = 1;

typedef struct wait {
    uint64_t end; /* the number in the stream of the point after the last one that came at this time */
    double time;
} wait;

double running_clock(const running *self) {
    return self->virtual_clock ? self->virtual_time : intake_clock(self->capture);
}

window_view running_view(const running *self) {
    const window_progress *progress = &self->progress;
    double queued = (double)(progress->window + progress->waiting);
    double bytes = (double)self->job.task->bytes(self->job.state);
    double room = queued && bytes ? MIN(queued * (double)self->task_bytes / bytes, 0x1p60) : 0x1p60;
    return (window_view){progress->window, progress->waiting, MAX((size_t)room, 2 * self->settings.least),
                         self->ended};
}

void arrivals_note(running *self, double time) {
    const window_progress *progress = &self->progress;
    wait *newest = g_queue_peek_tail(&self->waits);
    if (!newest || time > newest->time + self->settings.latency / 1000) {
        g_queue_push_tail(&self->waits, newest = g_new(wait, 1));
        newest->time = time;
    }
    newest->end = progress->departed + progress->window + progress->waiting;
}

double arrivals_oldest(running *self) {
    const wait *oldest;
    while ((oldest = g_queue_peek_head(&self->waits)) &&
           oldest->end <= self->progress.departed + self->progress.window)
        g_free(g_queue_pop_head(&self->waits));
    return oldest ? oldest->time : running_clock(self);
}

double arrivals_lag(running *self) {
    double oldest = arrivals_oldest(self);
    const arrival *next = NULL;
    while (!self->ended && intake_peek(self->capture, self->virtual_clock ? NAP : 0, &next) == FEED_QUIET &&
           self->virtual_clock && !options_stop_requested(self->job.options))
        continue;
    if (next)
        oldest = MIN(oldest, next->first);
    return self->settings.timed ? MAX(0, running_clock(self) - oldest) : 0;
}

static bool read_oldest(running *self, tacit_error **error) {
    arrival *next = intake_take(self->capture);
    size_t points = 0;
    bool ok = !(next->block.lines.size || next->block.lines.head || next->block.typed.count) ||
              self->job.task->read(self->job.state, &next->block.lines, &points, error);
    self->progress.waiting += points;
    self->arrived += points;
    if (points)
        arrivals_note(self, self->settings.timed ? next->first : running_clock(self));
    g_free(self->position);
    self->position = g_strdup(next->position);
    self->backlog = next->backlog;
    self->last_due = next->due;
    self->unsaved = true;
    arrival_free(next);
    if (!self->settings.timed)
        say_progress(self->job.options, self->source->size - MIN(self->source->size, self->backlog),
                     self->source->size, self->arrived);
    return ok;
}

/* What a live source has handed over can't be read again, so it is still mined. */
static void notice_stop(running *self) {
    if (self->stopping || !options_stop_requested(self->job.options))
        return;
    self->stopping = true;
    intake_stop(self->capture);
    self->ended = self->ended || self->source->recorded || self->replays;
}

/* Waits for one block, no later than `until`, and has the task read it. FEED_QUIET when none came by then. */
static feed_status read_next(running *self, double until, tacit_error **error) {
    /* Without a real clock, what has arrived must not depend on how far the capture thread has got. */
    bool hurried = self->settings.timed && !self->virtual_clock;
    for (notice_stop(self); !self->ended; notice_stop(self)) {
        const arrival *next;
        double timeout = hurried ? MIN(NAP, until - running_clock(self)) : NAP;
        feed_status status = intake_peek(self->capture, timeout, &next);
        if (status == FEED_FAILED) {
            error_move(error, intake_take_error(self->capture));
            return status;
        }
        self->ended = status == FEED_ENDED;
        if (next && self->virtual_clock)
            self->virtual_time = MAX(self->virtual_time, MIN(next->due, until));
        double now = running_clock(self);
        if (next && next->due <= now)
            return read_oldest(self, error) ? FEED_LINES : FEED_FAILED;
        if (now >= until && (hurried || next))
            return FEED_QUIET;
        if (next)
            g_usleep((gulong)(MIN(MIN(next->due, until) - now, NAP) * G_USEC_PER_SEC) + 1);
    }
    return FEED_ENDED;
}

bool arrivals_await(running *self, tacit_error **error) {
    double began = running_clock(self), patience = policy_patience(&self->settings);
    while (!self->ended && self->progress.waiting <
                               policy_wanted(&self->settings, self->progress.policy, running_view(self))) {
        bool idle = !self->progress.waiting;
        double now = running_clock(self), until = idle ? INFINITY : arrivals_oldest(self) + patience;
        /* A stage that is already late still takes in a fair batch, or it would never catch up. */
        if (now >= MAX(until, began + patience / 4))
            break;
        if (idle && self->unsaved && self->settings.timed) {
            until = self->saved_at + IDLE_SAVE;
            if (now >= until && !saved_state_write(self, error))
                return false;
        }
        feed_status status = read_next(self, until, error);
        if (status == FEED_FAILED)
            return false;
        if (status == FEED_QUIET && !idle)
            break;
    }
    return true;
}

bool arrivals_catch_up(running *self, size_t count, tacit_error **error) {
    feed_status status = FEED_LINES;
    double until = self->settings.timed ? running_clock(self) : INFINITY;
    for (window_view view; status == FEED_LINES && (view = running_view(self)).waiting < count &&
                           view.window + view.waiting < view.room;)
        status = read_next(self, until, error);
    return status != FEED_FAILED;
}
