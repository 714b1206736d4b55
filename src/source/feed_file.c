/* The plain feed: a file or a pipe, read once to its end. */
#include "base/error.h"
#include "base/memory.h"
#include "source/feed.h"
#include "source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define POSITION_PREFIX "file/1 "

enum { IDENTITY_BYTES = 4096, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 20, LONGEST_KEPT_LINE = 2 << 20 };

typedef struct file_feed {
    feed base;
    char *name;
    int descriptor;
    uint64_t file_size;
    source *input;
    bool decoded, ended, began;
    buffer text, head;
    size_t given;           /* of `text`, in the last block */
    uint64_t offset, lines; /* of the decoded input, up to the end of the last block */
    uint64_t resume_offset, resume_identity;
    char position[64];
} file_feed;

typedef struct patient_source {
    source base;
    file_feed *owner;
} patient_source;

uint64_t count_line_ends(slice text) {
    uint64_t count = 0;
    for (size_t start = 0; start < text.size; start += 240) {
        uint8_t some = 0; /* narrow, so that the loop is vectorised well */
        for (size_t at = start, end = MIN(text.size, start + 240); at < end; at++)
            some += text.data[at] == '\n';
        count += some;
    }
    return count;
}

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

static bool read_more(file_feed *self, size_t size, tacit_error **error) {
    char *room = buffer_room(&self->text, size);
    if (!room)
        return fail_memory(error);
    ssize_t got = (self->base.recorded ? source_read_fully : source_read)(self->input, room, size, error);
    if (got < 0)
        return false;
    self->text.size += (size_t)got;
    self->ended = self->base.recorded ? (size_t)got < size : !got;
    return true;
}

static void drop_text(file_feed *self, size_t size) {
    if (size)
        memmove(self->text.data, self->text.data + size, self->text.size -= size);
}

static uint64_t identity(const file_feed *self, uint64_t offset) {
    slice head = buffer_text(&self->head);
    return XXH3_64bits(head.data, MIN(MIN(offset, IDENTITY_BYTES), head.size));
}

static bool skip_to_position(file_feed *self, tacit_error **error) {
    while (self->offset < self->resume_offset) {
        if (!self->text.size && !self->ended && !read_more(self, PIPE_BYTES, error))
            return false;
        if (!self->text.size)
            return fail(error,
                        "it is shorter than when the checkpoint was saved; restore it, or start afresh");
        slice skipped = {self->text.data, MIN(self->text.size, self->resume_offset - self->offset)};
        self->offset += skipped.size;
        self->lines += count_line_ends(skipped);
        drop_text(self, skipped.size);
    }
    return true;
}

/* Telling the encoding takes the first bytes, so it waits until the capture thread asks. */
static bool start_reading(file_feed *self, tacit_error **error) {
    self->decoded = true;
    self->input = source_as_utf8(source_decompress(self->input, error), error);
    if (!self->input || !self->base.recorded)
        return self->input != NULL;
    if (!read_more(self, FEED_HEAD_BYTES, error))
        return false;
    while (!self->ended && self->text.size < LONGEST_KEPT_LINE &&
           count_line_ends(buffer_text(&self->text)) < 2)
        if (!read_more(self, FEED_HEAD_BYTES, error))
            return false;
    buffer_add(&self->head, buffer_text(&self->text));
    if (self->head.failed)
        return fail_memory(error);
    return identity(self, self->resume_offset) != self->resume_identity || skip_to_position(self, error);
}

static size_t through_last_line(slice text) {
    const char *end = text.size ? memrchr(text.data, '\n', text.size) : NULL;
    return end ? (size_t)(end + 1 - text.data) : 0;
}

static bool has_odd_quotes(slice text) {
    uint8_t count = 0;
    for (size_t at = 0; at < text.size; at++)
        count += text.data[at] == '"';
    return count & 1;
}

/* Backs up a few lines rather than cut a quoted cell that spans lines. */
static size_t before_open_quote(slice lines) {
    if (!has_odd_quotes(lines))
        return lines.size;
    for (size_t end = lines.size; end && lines.size - end < FEED_HEAD_BYTES;) {
        size_t start = through_last_line((slice){lines.data, end - 1});
        if (start && has_odd_quotes((slice){lines.data + start, end - start}))
            return start;
        end = start;
    }
    return lines.size;
}

static uint64_t unread_bytes(const file_feed *self) {
    int waiting = 0;
    if (self->base.recorded)
        return self->file_size - MIN(self->file_size, source_progress(self->input));
    return ioctl(self->descriptor, FIONREAD, &waiting) ? 0 : (uint64_t)waiting;
}

/* Reads until `text` holds a line, and stores the size of the whole ones; 0 at the end. */
static bool gather_lines(file_feed *self, size_t most_bytes, size_t *size, tacit_error **error) {
    for (*size = 0; !*size && !self->ended;) {
        if (self->text.size > LONGEST_KEPT_LINE && !through_last_line(buffer_text(&self->text))) {
            /* Readers skip a line this long, so the rest of it need not be held. */
            self->offset += self->text.size - LONGEST_KEPT_LINE;
            self->text.size = LONGEST_KEPT_LINE;
        }
        if (!read_more(self, most_bytes, error))
            return false;
        *size = through_last_line(buffer_text(&self->text));
    }
    if (self->ended)
        *size = self->text.size;
    else if (*size < self->text.size || self->base.recorded || unread_bytes(self))
        *size = before_open_quote((slice){self->text.data, *size});
    return true;
}

const char *feed_file_position(feed *base, size_t unread) {
    file_feed *self = (file_feed *)base;
    uint64_t offset = base->recorded ? self->offset - unread : 0;
    snprintf(self->position, sizeof self->position, POSITION_PREFIX "%" PRIu64 " %" PRIx64, offset,
             identity(self, offset));
    return self->position;
}

static feed_status next_lines(feed *base, size_t most_bytes, double timeout, feed_block *block,
                              tacit_error **error) {
    (void)timeout;
    file_feed *self = (file_feed *)base;
    drop_text(self, self->given);
    self->given = 0;
    if ((!self->decoded && !start_reading(self, error)) ||
        !gather_lines(self, most_bytes, &self->given, error)) {
        error_prefix(error, self->name);
        return FEED_FAILED;
    }
    if (!self->given)
        return FEED_ENDED;
    slice text = {self->text.data, self->given};
    *block = (feed_block){text, self->name, self->lines, {0}, self->position, unread_bytes(self)};
    if (!self->began)
        block->head =
            self->lines ? (slice){self->head.data, through_last_line(buffer_text(&self->head))} : text;
    self->began = true;
    self->offset += text.size;
    self->lines += count_line_ends(text);
    feed_file_position(base, 0);
    return FEED_LINES;
}

static void close_file(feed *base) {
    file_feed *self = (file_feed *)base;
    source_close(self->input);
    close(self->descriptor);
    buffer_free(&self->text);
    buffer_free(&self->head);
    g_free(self->name);
    g_free(self);
}

feed *feed_open_file(const char *path, const char *position, tacit_error **error) {
    static const feed_kind kind = {next_lines, NULL, close_file};
    static const source_kind patient = {read_patiently, NULL};
    /* O_NONBLOCK, since opening a named pipe would wait for its writer. */
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        fail(error, "%s: cannot open: %s", source_name(path), g_strerror(errno));
        return NULL;
    }
    file_feed *self = g_new0(file_feed, 1);
    self->base.kind = &kind;
    self->name = g_strdup(source_name(path));
    self->descriptor = descriptor;
    patient_source *input = source_new(&patient, sizeof *input, NULL);
    input->owner = self;
    self->input = &input->base;

    struct stat status;
    self->base.recorded = !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    if (self->base.recorded)
        self->file_size = self->base.size = (uint64_t)status.st_size;
    else
        (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    if (position && g_str_has_prefix(position, POSITION_PREFIX)) {
        char *rest;
        self->resume_offset = g_ascii_strtoull(position + strlen(POSITION_PREFIX), &rest, 10);
        self->resume_identity = g_ascii_strtoull(rest, NULL, 16);
    }
    return &self->base;
}
