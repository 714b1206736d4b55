#include "ingest/reader/input.h"

#include "base/error.h"
#include "base/parallel.h"
#include "ingest/reader/typed_input.h"
#include "ingest/text/json/document.h"

#include <errno.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

/* A block fits a core's own cache beside the tables. Past OVERLONG bytes, a line is only counted. */
enum { BLOCK_BYTES = 256 << 10, OVERLAP_BYTES = 2 << 10, OVERLONG = LONGEST_LINE + 2, SAMPLE_LINES = 16 };
enum { PAGE_BYTES = 4096 };

struct input {
    source *text;
    typed_input *typed; /* in place of all that follows */
    const tacit_options *options;
    section_binder *bind;
    void *context;

    pthread_mutex_t lock;
    atomic_bool is_polled;
    section *part;    /* NULL before a header */
    section *earlier; /* the last one that another header ended */
    uint64_t sequence, progress;
    bool opens_section, failed;

    /* A plain file is read by offset, outside the lock. */
    bool by_offset;
    uint64_t body, size;

    /* Anything else is read in turn. */
    buffer carried;
    bool ended, ends_lines_with_cr;
};

input *input_new(input_content opened, const tacit_options *options, section_binder *bind, void *context) {
    input *self = g_new(input, 1);
    *self = (input){.text = opened.text, .options = options, .bind = bind, .context = context};
    if (opened.typed)
        self->typed = typed_input_new(opened.typed, options, bind, context);
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

void input_free(input *self) {
    if (!self)
        return;
    section_release(&self->part);
    section_release(&self->earlier);
    source_close(self->text);
    typed_input_free(self->typed);
    buffer_free(&self->carried);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

static void replace_returns(char *text, size_t size) {
    for (size_t index = 0; index < size; index++)
        text[index] = text[index] == '\r' ? '\n' : text[index];
}

/* Reads until the buffer has `size` bytes or the input ends. */
static bool fill(input *self, buffer *into, size_t size, tacit_error **error) {
    if (self->ended || into->size >= size)
        return true;
    size_t wanted = size - into->size;
    char *room = buffer_room(into, wanted);
    ssize_t got = room ? source_read_fully(self->text, room, wanted, error) : -1;
    if (got < 0)
        return fail_memory(error);
    if (self->ends_lines_with_cr)
        replace_returns(room, (size_t)got);
    into->size += (size_t)got;
    self->ended = (size_t)got < wanted;
    return true;
}

static slice whole_lines(const input *self, slice text) {
    const char *feed = self->ended ? NULL : memrchr(text.data, '\n', text.size);
    return self->ended ? text : (slice){text.data, feed ? (size_t)(feed + 1 - text.data) : 0};
}

static bool has_lines(slice text, int count) {
    while (text.size && count)
        count -= slice_trim(slice_take_line(&text)).size > 0;
    return !count;
}

static bool read_sample(input *self, slice *text, tacit_error **error) {
    for (size_t size = BLOCK_BYTES; size <= 4 * (size_t)LONGEST_LINE; size *= 4) {
        if (!fill(self, &self->carried, size, error))
            return false;
        slice all = buffer_text(&self->carried);
        if (!self->earlier && !slice_contains(all, SLICE("\n")) && slice_contains(all, SLICE("\r"))) {
            self->ends_lines_with_cr = true;
            replace_returns(self->carried.data, self->carried.size);
        }
        *text = whole_lines(self, all);
        if (self->ended || has_lines(*text, SAMPLE_LINES))
            break;
    }
    return text->size || self->ended ||
           fail(error, "line 1 is longer than 1 MiB, which is the limit; is this a text log?");
}

static bool any_line_starts_a_row(const input *self, const layout *shape) {
    return !shape->format->next_header && !shape->multiline && !self->ends_lines_with_cr;
}

static bool open_section(input *self, tacit_error **error) {
    slice text;
    bool may_be_json = !self->earlier && !self->ended && format_is_allowed(&json_lines_format, self->options);
    if ((may_be_json && !json_document_to_lines(&self->text, error)) || !read_sample(self, &text, error))
        return false;
    if (self->ended && is_blank(text))
        return true;
    layout *shape = self->earlier ? layout_describe_below(self->earlier->shape, text, self->options, error)
                                  : layout_detect(text, self->options, error);
    if (!(self->part = section_open(shape, text, self->bind, self->context, error)))
        return false;
    self->opens_section = true;

    struct stat status;
    self->by_offset = !self->ended && any_line_starts_a_row(self, shape) && self->text->descriptor >= 0 &&
                      !fstat(self->text->descriptor, &status);
    self->size = self->by_offset ? (uint64_t)status.st_size : 0;
    self->body = shape->body;
    self->carried.size -= shape->body;
    memmove(self->carried.data, self->carried.data + shape->body, self->carried.size);
    return true;
}

bool input_borrow_head(input *self, const char *path, tacit_error **error) {
    if (self->typed)
        return fail(error, "the input is not text, so it is no piece of this log");
    source *own = self->text, *file = source_open_file(path, error);
    self->text = source_as_utf8(source_decompress(file, error), error);
    bool ok = self->text && open_section(self, error) && (self->part || fail(error, "the file is empty")) &&
              ((self->text == file && any_line_starts_a_row(self, self->part->shape)) ||
               fail(error, "this log must be read whole: it is compressed or UTF-16, or its rows or headers "
                           "don't follow line feeds"));
    source_close(self->text);
    self->text = own;
    self->carried.size = 0;
    self->ended = self->by_offset = self->opens_section = false;
    return ok;
}

/* Keeps the first OVERLONG bytes of a longer line that starts at `start`, and reads on to its end. */
static bool drop_overlong(input *self, buffer *text, size_t start, tacit_error **error) {
    const char *feed = NULL;
    size_t kept = start + OVERLONG;
    while (!feed && !self->ended) {
        text->size = kept;
        if (!fill(self, text, kept + BLOCK_BYTES, error))
            return false;
        feed = memchr(text->data + kept, '\n', text->size - kept);
    }
    size_t rest = feed ? (size_t)(text->data + text->size - feed) : 0;
    if (feed)
        memmove(text->data + kept, feed, rest);
    text->size = kept + rest;
    return true;
}

static bool read_in_turn(input *self, row_block *out, tacit_error **error) {
    const layout *shape = self->part->shape;
    buffer *text = &out->storage;
    text->size = 0;
    buffer_add_char(text, '\n');
    buffer_add(text, buffer_text(&self->carried));
    slice lines = {0};
    for (size_t size = BLOCK_BYTES; !lines.data || (!lines.size && !self->ended);
         size = text->size + BLOCK_BYTES) {
        bool overlong = text->size > OVERLONG && !memchr(text->data + 1, '\n', text->size - 1);
        if (text->failed || !(overlong ? drop_overlong(self, text, 1, error) : fill(self, text, size, error)))
            return fail_memory(error);
        lines = whole_lines(self, slice_from(buffer_text(text), 1));
        if (shape->multiline && shape->format->whole_rows && !self->ended)
            lines.size = shape->format->whole_rows(shape, lines);
    }
    out->text = (slice){lines.data, section_extent(self->part, lines, self->opens_section && !shape->body)};
    self->carried.size = 0;
    buffer_add(&self->carried, slice_from(buffer_text(text), 1 + out->text.size));
    if (out->text.size < lines.size) {
        section_release(&self->earlier);
        self->earlier = g_steal_pointer(&self->part);
    }
    return !self->carried.failed || fail_memory(error);
}

static bool read_at(const input *self, buffer *into, uint64_t offset, size_t size, tacit_error **error) {
    size = (size_t)MIN(size, self->size - offset);
    char *room = buffer_room(into, size);
    if (!room)
        return fail_memory(error);
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(self->text->descriptor, room + done, size - done, (off_t)(offset + done)));
        if (got <= 0)
            return fail(error, "cannot read: %s",
                        got ? g_strerror(errno) : "the file shrank while it was read");
        done += (size_t)got;
    }
    into->size += size;
    return true;
}

/* A block has the lines that start in its range of bytes. */
static bool read_by_offset(const input *self, row_block *out, tacit_error **error) {
    size_t lead = out->sequence > 0;
    uint64_t start = self->body + out->sequence * BLOCK_BYTES - lead;
    buffer *text = &out->storage;
    text->size = 0;
    if (!buffer_room(text, PAGE_BYTES + BLOCK_BYTES + OVERLAP_BYTES))
        return fail_memory(error);
    /* Bytes keep their place in a page: AMD's processors copy five times slower to a place just past it. */
    const size_t first = text->size = (start - (uintptr_t)text->data) % PAGE_BYTES;
    if (!read_at(self, text, start, lead + BLOCK_BYTES + OVERLAP_BYTES, error))
        return false;
    size_t last = MIN(first + lead + BLOCK_BYTES, text->size) - 1;
    const char *feed = lead ? memchr(text->data + first, '\n', last - first) : NULL;
    size_t begin = feed ? (size_t)(feed + 1 - text->data) : first;
    out->text = SLICE("");
    out->input_bytes = last + 1 - first - lead + (lead ? 0 : self->body);
    if (lead && !feed)
        return true;
    feed = memchr(text->data + last, '\n', text->size - last);
    if (!feed) {
        if (!read_at(self, text, start + text->size - first, OVERLONG, error))
            return false;
        feed = memchr(text->data + last, '\n', text->size - last);
    }
    out->text = slice_between(text->data + begin, feed ? feed + 1 : text->data + text->size);
    return true;
}

static bool has_more(const input *self) {
    if (self->by_offset)
        return self->body + self->sequence * BLOCK_BYTES < self->size;
    return self->opens_section || self->carried.size || !self->ended;
}

static bool next_text(input *self, row_block *out, tacit_error **error) {
    if (!self->part && !open_section(self, error))
        return false;
    if (!self->part || !has_more(self))
        return true;
    out->part = g_atomic_rc_box_acquire(self->part);
    return self->by_offset || read_in_turn(self, out, error);
}

static bool try_lock(void *lock) {
    return !pthread_mutex_trylock(lock);
}

bool input_next(input *self, row_block *out, tacit_error **error) {
    section_release(&out->part);
    typed_rows_release(&out->typed);
    if (self->typed)
        return typed_input_next(self->typed, out, error);
    if (!wait_briefly(&self->is_polled, try_lock, &self->lock))
        pthread_mutex_lock(&self->lock);
    bool ok = self->failed || next_text(self, out, error);
    if (out->part) {
        out->sequence = self->sequence++;
        out->opens_section = self->opens_section;
        self->opens_section = false;
        out->input_bytes = source_progress(self->text) - self->progress;
        self->progress += out->input_bytes;
    }
    self->failed = self->failed || !ok;
    bool by_offset = self->by_offset;
    pthread_mutex_unlock(&self->lock);
    return ok && (!out->part || !by_offset || read_by_offset(self, out, error));
}
