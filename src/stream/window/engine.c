#include "base/error.h"
#include "base/options.h"
#include "stream/window/running.h"

enum { PROGRAM_BYTES = 16 << 20, LARGEST_BLOCK = 1 << 20, LARGEST_QUEUE = 16 << 20 };

static bool check_task(const tacit_task *task, tacit_error **error) {
    if (task->version != TACIT_TASK_VERSION)
        return fail_misuse(error, "the task is of version %u, but this library runs version %d",
                           task->version, TACIT_TASK_VERSION);
    return (task->read && task->bytes && task->slide && task->pass && task->publish) ||
           fail_misuse(error, "a task needs read, bytes, slide, pass and publish");
}

static bool open_source(running *self, tacit_error **error) {
    const stream_job *job = &self->job;
    feed_request request = {job->source,        self->position,   job->options,
                            job->store != NULL, job->takes_typed, job->packets};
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
static intake_settings share_memory(running *self) {
    size_t memory = (size_t)option_number(self->job.options, "memory");
    size_t spare = memory - MIN(PROGRAM_BYTES, memory / 2);
    /* A checkpoint is a copy of the task's points, and the store may make another. */
    self->task_bytes = self->job.store && self->job.task->save ? spare / 4 : spare / 4 * 3;
    return (intake_settings){MIN(spare / 128, LARGEST_BLOCK), MIN(spare / 16, LARGEST_QUEUE), self->replays,
                             self->virtual_clock, self->job.options};
}

static bool start(running *self, tacit_error **error) {
    const tacit_options *options = self->job.options;
    self->virtual_clock = option_is(options, "clock", "virtual");
    self->replays = self->virtual_clock || option_given(options, "replay");
    /* Read once before the source is opened, so that a wrong call changes nothing, and once after. */
    if (!window_settings_read(&self->settings, options, true, self->job.task->least_points, error))
        return false;
    self->progress = (window_progress){.kind = self->settings.kind, .policy = policy_start(&self->settings)};
    if (!saved_state_load(self, error) || !open_source(self, error) ||
        !window_settings_read(&self->settings, options, self->replays || !self->source->recorded,
                              self->job.task->least_points, error))
        return false;
    self->settings.overhead =
        self->virtual_clock || option_given(options, "engine") ? option_number(options, "pass-overhead") : 0;
    self->settings.summarises = self->job.summarises;
    intake_settings reading = share_memory(self);
    if (self->progress.waiting)
        arrivals_note(self, 0);
    return (self->capture = intake_start(self->source, &reading, error));
}

static bool mine(running *self, tacit_error **error) {
    while (!self->ended || self->progress.waiting)
        if (!arrivals_await(self, error) || (self->progress.waiting && !stage_run(self, error)))
            return false;
    const tacit_task *task = self->job.task;
    return (!self->unsaved || saved_state_write(self, error)) &&
           (!task->finish || task->finish(self->job.state, error));
}

bool stream_job_run(const stream_job *job, tacit_error **error) {
    running self = {.job = *job};
    bool ok = check_task(job->task, error) && start(&self, error) && mine(&self, error);
    intake_free(self.capture);
    feed_close(self.source);
    typed_source_close(self.job.given);
    g_queue_clear_full(&self.waits, g_free);
    g_free(self.position);
    buffer_free(&self.result);
    buffer_free(&self.state);
    return ok;
}
