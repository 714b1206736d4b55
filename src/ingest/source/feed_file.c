/* The plain feed: a file, a pipe or an interface, read once to its end. */
#include "base/error.h"
#include "ingest/source/feed.h"
#include "ingest/source/lines.h"
#include "ingest/source/unpacker.h"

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

enum { IDENTITY_BYTES = 4096, PIPE_BYTES = 1 << 20, POLL_MILLISECONDS = 20 };

typedef struct file_feed {
    feed base;
    char *name;
    int descriptor;
    const feed_unpacker *unpacker;
    packet_cursor cursor;
    line_reader reader;
    bool decoded, began;
    uint64_t resume_offset, resume_identity;
    char position[64];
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

static uint64_t identity(const file_feed *self, uint64_t offset) {
    slice head = buffer_text(&self->reader.head);
    return XXH3_64bits(head.data, MIN(MIN(offset, IDENTITY_BYTES), head.size));
}

static source *decode(file_feed *self, source *bytes, tacit_error **error) {
    const feed_unpacker *unpacker = self->unpacker;
    slice start;
    bytes = source_decompress(bytes, error);
    if (bytes && unpacker && source_peek(bytes, 4, &start, error) && unpacker->matches(start))
        return unpacker->open(unpacker->context, bytes, self->name, &self->cursor, error);
    return source_as_utf8(bytes, error);
}

/* Telling the encoding takes the first bytes, so it waits until the capture thread asks. */
static bool start_reading(file_feed *self, tacit_error **error) {
    line_reader *reader = &self->reader;
    self->decoded = true;
    if (!(reader->input = decode(self, reader->input, error)) || !self->base.recorded)
        return reader->input != NULL;
    if (!line_reader_keep_head(reader, error))
        return false;
    if (identity(self, self->resume_offset) != self->resume_identity)
        return true;
    return line_reader_skip(reader, self->resume_offset, error) &&
           (reader->offset == self->resume_offset ||
            fail(error, "it is shorter than when the checkpoint was saved; restore it, or start afresh"));
}

static uint64_t unread_bytes(const file_feed *self) {
    int waiting = 0;
    if (self->base.recorded)
        return self->base.size - MIN(self->base.size, source_progress(self->reader.input));
    return ioctl(self->descriptor, FIONREAD, &waiting) ? 0 : (uint64_t)waiting;
}

const char *feed_file_position(feed *base, size_t unread) {
    file_feed *self = (file_feed *)base;
    uint64_t offset = base->recorded ? self->reader.offset - unread : 0;
    snprintf(self->position, sizeof self->position, POSITION_PREFIX "%" PRIu64 " %" PRIx64, offset,
             identity(self, offset));
    return self->position;
}

bool feed_position_counts(const char *position) {
    return !g_str_has_prefix(position, POSITION_PREFIX "0 ");
}

static feed_status next_lines(feed *base, size_t most_bytes, double timeout, feed_block *block,
                              tacit_error **error) {
    (void)timeout;
    file_feed *self = (file_feed *)base;
    line_reader *reader = &self->reader;
    bool ok = self->decoded || start_reading(self, error);
    uint64_t lines_before = reader->lines;
    slice text;
    if (!ok || !line_reader_next(reader, most_bytes, &text, error)) {
        error_prefix(error, self->name);
        return FEED_FAILED;
    }
    if (!text.size)
        return FEED_ENDED;
    if (!reader->ended && (line_reader_has_rest(reader) || base->recorded || unread_bytes(self)))
        line_reader_hold_open_quote(reader, &text);
    *block = (feed_block){text, self->name, lines_before, {0}, self->position, unread_bytes(self)};
    if (!self->began)
        block->head = lines_before ? line_reader_head(reader) : text;
    self->began = true;
    feed_file_position(base, 0);
    return FEED_LINES;
}

static void close_file(feed *base) {
    file_feed *self = (file_feed *)base;
    line_reader_free(&self->reader);
    if (self->descriptor >= 0)
        close(self->descriptor);
    g_free(self->name);
    g_free(self);
}

static file_feed *new_feed(const char *name, int descriptor, const feed_unpacker *unpacker) {
    static const feed_kind kind = {.next = next_lines, .close = close_file};
    file_feed *self = g_new0(file_feed, 1);
    self->base.kind = &kind;
    self->name = g_strdup(name);
    self->descriptor = descriptor;
    self->unpacker = unpacker;
    self->cursor.cancelled = &self->base.cancelled;
    return self;
}

feed *feed_open_interface(const char *name, const feed_unpacker *unpacker, tacit_error **error) {
    file_feed *self = new_feed(name, -1, unpacker);
    self->decoded = true;
    if ((self->reader.input = unpacker->open(unpacker->context, NULL, name, &self->cursor, error)))
        return &self->base;
    error_prefix(error, name);
    close_file(&self->base);
    return NULL;
}

feed *feed_open_file(const feed_request *request, tacit_error **error) {
    static const source_kind patient = {read_patiently, NULL};
    const char *path = request->source, *position = request->position;
    /* O_NONBLOCK, since opening a named pipe would wait for its writer. */
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        fail(error, "%s: cannot open: %s", source_name(path), g_strerror(errno));
        return NULL;
    }
    file_feed *self = new_feed(source_name(path), descriptor, request->unpacker);
    patient_source *input = source_new(&patient, sizeof *input, NULL);
    input->owner = self;
    self->reader.input = &input->base;

    struct stat status;
    self->reader.fills = self->base.recorded = !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    if (self->base.recorded)
        self->base.size = (uint64_t)status.st_size;
    else
        (void)fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    if (position && g_str_has_prefix(position, POSITION_PREFIX)) {
        char *rest;
        self->resume_offset = g_ascii_strtoull(position + strlen(POSITION_PREFIX), &rest, 10);
        self->resume_identity = g_ascii_strtoull(rest, NULL, 16);
    }
    return &self->base;
}
