/* The plain feed: a file, a pipe or an interface, read once to its end. */
#include "base/error.h"
#include "base/options.h"
#include "ingest/parquet/parquet.h"
#include "ingest/source/feed.h"
#include "ingest/source/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* A position is "file/2 BYTES START TAIL" or "rows/1 ROWS START", with hashes. "file/1" had no tail. */
#define POSITION_PREFIX "file/2 "
#define OLD_POSITION_PREFIX "file/1 "
#define TYPED_POSITION_PREFIX "rows/1 "

enum { IDENTITY_BYTES = 4096, IDENTITY_ROWS = 1024, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 20 };

typedef struct file_feed {
    feed base;
    char *name;
    int descriptor;
    feed_request request;
    packet_cursor cursor;
    line_reader reader;
    typed_source *typed; /* in place of the reader's input */
    uint64_t rows;       /* that it has given */
    bool decoded, began, resumes_by_rows;
    uint64_t resume_offset, resume_identity, resume_tail;
    feed_file file;
    char position[80];
} file_feed;

typedef struct patient_source {
    source base;
    file_feed *owner;
} patient_source;

/* Waits for bytes in short steps, so that a silent pipe doesn't outlast the job. */
static ssize_t read_patiently(source *base, char *into, size_t capacity, tacit_error **error) {
    file_feed *self = ((patient_source *)base)->owner;
    struct pollfd watched = {.fd = self->descriptor, .events = POLLIN};
    while (!self->base.cancelled) {
        if (poll(&watched, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t size = read(self->descriptor, into, capacity);
        if (size >= 0)
            return size;
        if (errno != EINTR && errno != EAGAIN) {
            fail(error, "cannot read: %s", g_strerror(errno));
            break;
        }
    }
    return -1;
}

static bool is_silent(source *base, int milliseconds) {
    return poll(&(struct pollfd){((patient_source *)base)->owner->descriptor, POLLIN, 0}, 1, milliseconds) <=
           0;
}

static uint64_t identity(const file_feed *self, uint64_t offset) {
    slice head = buffer_text(&self->reader.head);
    return XXH3_64bits(head.data, MIN(MIN(offset, IDENTITY_BYTES), head.size));
}

static uint64_t rows_identity(const file_feed *self, uint64_t rows) {
    slice head = buffer_text(&self->reader.head), rest = head;
    for (uint64_t line = 0; line <= rows && rest.size; line++)
        slice_take(&rest, '\n');
    return identity(self, head.size - rest.size);
}

static bool fail_shorter(tacit_error **error) {
    return fail(error, "it is shorter than when the checkpoint was saved; restore it, or start afresh");
}

/* Typed rows are known by how the first of them print, as a text file is by its start. */
static bool keep_typed_head(file_feed *self, tacit_error **error) {
    buffer *head = &self->reader.head;
    if (!typed_source_peek(self->typed, IDENTITY_ROWS, error))
        return false;
    for (const GList *link = self->typed->waiting.head; link; link = link->next) {
        typed_rows some = *(const typed_rows *)link->data;
        if (!link->prev)
            typed_print_header(some.batch, head);
        for (typed_rows one = {some.batch, some.first, 1};
             one.first < some.first + some.count && head->size < IDENTITY_BYTES; one.first++)
            typed_print_rows(one, head);
    }
    return !head->failed || fail_memory(error);
}

/* A position of the kind "file/1" counts the bytes of the rows as they print, and one of "rows/1" the rows.
 */
static bool skip_typed(file_feed *self, tacit_error **error) {
    slice head = buffer_text(&self->reader.head);
    uint64_t done = self->resumes_by_rows ? 0 : slice_take(&head, '\n').size + 1;
    buffer *printed = &self->reader.text;
    for (typed_rows some; done < self->resume_offset;) {
        if (!typed_source_next(self->typed, SIZE_MAX, &some, error))
            return false;
        if (!some.batch)
            return fail_shorter(error);
        size_t taken = 0;
        for (; taken < some.count && done < self->resume_offset; taken++) {
            printed->size = 0;
            if (!self->resumes_by_rows)
                typed_print_rows((typed_rows){some.batch, some.first + taken, 1}, printed);
            done += self->resumes_by_rows ? 1 : printed->size;
        }
        typed_source_unread(self->typed, some.count - taken);
        self->rows += taken;
    }
    return true;
}

static bool decode(file_feed *self, tacit_error **error) {
    input_content opened;
    bool ok = content_open(&opened, g_steal_pointer(&self->reader.input),
                           (content_request){self->name, self->request.packets}, error);
    self->reader.input = opened.text;
    self->typed = opened.typed;
    self->file.can_reread = self->file.can_reread && !capture_owns(self->typed);
    if (parquet_owns(self->typed) && self->file.can_reread)
        self->file.table_version = feed_table_version(NULL, self->descriptor);
    else if (parquet_owns(self->typed))
        self->file.id = 0;
    if (ok && !self->typed && self->base.recorded)
        return feed_unfold_json(&self->reader.input, self->request.options, error);
    return ok && (!self->typed || self->request.takes_typed || fail(error, "this job reads only text"));
}

static void open_bytes(file_feed *self) {
    static const source_kind patient = {read_patiently, NULL};
    patient_source *input = source_new(&patient, sizeof *input, NULL);
    input->owner = self;
    input->base.is_silent = self->base.recorded ? NULL : is_silent;
    if (self->base.size && !lseek(self->descriptor, 0, SEEK_CUR))
        input->base.descriptor = self->descriptor;
    self->reader = (line_reader){.input = &input->base, .fills = self->base.recorded};
}

/* A file that starts as the saved one did may still be another, with the same long header. */
static bool skip_lines(file_feed *self, tacit_error **error) {
    line_reader *reader = &self->reader;
    if (!line_reader_skip(reader, self->resume_offset, error))
        return false;
    if (reader->offset < self->resume_offset && !(self->resume_tail && self->request.knows_repeats))
        return fail_shorter(error);
    if (!self->resume_tail ||
        (reader->offset == self->resume_offset && line_reader_tail(reader, 0) == self->resume_tail))
        return true;
    line_reader_free(reader);
    if (lseek(self->descriptor, 0, SEEK_SET))
        return fail(error, "cannot read: %s", g_strerror(errno));
    open_bytes(self);
    return decode(self, error) && line_reader_keep_head(reader, error);
}

/* Telling the encoding takes the first bytes, so it waits until the capture thread asks. */
static bool start_reading(file_feed *self, tacit_error **error) {
    line_reader *reader = &self->reader;
    self->decoded = true;
    bool ok = self->typed || decode(self, error);
    if (!ok || !self->base.recorded)
        return ok;
    if (self->typed)
        return keep_typed_head(self, error) && ((self->resumes_by_rows ? rows_identity : identity)(
                                                    self, self->resume_offset) != self->resume_identity ||
                                                skip_typed(self, error));
    if (!line_reader_keep_head(reader, error))
        return false;
    return identity(self, self->resume_offset) != self->resume_identity || skip_lines(self, error);
}

static uint64_t unread_bytes(const file_feed *self) {
    int waiting = 0;
    if (self->base.recorded)
        return self->base.size -
               MIN(self->base.size, content_progress((input_content){self->reader.input, self->typed}));
    return ioctl(self->descriptor, FIONREAD, &waiting) ? 0 : (uint64_t)waiting;
}

const char *feed_file_position(feed *base, size_t unread) {
    file_feed *self = (file_feed *)base;
    uint64_t offset = base->recorded ? (self->typed ? self->rows : self->reader.offset) - unread : 0;
    if (self->typed && offset)
        snprintf(self->position, sizeof self->position, TYPED_POSITION_PREFIX "%" PRIu64 " %" PRIx64, offset,
                 rows_identity(self, offset));
    else
        snprintf(self->position, sizeof self->position, POSITION_PREFIX "%" PRIu64 " %" PRIx64 " %" PRIx64,
                 offset, identity(self, offset), offset ? line_reader_tail(&self->reader, unread) : 0);
    return self->position;
}

bool feed_position_counts(const char *position) {
    return !g_str_has_prefix(position, POSITION_PREFIX "0 ") &&
           !g_str_has_prefix(position, OLD_POSITION_PREFIX "0 ");
}

static feed_status next_typed(file_feed *self, size_t most_bytes, feed_block *block, tacit_error **error) {
    typed_rows some;
    if (self->began && feed_awaits_columns(self->typed))
        return FEED_QUIET;
    if (!typed_source_next(self->typed, most_bytes, &some, error) ||
        !feed_note_table_end(&self->file, self->typed, self->rows + some.count, error)) {
        error_prefix(error, self->name);
        return FEED_FAILED;
    }
    if (!some.count)
        return some.batch ? FEED_QUIET : FEED_ENDED;
    *block = (feed_block){SLICE(""),      self->name,         self->rows, {self->began ? NULL : "", 0},
                          self->position, unread_bytes(self), some,       self->file};
    self->began = true;
    self->rows += some.count;
    feed_file_position(&self->base, 0);
    return FEED_LINES;
}

static feed_status next_lines(feed *base, size_t most_bytes, double timeout, feed_block *block,
                              tacit_error **error) {
    (void)timeout;
    file_feed *self = (file_feed *)base;
    line_reader *reader = &self->reader;
    bool ok = self->decoded || start_reading(self, error);
    if (ok && self->typed)
        return next_typed(self, most_bytes, block, error);
    uint64_t lines_before = reader->lines;
    self->file.ends_cut_line = !self->began && line_reader_is_mid_line(reader);
    slice text;
    if (!ok || !line_reader_next(reader, most_bytes, &text, error)) {
        error_prefix(error, self->name);
        return FEED_FAILED;
    }
    if (!text.size)
        return FEED_ENDED;
    if (!reader->ended && (line_reader_has_rest(reader) || base->recorded || unread_bytes(self)))
        line_reader_hold_open_quote(reader, &text);
    *block = (feed_block){text,           self->name,         lines_before, {0},
                          self->position, unread_bytes(self), {0},          self->file};
    if (!self->began)
        block->head = lines_before ? line_reader_head(reader) : text;
    self->began = true;
    feed_file_position(base, 0);
    return FEED_LINES;
}

static void close_file(feed *base) {
    file_feed *self = (file_feed *)base;
    typed_source_close(self->typed);
    line_reader_free(&self->reader);
    if (self->descriptor >= 0)
        close(self->descriptor);
    g_free(self->name);
    g_free(self);
}

static file_feed *new_feed(const char *name, int descriptor, const feed_request *request) {
    static const feed_kind kind = {.next = next_lines, .close = close_file};
    file_feed *self = g_new0(file_feed, 1);
    self->base.kind = &kind;
    self->name = g_strdup(name);
    self->descriptor = descriptor;
    self->request = *request;
    self->cursor.cancelled = &self->base.cancelled;
    if (request->packets)
        capture_set_cursor(request->packets, &self->cursor);
    const char *position = request->position;
    self->resumes_by_rows = position && g_str_has_prefix(position, TYPED_POSITION_PREFIX);
    self->file.was_version_1 = position && g_str_has_prefix(position, OLD_POSITION_PREFIX);
    if (self->resumes_by_rows || self->file.was_version_1 ||
        (position && g_str_has_prefix(position, POSITION_PREFIX))) {
        char *rest;
        self->resume_offset = g_ascii_strtoull(strchr(position, ' '), &rest, 10);
        self->resume_identity = g_ascii_strtoull(rest, &rest, 16);
        self->resume_tail = g_ascii_strtoull(rest, NULL, 16);
    }
    return self;
}

feed *feed_open_typed(typed_source *rows, const feed_request *request) {
    file_feed *self = new_feed("the table", -1, request);
    self->typed = rows;
    self->base.recorded = rows->is_recorded;
    self->base.is_foreign = true;
    return &self->base;
}

feed *feed_open_interface(const feed_request *request, tacit_error **error) {
    const char *name = option_text(request->options, "interface");
    file_feed *self = new_feed(name, -1, request);
    if ((self->typed = capture_open_interface(request->packets, name, error)))
        return &self->base;
    error_prefix(error, name);
    close_file(&self->base);
    return NULL;
}

feed *feed_open_file(const feed_request *request, tacit_error **error) {
    const char *path = request->source;
    /* O_NONBLOCK, since opening a named pipe would wait for its writer. */
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        fail_as(error, error_code_of(errno), "%s: cannot open: %s", source_name(path), g_strerror(errno));
        return NULL;
    }
    file_feed *self = new_feed(source_name(path), descriptor, request);
    struct stat status;
    self->base.recorded = !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    if (self->base.recorded)
        self->base.size = (uint64_t)status.st_size;
    else
        (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    self->file.id = 1;
    self->file.can_reread = self->base.recorded && strcmp(path, "-") != 0;
    open_bytes(self);
    return &self->base;
}
