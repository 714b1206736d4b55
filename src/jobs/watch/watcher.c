#include "jobs/watch/watcher.h"

#include "base/error.h"
#include "base/options.h"
#include "ingest/source/files/listing.h"
#include "store/watching.h"

#include <inttypes.h>

#define STATE_MARK "watch/1\n"

/* So many useless rows at the start mean a wrong column. */
enum { MOST_FUTILE_ROWS = 10000 };
/* A conclusion that fits in this share of the latency target runs after a pause of a few times its length,
 * and a slower one after a long pause. */
static const double QUICK_SHARE = 0.25;
enum { QUICK_PAUSE = 3, SLOW_PAUSE = 100 };
/* Reading a repository's answers gives a first guess of what concluding will take. */
enum { READINGS_A_CONCLUSION = 100 };

static repository *store_of(const watcher *self) {
    return update_repository(self->changes);
}

static bool recall(void *context, slice key, sighting_visitor *visit, void *visit_context,
                   tacit_error **error) {
    return device_sightings_read(store_of(context), key, visit, visit_context, error);
}

static void note_new_device(void *context, const device *added, const answer *found) {
    watcher *self = context;
    if (found)
        stage_events_add_new_device(&self->report, &(device_record){.key = added->key,
                                                                    .found = *found,
                                                                    .handsets = device_handsets(added),
                                                                    .records = added->records});
    else
        g_ptr_array_add(self->new_keys, g_strndup(added->key.data, added->key.size));
}

static void note_named(void *context, slice key) {
    g_ptr_array_add(((watcher *)context)->named_keys, g_strndup(key.data, key.size));
}

static bool report_new(void *context, const device_record *row, tacit_error **error G_GNUC_UNUSED) {
    stage_events_add_new_device(context, row);
    return true;
}

static bool report_named(void *context, const device_record *row, tacit_error **error G_GNUC_UNUSED) {
    stage_events_add_named(context, row);
    return true;
}

/* A key whose rows are still held has no answer, and stays in the list. */
static bool report_keys(watcher *self, GPtrArray *keys, record_visitor *report, tacit_error **error) {
    bool ok = true;
    guint kept = 0;
    for (guint index = 0; index < keys->len; index++) {
        g_autofree char *key = g_steal_pointer(&keys->pdata[index]);
        size_t before = stage_events_size(&self->report);
        ok = ok && conclusions_read(store_of(self), slice_of(key), report, &self->report, error);
        if (stage_events_size(&self->report) == before)
            keys->pdata[kept++] = g_steal_pointer(&key);
    }
    g_ptr_array_set_size(keys, (int)kept);
    return ok;
}

static void note_disagreement(void *context, slice key, const char *model, const char *rival, double share,
                              uint64_t handsets) {
    stage_events_add_disagreement(&((watcher *)context)->report, key, model, rival, share, handsets);
}

static bool expect(void *context, const device_record *row, tacit_error **error) {
    watcher *self = context;
    self->concluded_records += row->records;
    return detector_expect(self->detector, row->key, &row->found) || fail_memory(error);
}

static bool read_answers(watcher *self, tacit_error **error) {
    self->concluded_records = 0;
    self->concluded_rows = self->logs.total.rows;
    return learned_names_read(store_of(self), expect, self, error) &&
           report_keys(self, self->new_keys, report_new, error) &&
           report_keys(self, self->named_keys, report_named, error);
}

bool watcher_open(watcher *self, const char *source_name, const tacit_options *options, tacit_error **error) {
    *self = (watcher){.options = options,
                      .source_name = source_name,
                      .job = feed_identity(source_name, options),
                      .new_keys = g_ptr_array_new_with_free_func(g_free),
                      .named_keys = g_ptr_array_new_with_free_func(g_free)};
    if (!log_stream_open(&self->logs, options, error))
        return false;
    if (!(self->changes = update_open(options, "watch", error)))
        return false;
    self->loads = file_loads_new(&self->logs, self->changes, self->job);
    self->detector =
        detector_new(update_method(self->changes),
                     (detector_hooks){recall, note_new_device, note_named, note_disagreement, self});
    self->is_behind = repository_exists(store_of(self));
    if (!self->is_behind)
        return true;
    gint64 began = g_get_monotonic_time();
    bool ok = read_answers(self, error);
    self->concluded_at = g_get_monotonic_time();
    self->conclusion_time = READINGS_A_CONCLUSION * (self->concluded_at - began);
    return ok;
}

void watcher_close(watcher *self) {
    detector_free(self->detector);
    file_loads_free(self->loads);
    update_close(self->changes);
    log_stream_close(&self->logs);
    stage_events_free(&self->report);
    g_ptr_array_unref(self->new_keys);
    g_ptr_array_unref(self->named_keys);
    g_free(self->job);
    g_free(self->position);
}

/* A new job stores nothing until a row is of use, so that it can be run again with the right columns. */
static const char *futility(const watcher *self) {
    return self->is_resumed ? NULL : read_counts_futility(&self->logs.total, true);
}

static bool check_use(const watcher *self, tacit_error **error) {
    return !futility(self) || fail(error, "%s: no usable row: %s", self->logs.name, futility(self));
}

static bool read_block(void *state, const tacit_block *lines, size_t *points, tacit_error **error) {
    watcher *self = state;
    uint64_t before = self->logs.total.rows;
    bool ok = file_loads_read(self->loads, stream_block_of(lines), error);
    *points = self->logs.total.rows - before;
    return ok && (self->logs.total.rows + skips_total(&self->logs.total.skipped) < MOST_FUTILE_ROWS ||
                  check_use(self, error));
}

static size_t count_bytes(void *state) {
    return detector_bytes(((watcher *)state)->detector);
}

static bool slide(void *state, const tacit_slide *move, tacit_error **error G_GNUC_UNUSED) {
    watcher *self = state;
    self->unhurried = move->unhurried;
    if (move->evicted)
        detector_evict(self->detector, self->evicted += move->evicted);
    return true;
}

static bool is_ready(void *state) {
    return !futility(state);
}

static bool has_paused(const watcher *self, int lengths) {
    return g_get_monotonic_time() - self->concluded_at >= lengths * self->conclusion_time;
}

/* Without a latency target the choice must not depend on a clock, so it is whenever the records double. */
static bool can_afford_conclusion(const watcher *self) {
    if (self->unhurried)
        return self->logs.total.rows - self->concluded_rows >= self->concluded_records;
    bool is_quick = (double)self->conclusion_time <
                    QUICK_SHARE * option_number(self->options, "latency") * G_USEC_PER_SEC;
    return has_paused(self, is_quick ? QUICK_PAUSE : SLOW_PAUSE);
}

/* Unless told how long to wait, a stream outlasts any other writer. */
static bool begin(watcher *self, tacit_error **error) {
    for (bool has_warned = false;; has_warned = true) {
        tacit_error *problem = NULL;
        if (update_begin(self->changes, &problem))
            return true;
        if (tacit_error_get_code(problem) != TACIT_ERROR_BUSY || option_given(self->options, "wait") ||
            options_stop_requested(self->options)) {
            error_move(error, problem);
            return false;
        }
        if (!has_warned)
            say(self->options, TACIT_WARNING, "%s: another process is writing to it; still waiting",
                repository_path(store_of(self)));
        tacit_error_free(problem);
    }
}

static bool conclude(watcher *self, tacit_error **error) {
    gint64 began = g_get_monotonic_time();
    if (!update_conclude(self->changes, error) || !read_answers(self, error))
        return false;
    self->concluded_at = g_get_monotonic_time();
    if (self->stored_rows)
        self->conclusion_time = self->concluded_at - began;
    self->is_behind = false;
    return true;
}

static bool drop_old_loads(watcher *self, tacit_error **error) {
    if (!option_given(self->options, "keep-for") || g_get_monotonic_time() < self->drop_at)
        return true;
    gint64 kept = (gint64)(option_number(self->options, "keep-for") * G_USEC_PER_SEC);
    self->drop_at = g_get_monotonic_time() + MIN(kept, G_TIME_SPAN_HOUR);
    uint64_t dropped = 0;
    bool ok = update_drop_before(self->changes, g_get_real_time() - kept, &dropped, error);
    self->is_behind = self->is_behind || dropped;
    return ok;
}

/* Leaves a transaction open. */
static bool store_rows(watcher *self, bool is_last, tacit_error **error) {
    return file_loads_prepare(self->loads, error) && begin(self, error) &&
           file_loads_store(self->loads, is_last, &self->is_behind, error) && drop_old_loads(self, error);
}

static bool pass(void *state, bool *converged, tacit_error **error) {
    watcher *self = state;
    *converged = true;
    if (self->stored_rows == self->logs.total.rows)
        return true;
    self->stored_rows = self->logs.total.rows;
    evidence *stage = file_loads_take_stage(self->loads, error);
    bool concludes = can_afford_conclusion(self);
    bool ok = stage && detector_review(self->detector, stage, self->stored_rows, !concludes, error);
    evidence_free(stage);
    return ok && store_rows(self, false, error) && (!concludes || !self->is_behind || conclude(self, error));
}

static bool write_text(buffer *text, tacit_writer *write, void *context, tacit_error **error) {
    bool ok = text->failed ? fail_memory(error) : write(context, text->data, text->size, error);
    buffer_free(text);
    return ok;
}

static bool publish(void *state, tacit_writer *write, void *context, tacit_error **error) {
    watcher *self = state;
    buffer text = {0};
    buffer_printf(&text, "{\"skipped\":%" PRIu64 ",\"tacs\":%zu,\"concluded\":%s,",
                  skips_total(&self->logs.total.skipped), detector_devices(self->detector),
                  self->is_behind ? "false" : "true");
    stage_events_publish(&self->report, &text);
    buffer_add_char(&text, '}');
    self->has_published = true;
    return write_text(&text, write, context, error);
}

/* The window is not saved: its rows are in the repository, and recent traffic soon comes again. */
static bool save(void *state, tacit_writer *write, void *context, tacit_error **error) {
    const watcher *self = state;
    buffer text = {0};
    buffer_add(&text, SLICE(STATE_MARK));
    buffer_add(&text, buffer_text(&self->logs.stretch.header));
    buffer_add_char(&text, '\n');
    detector_save(self->detector, &text);
    return write_text(&text, write, context, error);
}

static bool restore(void *state, const char *data, size_t size, tacit_error **error) {
    watcher *self = state;
    slice saved = {data, size};
    if (!slice_starts(saved, SLICE(STATE_MARK)))
        return fail(error, "the checkpoint comes from a newer tacit; upgrade");
    saved = slice_from(saved, strlen(STATE_MARK));
    buffer_add(&self->logs.stretch.header, slice_take(&saved, '\n'));
    return detector_restore(self->detector, saved) || fail_memory(error);
}

static bool finish(void *state, tacit_error **error) {
    watcher *self = state;
    if (!check_use(self, error))
        return false;
    self->drop_at = 0;
    return !repository_exists(store_of(self)) ||
           (store_rows(self, true, error) && (!self->is_behind || conclude(self, error)) &&
            update_commit(self->changes, error));
}

const tacit_task watch_task = {.version = TACIT_TASK_VERSION,
                               .least_points = 1,
                               .read = read_block,
                               .bytes = count_bytes,
                               .slide = slide,
                               .pass = pass,
                               .publish = publish,
                               .ready = is_ready,
                               .save = save,
                               .restore = restore,
                               .finish = finish};

static bool warn_of_old_job(watcher *self, tacit_error **error) {
    if (!self->source_name || !repository_exists(store_of(self)))
        return true;
    slice plain = without_compression(self->source_name);
    g_autofree char *path = g_strndup(plain.data, plain.size);
    char label[LOAD_LABEL_SIZE];
    if (!loads_find_old_watch(store_of(self), path, label, error))
        return false;
    if (*label)
        say(self->options, TACIT_WARNING,
            "%s: rows that version 1 has watched (%s) cannot be recognised, and count again",
            self->source_name, label);
    return true;
}

static bool load_checkpoint(void *context, buffer *state, char **position, tacit_error **error) {
    watcher *self = context;
    bool ok = checkpoint_read(store_of(self), self->job, state, &self->position, error);
    *position = g_strdup(self->position);
    self->is_resumed = self->position && feed_position_counts(self->position);
    return ok && (self->position || warn_of_old_job(self, error));
}

/* Without a stage before it, the stream is idle, and there is time to conclude. */
static bool save_checkpoint(void *context, slice state, const char *position, tacit_error **error) {
    watcher *self = context;
    bool is_idle = !self->has_published;
    self->has_published = false;
    if (futility(self))
        return true;
    if (!store_rows(self, false, error) ||
        (is_idle && self->is_behind && has_paused(self, QUICK_PAUSE) && !conclude(self, error)) ||
        !checkpoint_write(store_of(self), self->job, self->position, position, state,
                          feed_position_counts(position), error) ||
        !update_commit(self->changes, error))
        return false;
    g_free(self->position);
    self->position = g_strdup(position);
    return true;
}

bool watcher_screen(void *context, const feed_block *block, tacit_error **error) {
    return log_stream_screen(&((watcher *)context)->logs, block, error);
}

bool watcher_wants_stage(void *state) {
    return file_loads_are_full(((watcher *)state)->loads);
}

bool watcher_has_news(void *state) {
    return stage_events_size(&((watcher *)state)->report);
}

static bool is_behind(void *context) {
    return ((watcher *)context)->is_behind;
}

stream_store watcher_store(watcher *self) {
    return (stream_store){
        .load = load_checkpoint, .save = save_checkpoint, .context = self, .is_behind = is_behind};
}
