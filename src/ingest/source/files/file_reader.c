#include "ingest/source/files/file_reader.h"

#include "base/error.h"
#include "ingest/parquet/parquet.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SCAN_BYTES = 16 << 10 };

/* A place of its own in the reader's file. */
typedef struct view {
    source base;
    file_reader *owner;
    uint64_t offset;
    bool waits;
} view;

static ssize_t read_view(source *base, char *into, size_t capacity, tacit_error **error) {
    view *self = (view *)base;
    file_reader *owner = self->owner;
    bool may_grow = self->waits;
    ssize_t size;
    while (!(size = TEMP_FAILURE_RETRY(pread(owner->descriptor, into, capacity, (off_t)self->offset))) &&
           may_grow)
        may_grow = owner->await_packets(owner->context);
    if (size < 0 || *owner->cancelled) {
        fail(error, "cannot read: %s", g_strerror(size < 0 ? errno : ECANCELED));
        return -1;
    }
    self->offset += (uint64_t)size;
    owner->stored_bytes = MAX(owner->stored_bytes, self->offset);
    return size;
}

static bool is_at_end(source *base, int milliseconds G_GNUC_UNUSED) {
    const view *self = (view *)base;
    char byte;
    return pread(self->owner->descriptor, &byte, 1, (off_t)self->offset) <= 0;
}

static source *open_view(file_reader *owner, uint64_t offset, bool waits) {
    static const source_kind kind = {read_view, NULL};
    view *self = source_new(&kind, sizeof *self, NULL);
    self->owner = owner;
    self->offset = owner->hole + offset;
    self->waits = waits;
    self->base.is_silent = waits ? is_at_end : NULL;
    return &self->base;
}

static source *open_content(file_reader *self, bool waits, tacit_error **error) {
    return source_decompress(open_view(self, 0, waits), error);
}

static source *open_text(file_reader *self, tacit_error **error) {
    source *decoded = source_as_utf8(open_content(self, false, error), error), *text = decoded;
    if (text && !feed_unfold_json(&text, self->options, error))
        source_close(g_steal_pointer(&text));
    self->is_document = text != decoded;
    return text;
}

static uint64_t leading_zeros(int descriptor) {
    char bytes[SCAN_BYTES];
    off_t offset = lseek(descriptor, 0, SEEK_DATA);
    offset = MAX(offset, 0);
    for (ssize_t size; (size = pread(descriptor, bytes, sizeof bytes, offset)) > 0;)
        for (ssize_t index = 0; index < size; index++, offset++)
            if (bytes[index])
                return (uint64_t)offset;
    return (uint64_t)offset;
}

static bool read_start(file_reader *self, tacit_error **error) {
    source *content = open_content(self, false, error);
    ssize_t size = content ? source_read_fully(content, self->start_bytes, FINGERPRINT_BYTES, error) : -1;
    self->is_compressed = content && content->inner;
    self->start = (slice){self->start_bytes, (size_t)MAX(size, 0)};
    source_close(content);
    return size >= 0;
}

bool file_reader_open(file_reader *self, const char *path, tacit_error **error) {
    struct stat status;
    if ((self->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return fail(error, "cannot open: %s", g_strerror(errno));
    self->hole = leading_zeros(self->descriptor);
    if (!read_start(self, error))
        return false;
    if (fstat(self->descriptor, &status))
        return fail(error, "cannot read: %s", g_strerror(errno));
    self->is_capture = self->decoder && capture_matches(self->start);
    self->is_parquet = parquet_matches(self->start);
    bool is_utf16 =
        slice_starts(self->start, SLICE("\xFF\xFE")) || slice_starts(self->start, SLICE("\xFE\xFF"));
    source_close(open_text(self, NULL));
    uint64_t size = (uint64_t)status.st_size;
    self->most_size = self->is_compressed || self->is_capture || is_utf16 || self->is_document
                          ? UINT64_MAX
                          : size - MIN(size, self->hole);
    return true;
}

uint64_t file_reader_origin(const file_reader *self) {
    return file_origin(self->descriptor, "");
}

static bool is_plain(const file_reader *self) {
    return self->most_size != UINT64_MAX;
}

/* 0 if the file ends before the offset. */
static uint64_t plain_tail(const file_reader *self, uint64_t offset) {
    char tail[TAIL_BYTES];
    size_t size = MIN(offset, TAIL_BYTES);
    ssize_t got =
        TEMP_FAILURE_RETRY(pread(self->descriptor, tail, size, (off_t)(self->hole + offset - size)));
    return got == (ssize_t)size ? tail_hash(tail, size) : 0;
}

bool file_reader_compare(void *context, const bookmark *mark, content_match *match, tacit_error **error) {
    file_reader *self = context;
    line_reader *probe = &self->probe;
    uint64_t size = self->most_size, tail = 0;
    if (mark->tail && is_plain(self)) {
        tail = plain_tail(self, mark->offset);
    } else if (mark->tail) {
        if ((!probe->input && !(probe->input = open_text(self, error))) ||
            !line_reader_skip(probe, mark->offset, error))
            return false;
        size = probe->offset;
        tail = line_reader_tail(probe, 0);
    }
    *match = size < mark->offset ? CONTENT_SHORTER : tail == mark->tail ? CONTENT_SAME : CONTENT_OTHER;
    return true;
}

static bool seek_rows(file_reader *self, tacit_error **error) {
    source *bytes = self->takes_typed ? open_content(self, false, error) : NULL;
    if (!bytes)
        return fail(error, "this job reads only text");
    if (is_plain(self))
        bytes->descriptor = self->descriptor;
    if (!(self->typed = parquet_open(bytes, self->name, error)))
        return false;
    for (typed_rows some; self->rows < self->mark->count && !self->typed->ended;) {
        if (*self->cancelled || !typed_source_next(self->typed, SIZE_MAX, &some, error))
            return fail(error, "cancelled");
        size_t passed = MIN(some.count, self->mark->count - self->rows);
        typed_source_unread(self->typed, some.count - passed);
        self->rows += passed;
    }
    return true;
}

static bool has_more_packets(file_reader *self, bool *has_more, tacit_error **error) {
    line_reader bytes = {.input = self->is_compressed ? open_content(self, false, error)
                                                      : open_view(self, self->mark->offset, false)};
    uint64_t wanted = self->is_compressed ? self->mark->offset + 1 : 1;
    bool ok = bytes.input && line_reader_skip(&bytes, wanted, error);
    *has_more = bytes.offset == wanted;
    line_reader_free(&bytes);
    return ok;
}

static bool seek_packets(file_reader *self, tacit_error **error) {
    bool has_more = true;
    if (self->mark->is_decoded && !has_more_packets(self, &has_more, error))
        return false;
    self->reader = (line_reader){.ended = !has_more};
    if (!has_more)
        return true;
    self->cursor = (packet_cursor){self->mark->count, self->cancelled};
    capture_set_cursor(self->decoder, &self->cursor);
    source *packets = open_content(self, !self->is_compressed || !self->is_complete, error);
    return packets && (self->typed = capture_open(self->decoder, packets, self->name, error));
}

bool file_reader_seek(file_reader *self, bookmark *mark, tacit_error **error) {
    self->mark = mark;
    if (self->is_capture)
        return seek_packets(self, error);
    if (self->is_parquet)
        return seek_rows(self, error);
    /* Half of a first line may have been half of the header. */
    if (!mark->count)
        mark->offset = mark->tail = 0;
    line_reader *reader = &self->reader;
    *reader = (line_reader){.input = open_text(self, error),
                            .fills = is_plain(self),
                            .grows = !self->is_complete && !self->is_compressed};
    if (!reader->input || (mark->offset && !line_reader_keep_head(reader, error)))
        return false;
    if (!is_plain(self) || mark->offset <= TAIL_BYTES)
        return line_reader_skip(reader, mark->offset, error);
    source_close(reader->input);
    reader->offset = mark->offset - TAIL_BYTES;
    reader->input = open_view(self, reader->offset, false);
    reader->text.size = 0;
    reader->ended = false;
    bool ok = line_reader_skip(reader, mark->offset, error);
    reader->lines = mark->count;
    return ok;
}

/* A file may be emptied and written again while it is read; what was just read is then another file's. */
static bool check_same(file_reader *self, bool *is_same, tacit_error **error) {
    *is_same = true;
    if (self->is_compressed)
        return true;
    if (!read_start(self, error))
        return false;
    const bookmark *mark = self->mark;
    *is_same = bookmark_fits(mark, self->start) &&
               (!mark->tail || !is_plain(self) || plain_tail(self, mark->offset) == mark->tail);
    if (*is_same)
        bookmark_take_fingerprint(self->mark, self->start);
    return true;
}

/* Of a capture, a whole batch, since the cursor moves by batches. */
static bool next_typed(file_reader *self, size_t most_bytes, feed_block *block, tacit_error **error) {
    do {
        if (!typed_source_next(self->typed, self->is_capture ? SIZE_MAX : most_bytes, &block->typed, error))
            return false;
    } while (block->typed.batch && !block->typed.count);
    block->lines_before = self->rows;
    self->rows += block->typed.count;
    return true;
}

bool file_reader_next(file_reader *self, size_t most_bytes, feed_block *block, tacit_error **error) {
    line_reader *reader = &self->reader;
    bookmark *mark = self->mark;
    bool is_same;
    block->lines_before = reader->lines;
    if (!(self->typed ? next_typed(self, most_bytes, block, error)
                      : line_reader_next(reader, most_bytes, &block->text, error)) ||
        !check_same(self, &is_same, error))
        return false;
    if (*self->cancelled)
        return fail(error, "cancelled");
    if (!self->typed && !reader->ended)
        line_reader_hold_open_quote(reader, &block->text);
    if (!self->typed)
        block->head = block->lines_before ? line_reader_head(reader) : block->text;
    else
        block->head = SLICE("");
    if (!is_same) {
        block->text.size = block->typed.count = 0;
    } else if (self->is_parquet) {
        mark->count = self->rows;
        mark->offset = is_plain(self) ? self->most_size : 0;
        mark->tail = mark->offset ? plain_tail(self, mark->offset) : 0;
        self->stored_bytes = typed_source_progress(self->typed);
    } else if (self->typed) {
        mark->count = self->cursor.packet;
        mark->is_decoded = self->typed->ended;
        mark->offset = self->typed->ended ? self->typed->bytes->consumed : 0;
    } else if (block->text.size) {
        mark->count = reader->lines;
        mark->offset = reader->offset;
        mark->tail = line_reader_tail(reader, 0);
    }
    return true;
}

void file_reader_close(file_reader *self) {
    typed_source_close(self->typed);
    line_reader_free(&self->reader);
    line_reader_free(&self->probe);
    if (self->descriptor >= 0)
        close(self->descriptor);
}
