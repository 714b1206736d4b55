#include "ingest/reader/scan.h"

#include "base/error.h"
#include "base/options.h"
#include "base/parallel.h"
#include "ingest/reader/ledger.h"

#include <pthread.h>

enum { READING_MULTIPLIER = 1000003, CAPTURE_START_BYTES = 1 << 20 };

/* An input while it is read. */
typedef struct open_input {
    struct scan *in;
    input_report report;
    input *blocks;         /* NULL once closed */
    const source *packets; /* a capture's bytes, which go with `blocks` */
    bool exhausted;
    atomic_bool failed; /* and the job bears it */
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
    bool is_reporting;
    atomic_bool failed;
} scan;

typedef struct scan_worker {
    row_block current;
    record_reader reader;
} scan_worker;

fingerprinter *fingerprinter_of_table(const char *path) {
    fingerprinter *bytes = fingerprinter_of_file(path);
    g_autofree char *partition = path_partition(path);
    if (!bytes || !*partition)
        return bytes;
    digest both[] = {fingerprinter_result(bytes)->whole, digest_of(slice_of(partition))};
    fingerprinter_free(bytes);
    return fingerprinter_of_sample((slice){(const char *)both, sizeof both}, 0);
}

/* Every packet has a time, so a capture's start and size are enough. */
fingerprinter *fingerprinter_of_binary(const inputs *all, const input_report *report) {
    struct stat status;
    const char *path =
        report->is_table || report->is_capture ? inputs_file(all, report->index, &status) : NULL;
    if (!path || report->is_table)
        return path ? fingerprinter_of_table(path) : NULL;
    source *bytes = source_decompress(source_open_file(path, NULL), NULL);
    slice start;
    fingerprinter *made = NULL;
    if (bytes && source_peek(bytes, CAPTURE_START_BYTES, &start, NULL))
        made = fingerprinter_of_sample(start, report->capture_bytes);
    source_close(bytes);
    return made;
}

uint64_t log_reading(const log_columns *columns) {
    uint64_t hash = columns->columns[ROLE_RADIO] == NO_COLUMN ? 0 : columns->numbering;
    for (size_t role = 0; role < ROLES; role++)
        hash = hash * READING_MULTIPLIER + (uint64_t)columns->columns[role];
    for (size_t index = 0; index < columns->hosts.count; index++)
        hash = hash * READING_MULTIPLIER + (uint64_t)columns->hosts.columns[index];
    return hash << 1 | 1;
}

static bool bind_columns(open_input *from, section *part, const sample *first_rows, tacit_error **error) {
    scan *self = from->in;
    const scan_job *job = self->job;
    part->in_any_order = !job->commit;
    part->needs_all_columns = job->wants_text;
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

    if (!from->report.reading)
        from->report.reading = log_reading(&bound->columns);
    g_autofree char *reading = log_describe(&bound->columns, part->shape);
    pthread_mutex_lock(&self->binding_lock);
    GPtrArray *readings = self->all->readings;
    if (!job->is_rereading && readings->len < 64 &&
        !g_ptr_array_find_with_equal_func(readings, reading, g_str_equal, NULL))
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

/* Under the lock. `failure` is NULL for a worker that only stopped for another's. */
static void fail_input(open_input *from, tacit_error *failure, tacit_error **error) {
    tacit_error_code code = failure ? tacit_error_get_code(failure) : TACIT_ERROR_OTHER;
    bool is_borne =
        from->in->job->bears_failures && code != TACIT_ERROR_CANCELLED && code != TACIT_ERROR_MEMORY;
    error_move(is_borne ? &from->report.failure : error, failure);
    *(is_borne ? &from->failed : &from->in->failed) = true;
    from->exhausted = true;
}

static bool open_blocks(open_input *opened, tacit_error **error) {
    inputs *all = opened->in->all;
    input_content found;
    if (!inputs_content(all, opened->report.index, &found, error))
        return error_prefix(error, inputs_name(all, opened->report.index));
    opened->report.is_capture = capture_owns(found.typed);
    opened->report.is_table = found.typed && !opened->report.is_capture;
    opened->packets = found.typed && opened->report.is_capture ? found.typed->bytes : NULL;
    opened->place = found.typed ? "row" : "line";
    opened->blocks = input_new(found, all->options, bind_section, opened);
    const char *head = option_text(all->options, "head");
    return !head || input_borrow_head(opened->blocks, head, error) || error_prefix(error, source_name(head));
}

static void free_input(open_input *each) {
    input_free(each->blocks);
    ledger_free(&each->read);
    g_free(each);
}

static void report_counts(scan *self, const open_input *closed) {
    inputs *all = self->all;
    const char *name = inputs_name(all, closed->report.index);
    if (!closed->read.lines && !closed->read.counts.rows && !closed->read.counts.skipped.size &&
        !closed->report.is_capture && all->count > 1)
        say(all->options, TACIT_WARNING, "%s: the file is empty", name);
    read_counts_report(&closed->read.counts, all->options, name, closed->place);
    read_counts_add(&all->counts, &closed->read.counts, 0);
}

/* Under the lock, which it lets go meanwhile. One worker at a time reports on inputs, in their order. */
static void report_closed(scan *self, tacit_error **error) {
    pthread_cond_broadcast(&self->changed);
    for (open_input *first; !self->failed && !self->is_reporting &&
                            (first = g_queue_peek_head(&self->open)) && !first->blocks;) {
        if (!first->failed && !self->job->is_rereading)
            report_counts(self, first);
        if (first->failed)
            self->all->rows -= first->read.counts.rows;
        self->is_reporting = true;
        pthread_mutex_unlock(&self->lock);
        bool ok = !self->job->end_input || self->job->end_input(self->job->context, &first->report, error);
        pthread_mutex_lock(&self->lock);
        self->is_reporting = false;
        self->failed = self->failed || !ok;
        free_input(g_queue_pop_head(&self->open));
        pthread_cond_broadcast(&self->changed);
    }
}

/* Under the lock. NULL if it failed. */
static open_input *open_next(scan *self, tacit_error **error) {
    const scan_job *job = self->job;
    size_t index = self->next++;
    open_input *opened = g_new0(open_input, 1);
    opened->in = self;
    opened->report = (input_report){
        .index = index, .own = job->begin_input ? job->begin_input(job->context, index) : job->context};
    g_queue_push_tail(&self->open, opened);
    tacit_error *failure = NULL;
    if (open_blocks(opened, &failure))
        return opened;
    input_free(g_steal_pointer(&opened->blocks));
    fail_input(opened, failure, error);
    report_closed(self, error);
    return NULL;
}

static bool may_open(const scan *self) {
    const open_input *last = self->open.tail ? self->open.tail->data : NULL;
    return !(last && last->blocks && (last->report.is_capture || self->job->commit)) &&
           (!self->job->most_open || self->open.length < self->job->most_open);
}

/* Under the lock. A worker takes a file of its own while any is left, so that archives unpack side by side,
 * and then helps with the others. NULL when nothing is left. */
static open_input *pick_input(scan *self, tacit_error **error) {
    while (!self->failed) {
        while (self->job->skipped && self->next < self->end && self->job->skipped[self->next])
            self->next++;
        if (self->next < self->end && may_open(self)) {
            open_input *opened = open_next(self, error);
            if (opened)
                return opened;
            continue;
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

typedef struct turn {
    const _Atomic uint64_t *done;
    uint64_t sequence;
} turn;

static bool has_come(void *context) {
    const turn *awaited = context;
    return *awaited->done == awaited->sequence;
}

static bool goes_on(const open_input *from) {
    return !from->in->failed && !from->failed;
}

/* False when another worker has failed. */
static bool await_turn(scan *self, open_input *from, turn awaited) {
    if (wait_briefly(&from->is_polled, has_come, &awaited))
        return goes_on(from);
    pthread_mutex_lock(&self->lock);
    while (goes_on(from) && !has_come(&awaited))
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return goes_on(from);
}

static void preview_in_turn(scan *self, open_input *from, const row_block *current) {
    if (!await_turn(self, from, (turn){&from->previewed, current->sequence}))
        return;
    self->job->preview(from->report.own, current->text);
    pthread_mutex_lock(&self->lock);
    from->previewed++;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* The line's number is known once the blocks before it are counted. */
static bool fail_at_header(scan *self, open_input *from, const scan_worker *own, tacit_error **error) {
    return await_turn(self, from, (turn){&from->committed, own->current.sequence}) &&
           log_fail_other_header(inputs_name(self->all, from->report.index),
                                 from->read.lines + own->reader.log.other_header_line, error);
}

static bool read_block(scan *self, open_input *from, scan_worker *own, tacit_error **error) {
    inputs *all = self->all;
    const char *name = inputs_name(all, from->report.index);
    own->current.rows_before = 0;
    if (!input_next(from->blocks, &own->current, error))
        return error_prefix(error, name);
    if (!own->current.part)
        return true;
    bool previews = self->job->preview &&
                    (from->report.is_capture ? self->job->previews_captures : !from->report.is_table);
    if (!options_check_cancel(all->options, error) ||
        ((previews || self->job->wants_text) && !block_print(&own->current, error)))
        return false;
    if (previews)
        preview_in_turn(self, from, &own->current);
    record_reader *reader = &own->reader;
    if (!record_reader_read(reader, &own->current, all->rows_before_given + own->current.rows_before,
                            self->job->take, from->report.own, error))
        return reader->log.other_header_line ? fail_at_header(self, from, own, error)
                                             : error_prefix(error, name);
    if (self->job->commit && await_turn(self, from, (turn){&from->committed, own->current.sequence}) &&
        !self->job->commit(self->job->context, &reader->step, error))
        return false;

    pthread_mutex_lock(&self->lock);
    /* Typed rows know their own numbers. */
    ledger_add(&from->read, own->current.sequence, own->current.typed.batch ? 0 : reader->batch->line,
               &reader->counts);
    from->committed = from->read.blocks;
    if (!self->job->is_rereading) {
        all->rows += reader->counts.rows;
        all->bytes += own->current.input_bytes;
    }
    say_progress(all->options, all->bytes, all->files.bytes, all->rows);
    bool ok = skips_check(&from->read.counts.skipped, all->options, name, from->place, error);
    if (!goes_on(from))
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
        tacit_error *failure = NULL;
        bool ok;
        while ((ok = read_block(self, from, own, &failure)) && own->current.part)
            continue;
        pthread_mutex_lock(&self->lock);
        if (!ok)
            fail_input(from, failure, error);
        from->exhausted = true;
        if (!--from->readers) {
            from->report.capture_bytes = from->packets ? from->packets->consumed : 0;
            input_free(g_steal_pointer(&from->blocks));
        }
        report_closed(self, error);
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
                 false,
                 false};
    unsigned threads = options_threads(all->options);
    bool ok = parallel_for(threads, threads, work, &self, error);
    for (open_input *left; (left = g_queue_pop_head(&self.open)); free_input(left))
        if (job->end_input) {
            fail(&left->report.failure, "not read to its end");
            job->end_input(job->context, &left->report, NULL);
        }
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
