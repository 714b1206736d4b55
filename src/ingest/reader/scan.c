#include "ingest/reader/scan.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "ingest/reader/ledger.h"

#include <pthread.h>

/* An input while it is read. */
typedef struct open_input {
    size_t index;
    input *blocks; /* NULL once closed */
    bool is_capture, exhausted;
    unsigned readers;
    ledger read;
    _Atomic uint64_t previewed, committed; /* blocks, in order */
    atomic_bool is_polled;
    const char *place;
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
    row_block current;
    record_reader reader;
} scan_worker;

static bool bind_columns(scan *self, section *part, const sample *first_rows, tacit_error **error) {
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

static bool bind_section(void *context, section *part, slice opening, tacit_error **error) {
    sample first_rows;
    bool ok = sample_read(&first_rows, part->shape, opening, error) &&
              bind_columns(context, part, &first_rows, error);
    sample_free(&first_rows);
    return ok;
}

static bool open_next(scan *self, tacit_error **error) {
    open_input *opened = g_new0(open_input, 1);
    opened->index = self->next++;
    g_queue_push_tail(&self->open, opened);
    input_content found;
    if (!inputs_content(self->all, opened->index, &found, error))
        return error_prefix(error, inputs_name(self->all, opened->index));
    opened->is_capture = capture_owns(found.typed);
    opened->place = found.typed ? "row" : "line";
    opened->blocks = input_new(found, self->all->options, bind_section, self);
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
    ledger_free(&each->read);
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
        if (!first->read.lines && !first->is_capture && all->count > 1)
            say(all->options, TACIT_WARNING, "%s: the file is empty", name);
        read_counts_report(&first->read.counts, all->options, name, first->place);
        read_counts_add(&all->counts, &first->read.counts, 0);
        free_input(g_queue_pop_head(&self->open));
    }
    pthread_cond_broadcast(&self->changed);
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

static void preview_in_turn(scan *self, open_input *from, const row_block *current) {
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
                                 from->read.lines + own->reader.log.other_header_line, error);
}

static bool read_block(scan *self, open_input *from, scan_worker *own, tacit_error **error) {
    inputs *all = self->all;
    const char *name = inputs_name(all, from->index);
    if (!input_next(from->blocks, &own->current, error))
        return error_prefix(error, name);
    if (!own->current.part)
        return true;
    if (!options_check_cancel(all->options, error) ||
        ((self->job->preview || self->job->wants_text) && !block_print(&own->current, error)))
        return false;
    if (self->job->preview)
        preview_in_turn(self, from, &own->current);
    record_reader *reader = &own->reader;
    if (!record_reader_read(reader, &own->current, 0, self->job->take, self->job->context, error))
        return reader->log.other_header_line ? fail_at_header(self, from, own, error)
                                             : error_prefix(error, name);
    if (self->job->commit && await_turn(self, from, (turn){&from->committed, own->current.sequence}) &&
        !self->job->commit(self->job->context, &reader->step, error))
        return false;

    pthread_mutex_lock(&self->lock);
    ledger_add(&from->read, own->current.sequence, reader->batch->line, &reader->counts);
    from->committed = from->read.blocks;
    all->rows += reader->counts.rows;
    all->bytes += own->current.input_bytes;
    say_progress(all->options, all->bytes, all->files.bytes, all->rows);
    bool ok = skips_check(&from->read.counts.skipped, all->options, name, from->place, error);
    if (self->failed)
        section_release(&own->current.part);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

static bool work(void *context, size_t step G_GNUC_UNUSED, unsigned worker, tacit_error **error) {
    scan *self = context;
    scan_worker *own = g_new0(scan_worker, 1);
    own->reader.step.worker = worker;
    pthread_mutex_lock(&self->lock);
    for (open_input *from; (from = pick_input(self, error));) {
        from->readers++;
        pthread_mutex_unlock(&self->lock);
        bool ok;
        while ((ok = read_block(self, from, own, error)) && own->current.part)
            continue;
        pthread_mutex_lock(&self->lock);
        self->failed = self->failed || !ok;
        leave_input(self, from);
    }
    bool ok = !self->failed;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    block_free(&own->current);
    record_reader_free(&own->reader);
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
    const char *cause = read_counts_futility(&all->counts, job->needs_agent);
    if (all->rows && !cause)
        return true;
    if (!cause)
        cause = all->has_captures ? "no request could be joined to a handset"
                : all->counts.skipped.size && all->sessions
                    ? "none could be joined to --sessions; are both in the same time zone?"
                    : "the input is empty, or only a header";
    return fail(error, "%s: no usable row: %s", all->count == 1 ? inputs_name(all, 0) : "all inputs", cause);
}

bool scan_all(inputs *all, const scan_job *job, tacit_error **error) {
    return scan_some(all, 0, all->count, job, error) && scan_finish(all, job, error);
}
