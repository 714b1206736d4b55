#include "ingest/reader/scan.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "ingest/reader/ledger.h"

#include <inttypes.h>
#include <pthread.h>

/* An input while it is read. */
typedef struct open_input {
    size_t index;
    input *blocks; /* NULL once closed */
    bool is_capture, exhausted;
    unsigned readers;
    ledger counts;
    _Atomic uint64_t previewed, committed; /* blocks, in order */
    atomic_bool is_polled;
    uint64_t zeros_restored;
} open_input;

typedef struct scan {
    inputs *all;
    const scan_job *job;
    pthread_mutex_t lock, binding_lock;
    pthread_cond_t changed;
    size_t next, end;
    GQueue open; /* in order; the first leaves when it is closed and reported */
    atomic_bool failed;
} scan;

typedef struct scan_worker {
    block current;
    rows *batch;
    log_reader log;
} scan_worker;

static bool bind_section(void *context, section *part, const sample *first_rows, tacit_error **error) {
    scan *self = context;
    const scan_job *job = self->job;
    log_section *bound = part->binding = g_malloc0(sizeof *bound + job->section_size);
    bound->job = bound + 1;
    g_autoptr(GArray) extra = g_array_new(FALSE, FALSE, sizeof(int));
    log_plan plan = {self->all->options, self->all->sessions, job->needs_agent, job->wants_time};

    pthread_mutex_lock(&self->binding_lock);
    bool ok = !job->choose || job->choose(job->context, part->shape, first_rows, extra, bound->job, error);
    pthread_mutex_unlock(&self->binding_lock);
    if (!ok || !log_bind(&bound->columns, part->shape, first_rows, &plan, (int *)(void *)extra->data,
                         extra->len, error))
        return false;

    g_autofree char *reading = log_describe(&bound->columns, part->shape);
    pthread_mutex_lock(&self->binding_lock);
    GPtrArray *readings = self->all->readings;
    if (readings->len < 64 && !g_ptr_array_find_with_equal_func(readings, reading, g_str_equal, NULL))
        g_ptr_array_add(readings, g_steal_pointer(&reading));
    ok = !job->inspect || job->inspect(job->context, part->shape, first_rows, bound, error);
    pthread_mutex_unlock(&self->binding_lock);
    return ok;
}

static bool open_next(scan *self, tacit_error **error) {
    open_input *opened = g_new0(open_input, 1);
    opened->index = self->next++;
    g_queue_push_tail(&self->open, opened);
    source *text = inputs_text(self->all, opened->index, &opened->is_capture, error);
    if (!text)
        return error_prefix(error, inputs_name(self->all, opened->index));
    opened->blocks = input_new(text, self->all->options, bind_section, self);
    const char *head = option_text(self->all->options, "head");
    return !head || input_borrow_head(opened->blocks, head, error) || error_prefix(error, source_name(head));
}

/* Under the lock. A worker takes a file of its own while any is left, so that archives unpack side by side,
 * and then helps with the others. NULL when nothing is left. */
static open_input *pick_input(scan *self, tacit_error **error) {
    while (!self->failed) {
        open_input *last = g_queue_peek_tail(&self->open);
        bool must_wait = last && last->blocks && (last->is_capture || self->job->commit);
        if (self->next < self->end && !must_wait) {
            self->failed = !open_next(self, error);
            return self->failed ? NULL : g_queue_peek_tail(&self->open);
        }
        open_input *quietest = NULL;
        for (GList *link = self->open.head; link; link = link->next) {
            open_input *each = link->data;
            if (!each->exhausted && (!quietest || each->readers < quietest->readers))
                quietest = each;
        }
        if (quietest || self->next == self->end)
            return quietest;
        pthread_cond_wait(&self->changed, &self->lock);
    }
    return NULL;
}

static void free_input(void *address) {
    open_input *each = address;
    input_free(each->blocks);
    ledger_free(&each->counts);
    g_free(each);
}

/* Under the lock. Closes the input after its last reader, and reports on inputs in their order. */
static void leave_input(scan *self, open_input *left) {
    left->exhausted = true;
    if (!--left->readers)
        input_free(g_steal_pointer(&left->blocks));
    inputs *all = self->all;
    for (open_input *first; !self->failed && (first = g_queue_peek_head(&self->open)) && !first->blocks;) {
        const char *name = inputs_name(all, first->index);
        if (!first->counts.lines && all->count > 1)
            say(all->options, TACIT_WARNING, "%s: the file is empty", name);
        skips_report(&first->counts.skipped, all->options, name, "row", "line");
        if (first->zeros_restored)
            say(all->options, TACIT_WARNING,
                "%s: restored the leading zero that a spreadsheet dropped from %" PRIu64 " IMEI%s", name,
                first->zeros_restored, plural(first->zeros_restored));
        all->skipped += skips_total(&first->counts.skipped);
        skips_merge(&all->skipped_by_reason, &first->counts.skipped, 0);
        const skip_count *bad = skips_first_bad(&first->counts.skipped);
        if (bad && !all->first_problem)
            all->first_problem = bad->reason;
        free_input(g_queue_pop_head(&self->open));
    }
    pthread_cond_broadcast(&self->changed);
}

static bool take_batches(const scan_job *job, scan_worker *own, const scan_step *step, uint64_t *count,
                         tacit_error **error) {
    own->batch->skipped.size = 0;
    own->log.zeros_restored = own->log.with_evidence = 0;
    block_start_rows(&own->current, own->batch, 0);
    while (rows_next(own->batch)) {
        if (!log_read(&step->bound->columns, own->batch, &own->log) || !job->take(job->context, step, error))
            return false;
        *count += own->log.records.count;
    }
    return !own->batch->failed || fail_memory(error);
}

typedef struct turn {
    const _Atomic uint64_t *done;
    uint64_t sequence;
} turn;

static bool has_come(void *context) {
    const turn *awaited = context;
    return *awaited->done == awaited->sequence;
}

/* False when another worker has failed. */
static bool await_turn(scan *self, open_input *from, turn awaited) {
    if (wait_briefly(&from->is_polled, has_come, &awaited))
        return !self->failed;
    pthread_mutex_lock(&self->lock);
    while (!self->failed && !has_come(&awaited))
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return !self->failed;
}

static void preview_in_turn(scan *self, open_input *from, const block *current) {
    if (!await_turn(self, from, (turn){&from->previewed, current->sequence}))
        return;
    self->job->preview(self->job->context, current->text);
    pthread_mutex_lock(&self->lock);
    from->previewed++;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* The line's number is known once the blocks before it are counted. */
static bool fail_at_header(scan *self, open_input *from, const scan_worker *own, tacit_error **error) {
    return await_turn(self, from, (turn){&from->committed, own->current.sequence}) &&
           log_fail_other_header(inputs_name(self->all, from->index),
                                 from->counts.lines + own->log.other_header_line, error);
}

static bool read_block(scan *self, open_input *from, scan_worker *own, unsigned worker, tacit_error **error) {
    inputs *all = self->all;
    const char *name = inputs_name(all, from->index);
    if (!input_next(from->blocks, &own->current, error))
        return error_prefix(error, name);
    if (!own->current.part)
        return true;
    if (self->job->preview)
        preview_in_turn(self, from, &own->current);
    scan_step step = {worker, &own->current, own->current.part->binding, own->batch, &own->log.records};
    uint64_t count = 0;
    if (!take_batches(self->job, own, &step, &count, error))
        return own->log.other_header_line ? fail_at_header(self, from, own, error)
                                          : error_prefix(error, name);
    if (self->job->commit && await_turn(self, from, (turn){&from->committed, own->current.sequence}) &&
        !self->job->commit(self->job->context, &step, error))
        return false;

    pthread_mutex_lock(&self->lock);
    ledger_add(&from->counts, own->current.sequence, own->batch->line, &own->batch->skipped);
    from->committed = from->counts.blocks;
    from->zeros_restored += own->log.zeros_restored;
    all->rows += count;
    all->rows_with_agent += own->log.with_evidence;
    all->bytes += own->current.input_bytes;
    say_progress(all->options, all->bytes, all->files.bytes, all->rows);
    bool ok = skips_check(&from->counts.skipped, all->options, name, "line", error);
    if (self->failed)
        section_release(&own->current.part);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

static bool work(void *context, size_t step G_GNUC_UNUSED, unsigned worker, tacit_error **error) {
    scan *self = context;
    scan_worker *own = g_new0(scan_worker, 1);
    own->batch = rows_new();
    pthread_mutex_lock(&self->lock);
    for (open_input *from; (from = pick_input(self, error));) {
        from->readers++;
        pthread_mutex_unlock(&self->lock);
        bool ok;
        while ((ok = read_block(self, from, own, worker, error)) && own->current.part)
            continue;
        pthread_mutex_lock(&self->lock);
        self->failed = self->failed || !ok;
        leave_input(self, from);
    }
    bool ok = !self->failed;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    block_free(&own->current);
    rows_free(own->batch);
    g_free(own);
    return ok;
}

bool scan_some(inputs *all, size_t first, size_t end, const scan_job *job, tacit_error **error) {
    scan self = {all,
                 job,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_MUTEX_INITIALIZER,
                 PTHREAD_COND_INITIALIZER,
                 first,
                 end,
                 G_QUEUE_INIT,
                 false};
    unsigned threads = options_threads(all->options);
    bool ok = parallel_for(threads, threads, work, &self, error);
    g_queue_clear_full(&self.open, free_input);
    return ok;
}

bool scan_finish(inputs *all, const scan_job *job, tacit_error **error) {
    if (!inputs_finish(all, error))
        return false;
    if (all->rows && (all->rows_with_agent || !job->needs_agent))
        return true;
    const char *cause = all->rows            ? "every agent is empty; name the right column with --agent"
                        : all->first_problem ? all->first_problem->text
                        : all->packets       ? "no request could be joined to a handset"
                        : all->skipped && all->sessions
                            ? "none could be joined to --sessions; are both in the same time zone?"
                            : "the input is empty, or only a header";
    return fail(error, "%s: no usable row: %s", all->count == 1 ? inputs_name(all, 0) : "all inputs", cause);
}

bool scan_all(inputs *all, const scan_job *job, tacit_error **error) {
    return scan_some(all, 0, all->count, job, error) && scan_finish(all, job, error);
}
