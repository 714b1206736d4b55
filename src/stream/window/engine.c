/* The sliding window's main loop. A capture thread (intake.c) queues blocks as they arrive. This thread hands
 * them to the task, whose new points wait until the policy (policy.c) wants a stage. A stage slides the
 * window, cutting it back if the drift test fires, and iterates until the task converges or the latency
 * target is near. It then saves the task's state with the source's position, and only after that commits the
 * position and reports, so a crash at any moment repeats and loses no point. */
#include "stream/window/engine.h"

#include "base/error.h"
#include "base/json_text.h"
#include "base/options.h"
#include "stream/window/drift.h"
#include "stream/window/intake.h"
#include "stream/window/monitor.h"
#include "stream/window/policy.h"

#include <inttypes.h>
#include <math.h>

/* What a checkpoint keeps of the engine. */
typedef struct window_progress {
    uint64_t stages, departed; /* `departed` points have left the window */
    uint64_t window, waiting;
    uint64_t added, evicted; /* since the last stage that was published */
    uint64_t kind;
    window_policy policy;
    drift_test drift;
} window_progress;

typedef struct engine {
    stream_job job;
    window_settings settings;
    window_progress progress;
    size_t task_bytes; /* the task's share of the memory */
    feed *source;
    intake *capture; /* it owns the feed */
    monitor *status; /* NULL without the option `listen` */
    job_figures figures;
    bool replays, virtual_clock, ended, stopping, warned_of_cap;
    double virtual_time;

    GQueue waits; /* when the waiting points arrived, oldest first */
    char *position;
    uint64_t backlog, arrived; /* `arrived` counts this run's points */
    uint64_t rated;            /* those of them that an earlier stage's rate covers */
    double rated_at, last_due, saved_at;
    bool unsaved;
    buffer result, state;
} engine;

/* Time and room. */

/* In seconds: the longest sleep, so that a stop is noticed, and the pause between saves without a stage. */
static const double NAP = 0.05, IDLE_SAVE = 1;

typedef struct wait {
    uint64_t end; /* the number in the stream of the point after the last one that came at this time */
    double time;
} wait;

static double engine_clock(const engine *self) {
    return self->virtual_clock ? self->virtual_time : intake_clock(self->capture);
}

static window_view current_view(const engine *self) {
    const window_progress *progress = &self->progress;
    double queued = (double)(progress->window + progress->waiting);
    double bytes = (double)self->job.task->bytes(self->job.state);
    double room = queued && bytes ? MIN(queued * (double)self->task_bytes / bytes, 0x1p60) : 0x1p60;
    return (window_view){progress->window, progress->waiting, MAX((size_t)room, 2 * self->settings.least),
                         self->ended};
}

/* Also a sign of life. */
static void show_figures(engine *self, const arrival *next) {
    if (!self->status)
        return;
    job_figures *figures = &self->figures;
    const wait *oldest = g_queue_peek_head(&self->waits);
    double now = engine_clock(self), since = self->progress.waiting && oldest ? oldest->time : now;
    figures->lag = self->settings.timed ? MAX(0, now - (next ? MIN(since, next->first) : since)) : 0;
    figures->rows = self->arrived;
    figures->window = self->progress.window;
    figures->backlog = self->backlog;
    figures->is_cut_off = self->source->is_cut_off;
    monitor_update(self->status, figures, self->job.skipped);
}

static void note_arrival(engine *self, double time) {
    const window_progress *progress = &self->progress;
    wait *newest = g_queue_peek_tail(&self->waits);
    if (!newest || time > newest->time + self->settings.latency / 1000) {
        g_queue_push_tail(&self->waits, newest = g_new(wait, 1));
        newest->time = time;
    }
    newest->end = progress->departed + progress->window + progress->waiting;
}

/* When the oldest waiting point arrived, or else now. */
static double oldest_arrival(engine *self) {
    const wait *oldest;
    while ((oldest = g_queue_peek_head(&self->waits)) &&
           oldest->end <= self->progress.departed + self->progress.window)
        g_free(g_queue_pop_head(&self->waits));
    return oldest ? oldest->time : engine_clock(self);
}

/* How long the oldest input that no stage has had yet has waited. */
static double current_lag(engine *self) {
    double oldest = oldest_arrival(self);
    const arrival *next = NULL;
    while (!self->ended && intake_peek(self->capture, self->virtual_clock ? NAP : 0, &next) == FEED_QUIET &&
           self->virtual_clock && !options_stop_requested(self->job.options))
        continue;
    if (next)
        oldest = MIN(oldest, next->first);
    return self->settings.timed ? MAX(0, engine_clock(self) - oldest) : 0;
}

/* The saved state: a versioned mark, the engine's progress, then the task's own bytes. */

#define MARK "window/1"

/* Numbers are stored as the machine holds them; `own_size` tells another byte order or word size. */
typedef struct saved_head {
    char mark[sizeof MARK - 1];
    uint64_t own_size;
    window_progress progress;
} saved_head;

bool write_to_buffer(void *context, const char *data, size_t size, tacit_error **error) {
    buffer_add(context, (slice){data, size});
    return !((buffer *)context)->failed || fail_memory(error);
}

static bool restore(engine *self, slice state, tacit_error **error) {
    saved_head head = {0};
    memcpy(&head, state.data, MIN(state.size, sizeof head));
    if (state.size < sizeof head || memcmp(head.mark, MARK, sizeof head.mark) != 0 ||
        head.own_size != sizeof head)
        return fail(error, "the checkpoint comes from a newer tacit or another kind of machine; use that, or "
                           "start afresh");
    const tacit_task *task = self->job.task;
    bool keeps_points = task->save && task->restore;
    if (!keeps_points || self->job.summarises) {
        self->progress.stages = head.progress.stages;
        self->progress.departed = head.progress.departed + head.progress.window + head.progress.waiting;
        return !keeps_points ||
               task->restore(self->job.state, state.data + sizeof head, state.size - sizeof head, error);
    }
    if (head.progress.kind != self->progress.kind || self->settings.kind != WINDOW_PAPER) {
        head.progress.kind = self->progress.kind;
        head.progress.policy = self->progress.policy;
    }
    self->progress = head.progress;
    return task->restore(self->job.state, state.data + sizeof head, state.size - sizeof head, error);
}

static bool load_checkpoint(engine *self, tacit_error **error) {
    const stream_store *store = self->job.store;
    buffer state = {0};
    bool ok = !store || (store->load(store->context, &state, &self->position, error) &&
                         (!state.failed || fail_memory(error)) &&
                         (!state.size || restore(self, buffer_text(&state), error)));
    buffer_free(&state);
    return ok;
}

static bool save_state(engine *self, tacit_error **error) {
    saved_head head = {.own_size = sizeof head, .progress = self->progress};
    memcpy(head.mark, MARK, sizeof head.mark);
    const stream_job *job = &self->job;
    self->state.size = 0;
    g_autofree char *position = feed_position_to_save(self->source, self->position);
    return write_to_buffer(&self->state, (const char *)&head, sizeof head, error) &&
           (!job->task->save || job->task->save(job->state, write_to_buffer, &self->state, error)) &&
           job->store->save(job->store->context, buffer_text(&self->state), position, error);
}

/* Saves, if the job has a store, and then commits the position. */
static bool write_checkpoint(engine *self, tacit_error **error) {
    self->unsaved = false;
    self->saved_at = engine_clock(self);
    if (!self->position)
        return true;
    if (self->job.store && !save_state(self, error))
        return false;
    const stream_store *store = self->job.store;
    self->unsaved = store && store->is_behind && store->is_behind(store->context);
    self->figures.last_commit = g_get_real_time();
    bool all_safe = self->job.store || !(self->progress.waiting + self->progress.added);
    return !all_safe || intake_commit(self->capture, self->position, error);
}

/* Between stages. */

static bool read_oldest(engine *self, tacit_error **error) {
    arrival *next = intake_take(self->capture);
    size_t points = 0;
    bool ok = !(next->block.lines.size || next->block.lines.head || next->block.typed.count) ||
              self->job.task->read(self->job.state, &next->block.lines, &points, error);
    self->progress.waiting += points;
    self->arrived += points;
    if (points) {
        note_arrival(self, self->settings.timed ? next->first : engine_clock(self));
        self->figures.last_row = g_get_real_time();
    }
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
static void notice_stop(engine *self) {
    if (self->stopping || !options_stop_requested(self->job.options))
        return;
    self->stopping = true;
    intake_stop(self->capture);
    self->ended = self->ended || self->source->recorded || self->replays;
}

/* Waits for one block, no later than `until`, and has the task read it. FEED_QUIET when none came by then. */
static feed_status read_next(engine *self, double until, tacit_error **error) {
    /* Without a real clock, what has arrived must not depend on how far the capture thread has got. */
    bool hurried = self->settings.timed && !self->virtual_clock;
    for (notice_stop(self); !self->ended; notice_stop(self)) {
        const arrival *next;
        double timeout = hurried ? MIN(NAP, until - engine_clock(self)) : NAP;
        feed_status status = intake_peek(self->capture, timeout, &next);
        if (!options_check_cancel(self->job.options, error))
            return FEED_FAILED;
        if (status == FEED_FAILED) {
            error_move(error, intake_take_error(self->capture));
            return status;
        }
        show_figures(self, next);
        self->ended = status == FEED_ENDED;
        if (next && self->virtual_clock)
            self->virtual_time = MAX(self->virtual_time, MIN(next->due, until));
        double now = engine_clock(self);
        if (next && next->due <= now)
            return read_oldest(self, error) ? FEED_LINES : FEED_FAILED;
        if (now >= until && (hurried || next))
            return FEED_QUIET;
        if (next)
            g_usleep((gulong)(MIN(MIN(next->due, until) - now, NAP) * G_USEC_PER_SEC) + 1);
    }
    return FEED_ENDED;
}

static bool has_news(const engine *self) {
    return self->job.has_news && self->job.has_news(self->job.state);
}

/* Reads until a stage is due or the input ends. */
static bool await_stage(engine *self, tacit_error **error) {
    double began = engine_clock(self), patience = policy_patience(&self->settings);
    while (!self->ended && self->progress.waiting <
                               policy_wanted(&self->settings, self->progress.policy, current_view(self))) {
        bool idle = !self->progress.waiting;
        double now = engine_clock(self), until = idle ? INFINITY : oldest_arrival(self) + patience;
        /* A stage that is already late still takes in a fair batch, or it would never catch up. */
        if (now >= MAX(until, began + patience / 4) ||
            (!idle && self->job.wants_stage && self->job.wants_stage(self->job.state)))
            break;
        if (idle && self->unsaved && self->settings.timed) {
            until = self->saved_at + IDLE_SAVE;
            if (now >= until && !write_checkpoint(self, error))
                return false;
            if (has_news(self))
                break;
        }
        feed_status status = read_next(self, until, error);
        if (status == FEED_FAILED)
            return false;
        if (status == FEED_QUIET && !idle)
            break;
    }
    return true;
}

/* Reads what has arrived by now, until `count` points wait. */
static bool catch_up(engine *self, size_t count, tacit_error **error) {
    feed_status status = FEED_LINES;
    double until = self->settings.timed ? engine_clock(self) : INFINITY;
    for (window_view view; status == FEED_LINES && (view = current_view(self)).waiting < count &&
                           view.window + view.waiting < view.room;)
        status = read_next(self, until, error);
    return status != FEED_FAILED;
}

/* One stage: look for drift, slide, iterate, publish. */

/* For each point that a result needs: the window that drift is judged against, and the one that it leaves. */
enum { WINDOW_BEFORE_DRIFT = 50, WINDOW_AFTER_DRIFT = 5 };

typedef struct stage {
    window_move move;
    bool drift, unhurried, converged;
    size_t passes;
    double oldest, began, longest_pass, rate;
} stage;

static double misfit(const engine *self, size_t point) {
    return self->job.task->misfit(self->job.state, point);
}

static void fit_drift_test(engine *self) {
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

static void look_for_drift(engine *self, stage *current) {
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

static bool check_memory(engine *self, window_move move, tacit_error **error) {
    bool all = self->settings.kind == WINDOW_ALL;
    if (all && (!self->ended || move.capped || move.added < self->progress.waiting))
        return fail(error,
                    "--window all: only about %zu points fit in memory; raise --memory, or use --window auto",
                    current_view(self).room);
    bool unexpected = self->settings.kind != WINDOW_AUTO || !self->settings.timed;
    if (move.capped && unexpected && !self->warned_of_cap) {
        say(self->job.options, TACIT_WARNING,
            "memory limits the window to about %zu points; --memory raises it", move.capacity);
        self->warned_of_cap = true;
    }
    return true;
}

static bool slide(engine *self, stage *current, tacit_error **error) {
    window_progress *progress = &self->progress;
    window_view view = current_view(self);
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

static bool iterate(engine *self, stage *current, tacit_error **error) {
    double point_cost = option_number(self->job.options, "point-cost"), age;
    do {
        double began = engine_clock(self);
        if (!options_check_cancel(self->job.options, error) ||
            !self->job.task->pass(self->job.state, &current->converged, error))
            return false;
        show_figures(self, NULL);
        self->virtual_time += self->settings.overhead + point_cost * (double)self->progress.window;
        current->longest_pass = MAX(current->longest_pass, engine_clock(self) - began);
        age = engine_clock(self) - current->oldest;
        current->passes++;
    } while (!current->converged && (current->unhurried ? current->passes < self->settings.passes
                                                        : policy_allows_pass(&self->settings, current->passes,
                                                                             age, current->longest_pass)));
    return true;
}

/* Over the time in which the points came, which under a lag is earlier than now. */
static double arrival_rate(engine *self) {
    double until = current_lag(self) > self->settings.latency ? self->last_due : engine_clock(self);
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

static void describe(engine *self, const stage *current, window_progress counts, buffer *out) {
    double now = engine_clock(self);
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
    add_seconds(out, "lag", current_lag(self));
    buffer_printf(out, ",\"backlog\":%" PRIu64, self->backlog);
    add_flag(out, "throttled", !self->replays && intake_was_full(self->capture));
}

static bool announce(engine *self, const stage *current, window_progress counts, tacit_error **error) {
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

static bool run_stage(engine *self, tacit_error **error) {
    const stream_job *job = &self->job;
    window_progress *progress = &self->progress;
    self->settings.least = MAX(job->task->least_points, 1);
    stage current = {.oldest = oldest_arrival(self), .began = engine_clock(self), .rate = arrival_rate(self)};
    if (!slide(self, &current, error))
        return false;
    if (job->task->ready && !job->task->ready(job->state))
        return true;
    if (!iterate(self, &current, error))
        return false;

    double iterated = engine_clock(self);
    self->result.size = 0;
    if (!job->task->publish(job->state, write_to_buffer, &self->result, error))
        return false;
    progress->stages++;
    window_progress counts = *progress;
    progress->added = progress->evicted = 0;
    if (!write_checkpoint(self, error))
        return false;
    /* Publishing and saving grow with the window too, so they count as part of a pass. */
    double pass_seconds = current.longest_pass + engine_clock(self) - iterated;
    self->figures.stages++;
    self->figures.latency = engine_clock(self) - current.oldest;
    oldest_arrival(self); /* forgets the waits that have ended */
    show_figures(self, NULL);
    if (!announce(self, &current, counts, error) ||
        (self->settings.kind == WINDOW_PAPER && !catch_up(self, progress->policy.batch, error)))
        return false;
    stage_outcome outcome = {progress->window, progress->waiting, current.converged, pass_seconds,
                             current.rate};
    progress->policy = policy_after_stage(&self->settings, progress->policy, outcome);
    return true;
}

/* The whole run. */

enum { PROGRAM_BYTES = 16 << 20, LARGEST_BLOCK = 1 << 20, LARGEST_QUEUE = 16 << 20 };

static bool check_task(const tacit_task *task, tacit_error **error) {
    if (task->version != TACIT_TASK_VERSION)
        return fail_misuse(error, "the task is of version %u, but this library runs version %d",
                           task->version, TACIT_TASK_VERSION);
    return (task->read && task->bytes && task->slide && task->pass && task->publish) ||
           fail_misuse(error, "a task needs read, bytes, slide, pass and publish");
}

static bool open_source(engine *self, tacit_error **error) {
    const stream_job *job = &self->job;
    feed_request request = {job->source,        self->position,   job->options,
                            job->store != NULL, job->takes_typed, job->packets,
                            job->knows_repeats, job->screen,      job->state};
    if (job->given)
        return (self->source = feed_open_typed(g_steal_pointer(&self->job.given), &request));
    if (!self->replays)
        return (self->source = feed_open(&request, error));
    if (!job->source || g_file_test(job->source, G_FILE_TEST_IS_DIR) || strstr(job->source, "://") ||
        option_switch(job->options, "follow"))
        return fail_misuse(error, "--replay plays one file, or standard input");
    return (self->source = feed_open_file(&request, error));
}

/* The cap is for the whole process where it is large enough for that. */
static intake_settings share_memory(engine *self) {
    size_t memory = (size_t)option_number(self->job.options, "memory");
    size_t spare = memory - MIN(PROGRAM_BYTES, memory / 2);
    /* A checkpoint is a copy of the task's points, and the store may make another. */
    self->task_bytes = self->job.store && self->job.task->save ? spare / 4 : spare / 4 * 3;
    return (intake_settings){MIN(spare / 128, LARGEST_BLOCK), MIN(spare / 16, LARGEST_QUEUE), self->replays,
                             self->virtual_clock, self->job.options};
}

static bool start(engine *self, tacit_error **error) {
    const tacit_options *options = self->job.options;
    self->virtual_clock = option_is(options, "clock", "virtual");
    self->replays = self->virtual_clock || option_given(options, "replay");
    /* Read once before the source is opened, so that a wrong call changes nothing, and once after. */
    if (!window_settings_read(&self->settings, options, true, self->job.task->least_points, error))
        return false;
    if (option_given(options, "listen") && !(self->status = monitor_start(options, error)))
        return false;
    self->progress = (window_progress){.kind = self->settings.kind, .policy = policy_start(&self->settings)};
    if (!load_checkpoint(self, error) || !open_source(self, error) ||
        !window_settings_read(&self->settings, options, self->replays || !self->source->recorded,
                              self->job.task->least_points, error))
        return false;
    self->settings.overhead =
        self->virtual_clock || option_given(options, "engine") ? option_number(options, "pass-overhead") : 0;
    self->settings.summarises = self->job.summarises;
    intake_settings reading = share_memory(self);
    if (self->progress.waiting)
        note_arrival(self, 0);
    return (self->capture = intake_start(self->source, &reading, error));
}

static bool mine(engine *self, tacit_error **error) {
    while (!self->ended || self->progress.waiting)
        if (!await_stage(self, error) ||
            ((self->progress.waiting || has_news(self)) && !run_stage(self, error)))
            return false;
    const tacit_task *task = self->job.task;
    return options_check_cancel(self->job.options, error) &&
           (!self->unsaved || write_checkpoint(self, error)) &&
           (!task->finish || task->finish(self->job.state, error)) &&
           (!has_news(self) || run_stage(self, error));
}

bool stream_job_run(const stream_job *job, tacit_error **error) {
    engine self = {.job = *job};
    bool ok = check_task(job->task, error) && start(&self, error) && mine(&self, error);
    if (self.capture)
        intake_free(self.capture);
    else
        feed_close(self.source);
    monitor_stop(self.status);
    typed_source_close(self.job.given);
    g_queue_clear_full(&self.waits, g_free);
    g_free(self.position);
    buffer_free(&self.result);
    buffer_free(&self.state);
    return ok;
}
