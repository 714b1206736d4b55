#include "jobs/learn/load.h"

#include "jobs/learn/gather.h"

/* Answers are committed with their evidence. Concluding after every small file would take longer than reading
 * it, so a commit waits until the reading has taken many times as long as the last commit did. */
enum { LEAST_COMMIT_GAP = 5 * G_USEC_PER_SEC, READING_PER_COMMIT = 10 };

typedef struct loader {
    gather *counts;
    fingerprinter *content;
} loader;

static bool take(void *context, const scan_step *step, tacit_error **error) {
    return gather_take(((loader *)context)->counts, step, error);
}

static void take_text(void *context, slice text) {
    fingerprinter_add(((loader *)context)->content, text);
}

static bool save(update *into, tacit_error **error) {
    return !repository_in_transaction(update_repository(into)) ||
           (update_conclude(into, error) && update_commit(into, error));
}

static bool load_file(update *into, inputs *all, size_t index, const scan_job *job, tacit_error **error) {
    loader *self = job->context;
    if (!(self->content = contents_new_fingerprinter(update_repository(into), error)))
        return false;
    evidence *seen = scan_some(all, index, index + 1, job, error) ? gather_finish(self->counts, error) : NULL;
    /* The only input fails in scan_finish if it is useless, and should leave no new file behind. */
    bool is_useless = all->count == 1 && !all->counts.with_evidence;
    bool ok =
        seen && (is_useless || update_add_log(into, inputs_name(all, index), seen, self->content, error));
    if (!seen)
        save(into, NULL);
    evidence_free(seen);
    fingerprinter_free(self->content);
    return ok;
}

bool load_logs(update *into, inputs *all, tacit_error **error) {
    loader self = {.counts = gather_new(all->options)};
    scan_job job = {
        .context = &self, .needs_agent = true, .wants_time = true, .take = take, .preview = take_text};
    gint64 due = g_get_monotonic_time() + LEAST_COMMIT_GAP;
    bool ok = true;
    for (size_t index = 0; ok && index < all->count; index++) {
        ok = load_file(into, all, index, &job, error);
        gint64 start = g_get_monotonic_time();
        if (ok && start >= due && index + 1 < all->count && all->counts.with_evidence) {
            ok = save(into, error);
            gint64 end = g_get_monotonic_time();
            due = end + MAX(LEAST_COMMIT_GAP, READING_PER_COMMIT * (end - start));
        }
    }
    gather_free(self.counts);
    return ok && scan_finish(all, &job, error);
}
