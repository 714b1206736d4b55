/* The saved state of a job: a versioned mark, the engine's progress, then the task's own bytes. */
#include "base/error.h"
#include "stream/window/running.h"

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

static bool restore(running *self, slice state, tacit_error **error) {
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

bool saved_state_load(running *self, tacit_error **error) {
    const stream_store *store = self->job.store;
    buffer state = {0};
    bool ok = !store || (store->load(store->context, &state, &self->position, error) &&
                         (!state.failed || fail_memory(error)) &&
                         (!state.size || restore(self, buffer_text(&state), error)));
    buffer_free(&state);
    return ok;
}

static bool save_state(running *self, tacit_error **error) {
    saved_head head = {.own_size = sizeof head, .progress = self->progress};
    memcpy(head.mark, MARK, sizeof head.mark);
    const stream_job *job = &self->job;
    self->state.size = 0;
    g_autofree char *position = feed_position_to_save(self->source, self->position);
    return write_to_buffer(&self->state, (const char *)&head, sizeof head, error) &&
           (!job->task->save || job->task->save(job->state, write_to_buffer, &self->state, error)) &&
           job->store->save(job->store->context, buffer_text(&self->state), position, error);
}

bool saved_state_write(running *self, tacit_error **error) {
    self->unsaved = false;
    self->saved_at = running_clock(self);
    if (!self->position)
        return true;
    if (self->job.store && !save_state(self, error))
        return false;
    const stream_store *store = self->job.store;
    self->unsaved = store && store->is_behind && store->is_behind(store->context);
    bool all_safe = self->job.store || !(self->progress.waiting + self->progress.added);
    return !all_safe || intake_commit(self->capture, self->position, error);
}
