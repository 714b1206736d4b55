#include "base/error.h"
#include "base/timestamp.h"
#include "jobs/partial/line_text.h"

#include <inttypes.h>

enum { FLUSH_BYTES = 256 << 10 };

static void add_escaped(buffer *out, slice text) {
    if (is_plain(text)) {
        buffer_add(out, text);
        return;
    }
    for (const char *at = text.data; at < slice_end(text); at++)
        if (needs_escape(*at))
            buffer_printf(out, "%%%02X", (unsigned char)*at);
        else
            buffer_add_char(out, *at);
}

static void add_count(buffer *out, uint64_t count) {
    char digits[20], *start = digits + sizeof digits;
    do
        *--start = (char)('0' + count % 10);
    while (count /= 10);
    buffer_add(out, slice_between(start, digits + sizeof digits));
}

static void add_time(buffer *out, int64_t time) {
    buffer_add_char(out, '|');
    if (time != NO_TIME)
        buffer_printf(out, "%" PRId64, time);
}

static void add_base64(buffer *out, slice bytes) {
    buffer_add_char(out, '|');
    char *room = buffer_room(out, bytes.size / 3 * 4 + 12);
    if (!room)
        return;
    int state = 0, saved = 0;
    size_t size = g_base64_encode_step((const guchar *)bytes.data, bytes.size, FALSE, room, &state, &saved);
    out->size += size + g_base64_encode_close(FALSE, room + size, &state, &saved);
}

static void add_codes(line_writer *self, const partial_line *line) {
    self->codes.size = 0;
    if (line->kind == LINE_AGENT && line->is_first_version)
        sketch_encode(&line->sample, &self->codes);
    else
        handset_set_encode(&line->handsets, &self->codes);
    add_base64(&self->text, buffer_text(&self->codes));
}

bool line_write(line_writer *self, const partial_line *line, tacit_error **error) {
    buffer *out = &self->text;
    add_count(out, line->is_first_version ? 1 : LINE_VERSION);
    const slice fields[] = {line->group, slice_of(kind_names[line->kind]), line->name};
    for (size_t index = 0; index < G_N_ELEMENTS(fields); index++) {
        buffer_add_char(out, '|');
        add_escaped(out, fields[index]);
    }
    buffer_add_char(out, '\t');
    add_count(out, line->count);
    if (line->kind == LINE_PAIR || line->kind == LINE_SCORE) {
        buffer_add_char(out, '|');
        add_count(out, line->device_records);
    }
    if (line->kind == LINE_SCORE) {
        buffer_add_char(out, '|');
        add_count(out, line->word_records);
    }
    if (is_device(line->kind)) {
        add_time(out, line->first_seen);
        add_time(out, line->last_seen);
    }
    if (line->kind == LINE_HOST) {
        buffer_add_char(out, '|');
        add_count(out, line->handsets.least);
    } else if (is_device(line->kind) || is_sighting(line->kind)) {
        add_codes(self, line);
    }
    if (line->kind >= LINE_CENTRE)
        add_base64(out, (slice){line->payload, line->payload_size});
    buffer_add(out, SLICE(";\n"));
    self->lines++;
    return out->size < FLUSH_BYTES || line_writer_flush(self, error);
}

bool line_writer_flush(line_writer *self, tacit_error **error) {
    if (self->text.failed || self->codes.failed)
        return fail_memory(error);
    size_t size = self->text.size;
    self->text.size = 0;
    return !size || self->write(self->context, self->text.data, size, error);
}

void line_writer_free(line_writer *self) {
    buffer_free(&self->text);
    buffer_free(&self->codes);
}
