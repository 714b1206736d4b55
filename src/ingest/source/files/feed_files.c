/* The feed of a spool folder or a followed file: list, read what has changed, and list again. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/source/files/file_changes.h"
#include "ingest/source/files/file_reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static const gulong NAP_MICROSECONDS = 20000;
/* A rotation's copy shows whose it is only once its first bytes are there. */
static const double COPY_SECONDS = 0.5;

typedef struct files_feed {
    feed base;
    char *name;
    feed_request request;
    bool follows, once, announced;
    bookmarks marks;
    file_changes changes;

    file_version *version; /* being read, or NULL */
    file_reader reading;
    uint64_t last_id;          /* of the bookmark whose text came last */
    bool gave_text, gave_rows; /* at all, and of the file that is being read */
    feed_file file;
    uint64_t refusals; /* by the job's screen */
    char position[24];
} files_feed;

static bool is_settled(const files_feed *self, const file_version *version) {
    return file_version_age(version) >= self->changes.settle;
}

/* A capture has ended when it stands still and another file has come. */
static bool await_packets(void *context) {
    files_feed *self = context;
    struct stat status;
    if (self->base.cancelled || fstat(self->reading.descriptor, &status) ||
        (uint64_t)status.st_size < self->reading.stored_bytes)
        return false;
    file_version *version = self->version;
    if ((uint64_t)status.st_size != version->file.size) {
        version->file.size = (uint64_t)status.st_size;
        version->file.modified = g_get_real_time() * 1000;
        version->noticed = g_get_monotonic_time();
    }
    if (is_settled(self, version) &&
        (self->once || self->reading.is_compressed || file_changes_has_other(&self->changes, version)))
        return false;
    g_usleep(NAP_MICROSECONDS);
    return true;
}

static void end_file(files_feed *self, file_state state) {
    self->version->state = state;
    self->changes.any_unsettled = self->changes.any_unsettled || state == FILE_UNSETTLED;
    self->version = NULL;
    file_reader_close(&self->reading);
}

/* A file that cannot be read keeps its bookmark, and is tried again when it changes. */
static bool give_up(files_feed *self, tacit_error *problem, tacit_error **error) {
    const file_version *version = self->version;
    bool is_gone = !g_file_test(version->file.path, G_FILE_TEST_EXISTS), settled = is_settled(self, version);
    bool is_reportable = settled && !is_gone && !self->base.cancelled;
    bool stops = self->base.cancelled || (is_reportable && option_switch(self->request.options, "strict"));
    g_autofree char *place = g_strconcat(self->reading.name, ": ", NULL);
    if (!g_str_has_prefix(tacit_error_message(problem), place))
        error_prefix(&problem, self->reading.name);
    if (stops)
        fail(error, "%s", tacit_error_message(problem));
    else if (is_reportable)
        say(self->request.options, TACIT_WARNING, "%s; left until it changes", tacit_error_message(problem));
    tacit_error_free(problem);
    end_file(self, settled ? FILE_DONE : FILE_UNSETTLED);
    return !stops;
}

/* NULL, with `state` set or an error, for a file that is not to be read now. */
static bookmark *choose_bookmark(files_feed *self, file_state *state, tacit_error **error) {
    file_version *version = self->version;
    file_reader *reading = &self->reading;
    bookmark_query query = {.file = &version->file,
                            .origin = version->origin,
                            .start = reading->start,
                            .may_be_refilled = !self->follows && !reading->is_complete,
                            .compare = file_reader_compare,
                            .context = reading};
    bookmark *mark;
    bool must_wait;
    *state = FILE_UNSETTLED;
    if (!bookmarks_find(&self->marks, &query, &mark, &must_wait, error) || must_wait)
        return NULL;
    bool is_old = version->file.is_rotated && version->file.modified <= self->marks.ignored_until;
    bool is_copy = !mark || mark->origin != version->origin;
    *state = FILE_DONE;
    if ((is_old && is_copy) || !reading->start.size)
        return NULL;
    *state = FILE_DUE;
    if (!mark && version->file.is_rotated && file_version_age(version) < COPY_SECONDS)
        return NULL;
    if (mark && is_copy && !self->follows && mark->stem != version->file.stem && mark->offset && !mark->tail)
        say(self->request.options, TACIT_WARNING,
            "%s: it starts as a file that has gone did, so it is read on from where that one ended",
            reading->name);
    if (!mark)
        bookmark_take_fingerprint(mark = bookmarks_add(&self->marks), reading->start);
    file_version_claim(version, mark);
    return mark;
}

static bool begin_file(files_feed *self, file_version *version, tacit_error **error) {
    bool is_live = self->follows && !version->file.is_rotated;
    self->version = version;
    self->gave_rows = false;
    self->reading = (file_reader){
        .name = g_str_has_prefix(version->file.path, "/proc/self/") ? self->name : version->file.path,
        .is_complete = !is_live && is_settled(self, version),
        .options = self->request.options,
        .takes_typed = self->request.takes_typed,
        .decoder = self->request.packets,
        .cancelled = &self->base.cancelled,
        .await_packets = await_packets,
        .context = self};
    tacit_error *problem = NULL;
    if (!file_reader_open(&self->reading, version->file.path, &problem))
        return give_up(self, problem, error);
    /* A rename since the listing: the next one tells what is where. */
    file_state state = FILE_DUE;
    bookmark *mark = file_reader_origin(&self->reading) == version->origin
                         ? choose_bookmark(self, &state, &problem)
                         : NULL;
    if (problem)
        return give_up(self, problem, error);
    if (!mark) {
        self->changes.any_unsettled = self->changes.any_unsettled || state == FILE_DUE;
        end_file(self, state);
        return true;
    }
    bool is_capture = self->reading.is_capture;
    self->file = (feed_file){
        .id = is_capture && mark->count ? 0 : mark->id + 1,
        .can_reread = !is_capture && self->reading.name != self->name,
        .was_version_1 = mark->offset && !mark->tail,
        .table_version = self->reading.is_parquet ? feed_table_version(NULL, self->reading.descriptor) : 0};
    if (!file_reader_seek(&self->reading, mark, &problem))
        return give_up(self, problem, error);
    self->file.ends_cut_line = line_reader_is_mid_line(&self->reading.reader);
    return true;
}

static feed_status give(files_feed *self, feed_block *block) {
    snprintf(self->position, sizeof self->position, "%" PRIu64, self->marks.noted);
    block->position = self->position;
    block->backlog += self->changes.due_bytes;
    return FEED_LINES;
}

/* Completes a block that has rows, and has the job look at it. */
static bool offer(files_feed *self, feed_block *block, tacit_error **error) {
    const file_reader *reading = &self->reading;
    bool goes_on = self->gave_text && self->last_id == reading->mark->id;
    if (reading->typed ? self->gave_rows : block->lines_before && goes_on)
        block->head = (slice){0};
    block->name = reading->name;
    block->backlog = self->version->file.size - MIN(self->version->file.size, reading->stored_bytes);
    self->last_id = reading->mark->id;
    self->gave_text = self->gave_rows =
        self->follows || !self->request.screen || self->request.screen(self->request.context, block, error);
    self->refusals += !self->gave_text;
    if (!self->gave_text || !feed_note_table_end(&self->file, reading->typed, reading->rows, error))
        return false;
    block->file = self->file;
    self->file.ends_cut_line = false;
    return true;
}

static feed_status read_file(files_feed *self, size_t most_bytes, feed_block *block, tacit_error **error) {
    file_reader *reading = &self->reading;
    const file_version *version = self->version;
    bookmark *mark = reading->mark, before = *mark;
    tacit_error *problem = NULL;
    if (self->gave_rows && feed_awaits_columns(reading->typed))
        return FEED_QUIET;
    bool ok = file_reader_next(reading, most_bytes, block, &problem),
         has_rows = block->text.size || block->typed.count;
    if (!ok || (has_rows && !offer(self, block, &problem))) {
        *mark = before;
        return give_up(self, problem, error) ? FEED_QUIET : FEED_FAILED;
    }
    if (has_rows) {
        mark->stamp = 0;
    } else {
        *block = (feed_block){.text = SLICE(""), .name = self->name};
        bool has_tail = line_reader_has_rest(&reading->reader),
             is_live = self->follows && !version->file.is_rotated;
        /* The next run goes through the captures again, for their sessions. */
        if (!has_tail && !reading->is_capture && mark->origin == version->origin)
            mark->stamp = version->file.stamp;
        end_file(self, has_tail && !is_live ? FILE_UNSETTLED : FILE_DONE);
    }
    bookmarks_note(&self->marks, mark);
    return give(self, block);
}

/* When every file is refused, the fault is more likely in the call. */
static bool check_any_read(const files_feed *self, tacit_error **error) {
    for (guint index = 0; self->refusals && index < self->marks.all->len; index++)
        if (((const bookmark *)self->marks.all->pdata[index])->count)
            return true;
    return !self->refusals || fail(error, "%s: none of its files could be read as a log", self->name);
}

static feed_status next_lines(feed *base, size_t most_bytes, double timeout, feed_block *block,
                              tacit_error **error) {
    files_feed *self = (files_feed *)base;
    *block = (feed_block){.text = SLICE(""), .name = self->name};
    /* Which rotated files to ignore must be saved even if no line comes. */
    if (!self->announced) {
        self->announced = true;
        return give(self, block);
    }
    for (file_version *due; !self->version && (due = file_changes_next(&self->changes));)
        if (!begin_file(self, due, error))
            return FEED_FAILED;
    if (self->version)
        return read_file(self, most_bytes, block, error);
    if (self->once && !self->changes.any_unsettled)
        return check_any_read(self, error) ? FEED_ENDED : FEED_FAILED;
    gint64 pause = self->changes.next_at - g_get_monotonic_time();
    if (pause > 0) {
        g_usleep((gulong)MIN((double)pause, timeout * G_USEC_PER_SEC));
        return FEED_QUIET;
    }
    file_changes_forget(&self->changes);
    return file_changes_list(&self->changes, error) ? FEED_QUIET : FEED_FAILED;
}

static char *expand(feed *base, const char *position) {
    return bookmarks_position(&((files_feed *)base)->marks, g_ascii_strtoull(position, NULL, 10));
}

static void close_files(feed *base) {
    files_feed *self = (files_feed *)base;
    if (self->version)
        file_reader_close(&self->reading);
    file_changes_free(&self->changes);
    bookmarks_free(&self->marks);
    g_free(self->name);
    g_free(self);
}

feed *feed_open_files(const feed_request *request, tacit_error **error) {
    static const feed_kind kind = {.next = next_lines, .close = close_files, .expand = expand};
    const tacit_options *options = request->options;
    files_feed *self = g_new0(files_feed, 1);
    self->base.kind = &kind;
    self->name = g_strdup(request->source);
    self->request = *request;
    self->follows = !g_file_test(self->name, G_FILE_TEST_IS_DIR);
    self->once = option_switch(options, "once");
    self->changes = (file_changes){.files = listing_new(self->name, options),
                                   .marks = &self->marks,
                                   .settle = option_number(options, "settle")};
    if (bookmarks_load(&self->marks, request->position, request->resumable, error) &&
        file_changes_list(&self->changes, error)) {
        if (self->follows && !g_file_test(self->name, G_FILE_TEST_EXISTS))
            say(options, TACIT_WARNING, "%s: there is no such file yet", self->name);
        return &self->base;
    }
    close_files(&self->base);
    return NULL;
}
