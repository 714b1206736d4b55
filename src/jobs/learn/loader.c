#include "jobs/learn/loader.h"

#include "base/error.h"
#include "base/options.h"
#include "jobs/learn/gather.h"

/* Concluding after every small file would take longer than reading it, so a commit waits until the reading
 * has taken many times as long as the last commit did. */
enum { LEAST_COMMIT_GAP = 5 * G_USEC_PER_SEC, READING_PER_COMMIT = 10 };
enum { MOST_OPEN = 8, WAITING_SHARES = 8, DRAFT_BYTES = 4096 };

/* A file that was read, or one that was known. */
typedef struct waiting_load {
    char *path;
    load_draft *draft;
    evidence *seen; /* until the draft is packed */
    bool is_file, has_stamp;
    digest stamp;
} waiting_load;

struct loader {
    update *into;
    const tacit_options *options;
    GPtrArray *waiting;
    size_t waiting_bytes;
    gint64 due;
};

/* One call of loader_read. */
typedef struct reading {
    loader *loads;
    inputs *all;
    const known_starts *starts;
    digest options;
    unsigned most_open;
    GAsyncQueue *idle_gathers;
    GHashTable *captures; /* names, by digest */
    size_t known, failures;
    tacit_error *first_failure;
} reading;

typedef struct open_file {
    gather *counts;
    fingerprinter *text, *binary;
    bool has_stamp;
    digest stamp;
} open_file;

static void free_waiting(void *address) {
    waiting_load *self = address;
    load_draft_free(self->draft);
    evidence_free(self->seen);
    g_free(self->path);
    g_free(self);
}

loader *loader_new(update *into, const tacit_options *options) {
    loader *self = g_new(loader, 1);
    *self = (loader){into, options, g_ptr_array_new_with_free_func(free_waiting), 0,
                     g_get_monotonic_time() + LEAST_COMMIT_GAP};
    return self;
}

void loader_free(loader *self) {
    if (self)
        g_ptr_array_unref(self->waiting);
    g_free(self);
}

/* Storing. */

static bool warn_of_old_watch(const loader *self, const char *path, tacit_error **error) {
    char label[LOAD_LABEL_SIZE];
    if (!loads_find_old_watch(update_repository(self->into), path, label, error))
        return false;
    if (*label)
        say(self->options, TACIT_WARNING,
            "%s: it may overlap what version 1 of watch read (as %s); both count in full", path, label);
    return true;
}

/* A job that adds nothing leaves the file as it is, so it notes no stamps either. */
static bool store_waiting(loader *self, tacit_error **error) {
    g_autofree int64_t *ids = g_new0(int64_t, self->waiting->len);
    bool has_added = false;
    for (guint index = 0; index < self->waiting->len; index++) {
        const waiting_load *each = self->waiting->pdata[index];
        load_outcome outcome;
        if (!update_add(self->into, each->path, each->draft, &outcome, error) ||
            (each->is_file && outcome.fate == LOAD_NEW && !warn_of_old_watch(self, each->path, error)))
            return false;
        ids[index] = outcome.id;
        has_added |= outcome.fate != LOAD_KNOWN;
    }
    for (guint index = 0; has_added && index < self->waiting->len; index++) {
        const waiting_load *each = self->waiting->pdata[index];
        if (each->has_stamp &&
            !loads_note_file(update_repository(self->into), &each->stamp, ids[index], error))
            return false;
    }
    return true;
}

static bool commit(loader *self, tacit_error **error) {
    gint64 start = g_get_monotonic_time();
    bool ok = !self->waiting->len || (store_waiting(self, error) && update_conclude(self->into, error) &&
                                      update_commit(self->into, error));
    g_ptr_array_set_size(self->waiting, 0);
    self->waiting_bytes = 0;
    gint64 end = g_get_monotonic_time();
    self->due = end + MAX(LEAST_COMMIT_GAP, READING_PER_COMMIT * (end - start));
    return ok;
}

tacit_table *loader_finish(loader *self, tacit_error **error) {
    return store_waiting(self, error) ? update_finish(self->into, error) : NULL;
}

/* The last to come is not packed, as it may be the only one. */
static bool make_room(loader *self, bool may_commit, tacit_error **error) {
    waiting_load *last = self->waiting->len ? self->waiting->pdata[self->waiting->len - 1] : NULL;
    if (!last || !last->seen)
        return true;
    bool is_full = (double)(self->waiting_bytes + last->draft->weight) >
                   option_number(self->options, "memory") / WAITING_SHARES;
    if (may_commit && (is_full || g_get_monotonic_time() >= self->due))
        return commit(self, error);
    bool ok = load_draft_pack(last->draft, error);
    evidence_free(g_steal_pointer(&last->seen));
    self->waiting_bytes += DRAFT_BYTES + last->draft->packed.bytes;
    return ok;
}

/* Takes over `seen`. `*added` is NULL if it is empty. */
static bool enqueue(loader *self, const char *path, bool is_table, evidence *seen, waiting_load **added,
                    tacit_error **error) {
    load_draft *draft = seen ? update_file_draft(self->into, path, is_table, seen, error) : NULL;
    bool ok = draft;
    *added = NULL;
    if (draft && draft->facts.records) {
        *added = g_new(waiting_load, 1);
        **added = (waiting_load){.path = g_strdup(path), .draft = draft, .seen = seen};
        g_ptr_array_add(self->waiting, *added);
    } else {
        load_draft_free(draft);
        evidence_free(seen);
    }
    return ok;
}

bool loader_add(loader *self, const char *name, evidence *seen, tacit_error **error) {
    waiting_load *added = NULL;
    bool ok =
        make_room(self, true, error) && enqueue(self, name, true, g_steal_pointer(&seen), &added, error);
    evidence_free(seen);
    return ok;
}

/* Files that need no reading. */

/* Any option that is not listed here may change what is read. */
static digest digest_options(const tacit_options *options) {
    static const char *const without_effect[] = {"db",       "wait",   "threads",    "memory",
                                                 "simd",     "method", "candidates", "stop-words",
                                                 "coverage", "add",    "output",     NULL};
    g_autoptr(GString) given = g_string_new(NULL);
    for (const option_spec *const *table = option_tables; *table; table++)
        for (const option_spec *each = *table; each->info.name; each++)
            if (option_given(options, each->info.name) && !g_strv_contains(without_effect, each->info.name))
                g_string_append_printf(given, "%s=%s\n", each->info.name,
                                       option_text(options, each->info.name));
    return digest_of((slice){given->str, given->len});
}

/* With --sessions, what a log gives depends on other files too. */
static bool take_stamp(const reading *self, size_t index, digest *stamp) {
    struct stat status;
    if (self->all->sessions || !inputs_file(self->all, index, &status))
        return false;
    g_autofree char *partition = path_partition(inputs_name(self->all, index));
    struct {
        int64_t file[6];
        digest options, partition;
    } facts = {{(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                status.st_ctim.tv_sec, status.st_ctim.tv_nsec},
               self->options,
               digest_of(slice_of(partition))};
    *stamp = digest_of((slice){(const char *)&facts, sizeof facts});
    return true;
}

static bool find_known(reading *self, bool *known, tacit_error **error) {
    repository *store = update_repository(self->loads->into);
    for (size_t index = 0; repository_exists(store) && index < self->all->count; index++) {
        digest stamp;
        load holder = {0};
        if (take_stamp(self, index, &stamp) && !loads_find_file(store, &stamp, &holder, error))
            return false;
        if ((known[index] = holder.id))
            (holder.is_named && !holder.is_legacy ? update_say_known_by_name : update_say_known)(
                self->loads->into, inputs_name(self->all, index), holder.label);
        self->known += known[index];
    }
    return true;
}

/* Reading. */

static void *begin_input(void *context, size_t index) {
    reading *self = context;
    open_file *file = g_new0(open_file, 1);
    if (!(file->counts = g_async_queue_try_pop(self->idle_gathers)))
        file->counts = gather_new_sharing(self->all->options, self->most_open);
    file->text = fingerprinter_new(self->starts);
    file->has_stamp = take_stamp(self, index, &file->stamp);
    return file;
}

static bool take(void *file, const scan_step *step, tacit_error **error) {
    return gather_take(((open_file *)file)->counts, step, error);
}

static void take_text(void *file, slice text) {
    fingerprinter_add(((open_file *)file)->text, text);
}

static void note_failure(reading *self, tacit_error *failure) {
    if (self->failures++ == 1)
        say(self->all->options, TACIT_WARNING, "%s", tacit_error_message(self->first_failure));
    if (self->failures > 1)
        say(self->all->options, TACIT_WARNING, "%s", tacit_error_message(failure));
    error_move(&self->first_failure, failure);
}

/* A second copy meets the sessions that the first has left, and gives other rows. The first is right. */
static bool repeats_capture(reading *self, const input_report *report, fingerprinter *binary) {
    if (!binary || !report->is_capture)
        return false;
    g_autoptr(GBytes) key = g_bytes_new(&fingerprinter_result(binary)->whole, DIGEST_BYTES);
    const char *name = inputs_name(self->all, report->index),
               *first = g_hash_table_lookup(self->captures, key);
    if (first)
        update_say_known(self->loads->into, name, first);
    else
        g_hash_table_insert(self->captures, g_steal_pointer(&key), (void *)name);
    return first;
}

static void identify(const reading *self, const input_report *report, open_file *file, waiting_load *added) {
    load_draft *draft = added->draft;
    struct stat status;
    draft->facts.reading = report->reading;
    if (!report->is_table)
        load_draft_identify(draft, g_steal_pointer(&file->text));
    load_draft_identify(draft, g_steal_pointer(&file->binary));
    added->is_file = inputs_file(self->all, report->index, &status);
    /* A capture is always read, for the sessions that go on in the next. */
    added->has_stamp = file->has_stamp && !report->is_capture;
    added->stamp = file->stamp;
}

/* Nothing is committed before a row has been of use, so that a job with a wrong column leaves no trace. */
static bool end_input(void *context, const input_report *report, tacit_error **error) {
    reading *self = context;
    g_autofree open_file *file = report->own;
    waiting_load *added = NULL;
    bool ok = true;
    if (report->failure && !error) {
        tacit_error_free(report->failure);
    } else if (report->failure) {
        note_failure(self, report->failure);
    } else if (!repeats_capture(self, report, file->binary = fingerprinter_of_binary(self->all, report))) {
        ok = make_room(self->loads, self->all->counts.with_evidence, error) &&
             enqueue(self->loads, inputs_name(self->all, report->index), report->is_table,
                     gather_finish(file->counts, error), &added, error);
        g_async_queue_push(self->idle_gathers, g_steal_pointer(&file->counts));
    }
    if (added)
        identify(self, report, file, added);
    gather_free(file->counts);
    fingerprinter_free(file->text);
    fingerprinter_free(file->binary);
    return ok;
}

static bool fail_for_bad_files(reading *self, tacit_error **error) {
    size_t count = self->all->count, failures = self->failures;
    if (self->all->counts.with_evidence && !commit(self->loads, error))
        return false;
    if (count == 1) {
        error_move(error, g_steal_pointer(&self->first_failure));
        return false;
    }
    /* A column that no file has is a wrong call, but one that a stray file lacks is not. */
    tacit_error_code code = tacit_error_get_code(self->first_failure);
    if (code == TACIT_ERROR_USAGE && failures < count)
        code = TACIT_ERROR_OTHER;
    const char *rest = failures < count && (self->all->counts.with_evidence || !self->all->rows)
                           ? "the rest are loaded"
                           : "nothing was loaded";
    return failures == 1 ? fail_as(error, code, "%s (%s)", tacit_error_message(self->first_failure), rest)
                         : fail_as(error, code, "%zu of %zu files could not be read, and %s; the first: %s",
                                   failures, count, rest, tacit_error_message(self->first_failure));
}

static void free_gather(void *address) {
    gather_free(address);
}

bool loader_read(loader *self, inputs *all, tacit_error **error) {
    reading state = {.loads = self, .all = all, .options = digest_options(self->options)};
    if (!(state.starts = update_known_starts(self->into, error)))
        return false;
    bool *known = g_new0(bool, all->count), ok = find_known(&state, known, error);
    state.most_open = (unsigned)MIN(all->count - state.known, MIN(options_threads(self->options), MOST_OPEN));
    state.idle_gathers = g_async_queue_new_full(free_gather);
    state.captures = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    scan_job job = {.context = &state,
                    .needs_agent = true,
                    .wants_time = true,
                    .skipped = known,
                    .begin_input = begin_input,
                    .end_input = end_input,
                    .most_open = state.most_open,
                    .bears_failures = true,
                    .previews_captures = true,
                    .preview = take_text,
                    .take = take};
    ok = ok && scan_some(all, 0, all->count, &job, error);
    g_free(known);
    g_hash_table_unref(state.captures);
    g_async_queue_unref(state.idle_gathers);
    if (ok && state.failures)
        ok = inputs_finish(all, error) && fail_for_bad_files(&state, error);
    else if (ok)
        ok = state.known && !all->rows ? inputs_finish(all, error) : scan_finish(all, &job, error);
    tacit_error_free(state.first_failure);
    return ok;
}
