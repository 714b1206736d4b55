/* A text file's load grows stage by stage, under the fingerprint of what was read so far. If that start turns
 * out to lie inside a longer load, because the file is a copy or `learn --db` got ahead of us, the new rows
 * may be there already. The file is then read again whole and offered as `learn` would offer it, and the
 * feed's lines are passed over until they have caught up. A pipe or a capture cannot be read again, so its
 * rows are held instead, until it ends or differs from that load. A Parquet file is known by its bytes, and
 * is stored at its last row. */
#include "jobs/watch/file_loads.h"

#include "base/options.h"
#include "jobs/watch/reread.h"

#include <inttypes.h>

/* So many files make a stage due, and are remembered after one. Another is read again for its fingerprint. */
enum { MOST_WAITING_FILES = 256, REMEMBERED_FILES = 64, MEMORY_SHARES = 16 };

typedef struct file_load {
    feed_file file;
    char *name;
    uint64_t columns;
    fingerprinter *content; /* NULL for a table, and for rows that are known by their position alone */
    fingerprint stored;     /* the start that was offered already; its size is 0 if none was */
    evidence *waiting;      /* the rows after that start, or NULL */
    uint64_t lines;         /* that the feed has given */
    uint64_t reread_lines;
    bool has_split_line; /* a line came in two parts, which read as other rows than it does whole */
    bool is_whole;       /* `waiting` comes from reading it again */
    load_fate told;
    bool told_of_overlap;
    gint64 began;
} file_load;

struct file_loads {
    log_stream *logs;
    update *changes;
    const char *job;
    GQueue files; /* the one that was read last is at the tail */
    bool is_open; /* the gather may hold rows of that one */
    evidence *stage;
    size_t waiting_files, waiting_bytes;
};

file_loads *file_loads_new(log_stream *logs, update *changes, const char *job) {
    file_loads *self = g_new(file_loads, 1);
    *self = (file_loads){.logs = logs, .changes = changes, .job = job};
    return self;
}

static void free_load(void *address) {
    file_load *each = address;
    fingerprinter_free(each->content);
    evidence_free(each->waiting);
    g_free(each->name);
    g_free(each);
}

void file_loads_free(file_loads *self) {
    if (!self)
        return;
    g_queue_clear_full(&self->files, free_load);
    evidence_free(self->stage);
    g_free(self);
}

static fingerprinter *new_fingerprinter(file_loads *self, tacit_error **error) {
    const known_starts *starts = update_known_starts(self->changes, error);
    return starts ? fingerprinter_new(starts) : NULL;
}

static void forget_identity(file_load *each) {
    fingerprinter_free(g_steal_pointer(&each->content));
    each->file.table_version = 0;
}

/* Reading. */

/* Moves the gather's evidence to the file that was read last, and copies it to the stage. */
static bool collect(file_loads *self, tacit_error **error) {
    if (!self->is_open)
        return true;
    self->is_open = false;
    file_load *each = g_queue_peek_tail(&self->files);
    each->columns = self->logs->columns;
    evidence *seen = gather_finish(self->logs->counts, error);
    if (!seen)
        return false;
    if (!self->stage)
        self->stage =
            evidence_like(seen, (size_t)option_number(self->logs->options, "memory") / MEMORY_SHARES);
    self->waiting_files++;
    self->waiting_bytes += evidence_bytes(seen);
    bool ok = evidence_merge(self->stage, seen, error) &&
              (!each->waiting || evidence_absorb(each->waiting, seen, error));
    if (each->waiting)
        evidence_free(seen);
    else
        each->waiting = seen;
    return ok;
}

/* For a file that an earlier run began. Of a table, that run has stored nothing. */
static bool resume(file_loads *self, file_load *each, const tacit_block *first, tacit_error **error) {
    if (!each->file.can_reread) {
        forget_identity(each);
        return true;
    }
    rereader again = {.logs = self->logs, .content = each->content, .counts = each->file.table_version};
    bool is_same = rereader_open(&again, first->name, (slice){first->head, first->head_size}) &&
                   rereader_reach(&again, first->lines_before);
    rereader_close(&again);
    if (!is_same)
        forget_identity(each);
    else if (each->content)
        each->stored = *fingerprinter_result(each->content);
    return options_check_cancel(self->logs->options, error);
}

static file_load *load_of(file_loads *self, const stream_block *arrived, tacit_error **error) {
    GList *link = self->files.tail;
    while (link && (((file_load *)link->data)->file.id != arrived->file.id ||
                    (arrived->file.id && ((file_load *)link->data)->lines != arrived->lines.lines_before)))
        link = link->prev;
    if (link && link == self->files.tail)
        return link->data;
    if (!collect(self, error))
        return NULL;
    if (link) {
        g_queue_unlink(&self->files, link);
        g_queue_push_tail_link(&self->files, link);
        return link->data;
    }
    file_load *each = g_new(file_load, 1);
    *each = (file_load){.file = arrived->file, .told = LOAD_NEW, .began = g_get_monotonic_time()};
    g_queue_push_tail(&self->files, each);
    if (each->file.id && !each->file.table_version && !(each->content = new_fingerprinter(self, error)))
        return NULL;
    return !arrived->lines.lines_before || resume(self, each, &arrived->lines, error) ? each : NULL;
}

bool file_loads_read(file_loads *self, const stream_block *arrived, tacit_error **error) {
    file_load *each = load_of(self, arrived, error);
    if (!each)
        return false;
    g_free(each->name);
    each->name = g_strdup(arrived->lines.name);
    each->file.table_rows = arrived->file.table_rows;
    each->has_split_line |= arrived->file.ends_cut_line || each->stored.is_cut;
    each->is_whole = false;
    self->is_open = true;
    stream_block rest = *arrived;
    if (each->reread_lines > rest.lines.lines_before) {
        stream_block passed = stream_block_take(&rest, each->reread_lines - rest.lines.lines_before);
        if (!log_stream_read(self->logs, &passed, false, NULL, error))
            return false;
    }
    each->lines = rest.lines.lines_before + rest.typed.count +
                  count_line_ends((slice){rest.lines.text, rest.lines.size});
    return log_stream_read(self->logs, &rest, true, each->content, error);
}

bool file_loads_are_full(const file_loads *self) {
    return self->waiting_files >= MOST_WAITING_FILES ||
           (double)self->waiting_bytes > option_number(self->logs->options, "memory") / MEMORY_SHARES;
}

evidence *file_loads_take_stage(file_loads *self, tacit_error **error) {
    if (!collect(self, error))
        return NULL;
    return self->stage ? g_steal_pointer(&self->stage) : evidence_for(self->logs->options);
}

/* Telling what the repository has already. */

static void warn_of_overlap(const file_loads *self, file_load *each) {
    if (!each->told_of_overlap)
        say(self->logs->options, TACIT_WARNING,
            "%s: it overlaps another load in a way that cannot be resolved, so some rows may count twice; "
            "see "
            "`tacit loads`",
            each->name);
    each->told_of_overlap = true;
}

/* A start that is too short to have marks would seem to lie in any load. */
static bool find_start(const file_loads *self, const fingerprint *start, start_fate *fate,
                       tacit_error **error) {
    if (!update_find_start(self->changes, start, fate, error))
        return false;
    if (*fate == START_IN_LONGER && !start->mark_bytes)
        *fate = START_ABSENT;
    return true;
}

static bool is_same_start(fingerprinter *left, fingerprinter *right) {
    return digest_equal(&fingerprinter_result(left)->whole, &fingerprinter_result(right)->whole);
}

static bool reread_whole(file_loads *self, file_load *each, tacit_error **error) {
    bool is_cut = fingerprinter_result(each->content)->is_cut;
    rereader again = {.logs = self->logs,
                      .content = new_fingerprinter(self, error),
                      .counts = true,
                      .takes_cut_line = is_cut};
    if (!again.content)
        return false;
    bool is_same = rereader_open(&again, each->name, SLICE("")) &&
                   rereader_reach(&again, MAX(each->lines, each->reread_lines)) &&
                   (is_cut || each->has_split_line || is_same_start(again.content, each->content));
    if (is_same)
        rereader_reach(&again, UINT64_MAX);
    rereader_close(&again);
    evidence *whole =
        options_check_cancel(self->logs->options, error) ? gather_finish(self->logs->counts, error) : NULL;
    if (!whole || !is_same) {
        fingerprinter_free(again.content);
        evidence_free(whole);
        if (whole && each->stored.size)
            warn_of_overlap(self, each);
        each->file.can_reread = false;
        return whole;
    }
    fingerprinter_free(each->content);
    evidence_free(each->waiting);
    each->content = again.content;
    each->waiting = whole;
    each->stored = (fingerprint){0};
    each->has_split_line = false;
    each->reread_lines = again.lines;
    each->is_whole = true;
    return true;
}

static bool has_grown(file_load *each) {
    return fingerprinter_result(each->content)->size > each->stored.size;
}

/* A start that is absent was taken out by the user, or loaded by version 1 without a fingerprint, and stays
 * as it is. But one that is short or ends in half a line may only have been passed by a longer copy. */
static bool prepare(file_loads *self, file_load *each, tacit_error **error) {
    if (!each->waiting || !each->content || !each->file.can_reread || each->is_whole || !has_grown(each))
        return true;
    const fingerprint *stored = &each->stored;
    start_fate fate;
    if (!find_start(self, stored->size ? stored : fingerprinter_result(each->content), &fate, error))
        return false;
    bool is_unsure = !each->file.was_version_1 &&
                     (each->has_split_line || (stored->size && fate == START_ABSENT && !stored->mark_bytes));
    return (fate != START_IN_LONGER && !is_unsure) || reread_whole(self, each, error);
}

bool file_loads_prepare(file_loads *self, tacit_error **error) {
    bool ok = collect(self, error);
    for (const GList *link = self->files.head; ok && link; link = link->next)
        ok = prepare(self, link->data, error);
    return ok;
}

/* Storing. */

static bool extend(file_loads *self, file_load *each, tacit_error **error) {
    load_outcome outcome;
    if (!update_extend_log(self->changes, each->name, each->stored.size ? &each->stored : NULL, each->content,
                           each->columns, each->waiting, true, &outcome, error))
        return false;
    each->stored = *fingerprinter_result(each->content);
    if (outcome.fate == LOAD_KNOWN && each->told != LOAD_KNOWN)
        update_say_known(self->changes, each->name, outcome.other);
    if (outcome.fate == LOAD_GROWN && each->told != LOAD_GROWN)
        say(self->logs->options, TACIT_WARNING,
            "%s: its start was already loaded (as %s), so only its new rows count", each->name,
            outcome.other);
    if (outcome.fate == LOAD_REPLACED)
        say(self->logs->options, TACIT_WARNING, "%s: it replaces %s", each->name, outcome.other);
    each->told = outcome.fate == LOAD_NEW ? each->told : outcome.fate;
    if (outcome.overlaps)
        warn_of_overlap(self, each);
    return true;
}

static void identify_table(file_load *each) {
    each->content = fingerprinter_of_table(each->name);
    if (feed_table_version(each->name, -1) != each->file.table_version)
        forget_identity(each);
}

/* For what cannot be read again. After a day it becomes a plain stream, whose old days can be dropped. */
static bool must_hold(file_loads *self, file_load *each, bool *holds, tacit_error **error) {
    start_fate before = START_LOADED, now;
    if ((each->stored.size && !find_start(self, &each->stored, &before, error)) ||
        !find_start(self, fingerprinter_result(each->content), &now, error))
        return false;
    *holds = before == START_LOADED && now == START_IN_LONGER;
    if (before == START_IN_LONGER)
        warn_of_overlap(self, each);
    if (before != START_LOADED ||
        (each->stored.size && g_get_monotonic_time() - each->began > G_TIME_SPAN_DAY))
        forget_identity(each);
    return true;
}

static bool store(file_loads *self, file_load *each, bool may_go_on, bool *has_stored, tacit_error **error) {
    if (!each->waiting || (each->file.table_version && each->lines != each->file.table_rows))
        return true;
    bool holds = false;
    if (each->file.table_version)
        identify_table(each);
    else if (!prepare(self, each, error) ||
             (each->content && !each->file.can_reread && !must_hold(self, each, &holds, error)))
        return false;
    if (holds && may_go_on)
        return true;
    bool ok = each->content ? !(each->file.table_version || has_grown(each)) || extend(self, each, error)
                            : update_add_stream(self->changes, self->job, each->waiting, error);
    evidence_free(g_steal_pointer(&each->waiting));
    each->is_whole = false;
    *has_stored = true;
    return ok;
}

bool file_loads_store(file_loads *self, bool is_last, bool *has_stored, tacit_error **error) {
    bool ok = collect(self, error);
    for (const GList *link = self->files.head; ok && link; link = link->next)
        ok = store(self, link->data, !is_last && !link->next, has_stored, error);
    /* A table that another file has followed was damaged. It is read from its start if it comes again. */
    for (GList *link = self->files.head, *next; link && (next = link->next); link = next)
        if (self->files.length > REMEMBERED_FILES || ((file_load *)link->data)->file.table_version) {
            free_load(link->data);
            g_queue_delete_link(&self->files, link);
        }
    self->waiting_files = self->waiting_bytes = 0;
    return ok;
}
