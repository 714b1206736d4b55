#include "ingest/source/lines.h"

#include "base/error.h"
#include "ingest/source/feed.h"

#include <xxhash.h>

enum { SKIP_BYTES = 1 << 20, LONGEST_KEPT_LINE = 2 << 20 };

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

static bool read_more(line_reader *self, size_t size, tacit_error **error) {
    char *room = buffer_room(&self->text, size);
    if (!room)
        return fail_memory(error);
    ssize_t got = (self->fills ? source_read_fully : source_read)(self->input, room, size, error);
    if (got < 0)
        return false;
    if (!self->began && got > 1)
        self->ends_lines_with_cr = !memchr(room, '\n', (size_t)got) && memchr(room, '\r', (size_t)got - 1);
    self->began = true;
    for (ssize_t index = 0; self->ends_lines_with_cr && index < got; index++)
        room[index] = room[index] == '\r' ? '\n' : room[index];
    self->text.size += (size_t)got;
    self->ended = self->fills ? (size_t)got < size : !got;
    return true;
}

/* Copies what precedes `end` in the text. `out` may be `behind`. */
static size_t copy_tail(const line_reader *self, size_t end, char out[TAIL_BYTES]) {
    size_t fresh = MIN(end, TAIL_BYTES), older = MIN(self->behind_size, TAIL_BYTES - fresh);
    memmove(out, self->behind + self->behind_size - older, older);
    memcpy(out + older, buffer_text(&self->text).data + end - fresh, fresh);
    return older + fresh;
}

static void drop_text(line_reader *self, size_t size) {
    if (!size)
        return;
    self->behind_size = copy_tail(self, size, self->behind);
    memmove(self->text.data, self->text.data + size, self->text.size -= size);
}

/* Only a reader that saw the start knows whether lines end in a lone CR. */
uint64_t tail_hash(char *tail, size_t size) {
    for (size_t index = 0; index < size; index++)
        tail[index] = tail[index] == '\r' ? '\n' : tail[index];
    return XXH3_64bits(tail, size);
}

uint64_t line_reader_tail(const line_reader *self, size_t unread) {
    if (self->gap_end && self->offset - unread < self->gap_end + TAIL_BYTES)
        return 0;
    char tail[TAIL_BYTES];
    return tail_hash(tail, copy_tail(self, self->given - unread, tail));
}

bool line_reader_keep_head(line_reader *self, tacit_error **error) {
    do {
        if (!read_more(self, FEED_HEAD_BYTES, error))
            return false;
    } while (!self->ended && self->text.size < LONGEST_KEPT_LINE &&
             count_line_ends(buffer_text(&self->text)) < 2);
    buffer_add(&self->head, buffer_text(&self->text));
    return !self->head.failed || fail_memory(error);
}

slice line_reader_head(const line_reader *self) {
    slice head = buffer_text(&self->head);
    return (slice){head.data, through_last_line(head)};
}

bool line_reader_skip(line_reader *self, uint64_t offset, tacit_error **error) {
    while (self->offset < offset && (self->text.size || !self->ended)) {
        if (!self->text.size && !read_more(self, MIN(SKIP_BYTES, offset - self->offset), error))
            return false;
        slice skipped = {self->text.data, MIN(self->text.size, offset - self->offset)};
        self->offset += skipped.size;
        self->lines += count_line_ends(skipped);
        drop_text(self, skipped.size);
    }
    return true;
}

bool line_reader_is_mid_line(const line_reader *self) {
    return self->behind_size && self->behind[self->behind_size - 1] != '\n';
}

bool line_reader_next(line_reader *self, size_t most_bytes, slice *lines, tacit_error **error) {
    drop_text(self, self->given);
    uint64_t dropped = 0;
    for (self->given = 0; !self->given && !self->ended;) {
        if (self->text.size > LONGEST_KEPT_LINE && !through_last_line(buffer_text(&self->text))) {
            /* Readers skip a line this long, so the rest of it need not be held. */
            dropped += self->text.size - LONGEST_KEPT_LINE;
            self->text.size = LONGEST_KEPT_LINE;
        }
        if (!read_more(self, most_bytes, error))
            return false;
        self->given = through_last_line(buffer_text(&self->text));
    }
    if (self->ended)
        self->given = self->grows ? through_last_line(buffer_text(&self->text)) : self->text.size;
    *lines = (slice){buffer_text(&self->text).data, self->given};
    self->offset += self->given ? dropped + self->given : 0;
    self->gap_end = dropped ? self->offset : self->gap_end;
    self->lines += count_line_ends(*lines);
    return true;
}

void line_reader_hold_open_quote(line_reader *self, slice *lines) {
    slice held = slice_from(*lines, before_open_quote(*lines));
    self->given = lines->size -= held.size;
    self->offset -= held.size;
    self->lines -= count_line_ends(held);
}

void line_reader_free(line_reader *self) {
    source_close(self->input);
    buffer_free(&self->text);
    buffer_free(&self->head);
    *self = (line_reader){0};
}
