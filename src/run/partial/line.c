#include "run/partial/line.h"

#include "base/error.h"
#include "base/record.h"
#include "recognize/evidence.h"

#include <inttypes.h>
#include <sodium.h>

#define BASE64 sodium_base64_VARIANT_ORIGINAL_NO_PADDING

enum { VERSION = 1, FLUSH_BYTES = 256 << 10, MOST_CODE_BYTES = HANDSET_CODES / 8 };

static const char *const kind_names[LINE_KINDS] = {"skipped", "keyed", "device", "agent", "total",
                                                   "word",    "count", "pair",   "score"};

static bool is_device(line_kind kind) {
    return kind == LINE_DEVICE || kind == LINE_TOTAL;
}

static bool needs_escape(char byte) {
    return ((unsigned char)(byte - ' ') > '~' - ' ') | (byte == '%') | (byte == '|');
}

/* Without an early exit, so that it is vectorised. */
static bool is_plain(slice text) {
    uint8_t found = 0;
    for (size_t index = 0; index < text.size; index++)
        found |= needs_escape(text.data[index]);
    return !found;
}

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

static bool add_unescaped(buffer *out, slice text) {
    if (is_plain(text)) {
        buffer_add(out, text);
        return true;
    }
    for (const char *at = text.data; at < slice_end(text); at++) {
        char byte = *at;
        if (byte == '%' && slice_end(text) - at > 2 && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            byte = (char)(g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]));
            at += 2;
        } else if (needs_escape(byte)) {
            return false;
        }
        buffer_add_char(out, byte);
    }
    return true;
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

static void add_codes(line_writer *self, const partial_line *line) {
    self->codes.size = 0;
    if (is_device(line->kind))
        handset_set_encode(&line->handsets, &self->codes);
    else
        sketch_encode(&line->sample, &self->codes);
    buffer_add_char(&self->text, '|');
    size_t size = sodium_base64_encoded_len(self->codes.size, BASE64);
    char *room = buffer_room(&self->text, size);
    if (!room)
        return;
    sodium_bin2base64(room, size, (const unsigned char *)buffer_text(&self->codes).data, self->codes.size,
                      BASE64);
    self->text.size += size - 1;
}

bool line_write(line_writer *self, const partial_line *line, tacit_error **error) {
    buffer *out = &self->text;
    add_count(out, VERSION);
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
    if (is_device(line->kind) || line->kind == LINE_AGENT)
        add_codes(self, line);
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

static bool read_number(slice digits, uint64_t *number) {
    *number = 0;
    for (const char *at = digits.data; at < slice_end(digits); at++) {
        if (!g_ascii_isdigit(*at))
            return false;
        *number = *number * 10 + (uint64_t)(*at - '0');
    }
    return digits.size && digits.size < 20 && *number <= INT64_MAX;
}

static bool take_count(slice *rest, uint64_t *count) {
    return read_number(slice_take(rest, '|'), count) && *count;
}

static bool take_time(slice *rest, int64_t *time) {
    slice text = slice_take(rest, '|');
    bool negative = slice_starts(text, SLICE("-"));
    uint64_t size;
    bool read = read_number(slice_from(text, negative), &size);
    *time = !read ? NO_TIME : negative ? -(int64_t)size : (int64_t)size;
    return read || !text.size;
}

static bool take_codes(slice *rest, partial_line *line) {
    slice text = slice_take(rest, '|');
    unsigned char bytes[MOST_CODE_BYTES];
    slice codes = {(const char *)bytes, 0};
    return !sodium_base642bin(bytes, sizeof bytes, text.data, text.size, NULL, &codes.size, NULL, BASE64) &&
           (is_device(line->kind) ? handset_set_decode(&line->handsets, codes)
                                  : sketch_decode(&line->sample, codes));
}

static bool read_value(partial_line *line, slice rest) {
    line_kind kind = line->kind;
    return take_count(&rest, &line->count) &&
           ((kind != LINE_PAIR && kind != LINE_SCORE) ||
            (take_count(&rest, &line->device_records) && line->device_records >= line->count)) &&
           (kind != LINE_SCORE ||
            (take_count(&rest, &line->word_records) && line->word_records >= line->count)) &&
           (!is_device(kind) ||
            (take_time(&rest, &line->first_seen) && take_time(&rest, &line->last_seen))) &&
           ((!is_device(kind) && kind != LINE_AGENT) || take_codes(&rest, line)) && !rest.size;
}

/* Methods and repositories count on text that is UTF-8 without control characters. */
static bool is_clean(slice text) {
    if (is_plain(text))
        return true;
    if (!g_utf8_validate_len(text.data, text.size, NULL))
        return false;
    for (const char *at = text.data; at < slice_end(text); at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return true;
}

static bool has_sound_names(const partial_line *line) {
    bool by_keyword = line->kind == LINE_COUNT || line->kind == LINE_PAIR;
    slice key = by_keyword ? line->name : line->group, text = by_keyword ? line->group : line->name;
    bool has_key = line->kind != LINE_SKIPPED && line->kind != LINE_KEYED && line->kind != LINE_COUNT;
    if (has_key != (key.size > 0) || key.size > LONGEST_KEY)
        return false;
    const char *feed = line->kind == LINE_AGENT ? memchr(text.data, '\n', text.size) : NULL;
    if (!feed)
        return is_clean(text);
    slice hint = slice_between(feed, slice_end(text));
    return is_clean(slice_between(text.data, feed)) && slice_starts(hint, SLICE(MODEL_HINT_MARK)) &&
           is_clean(slice_from(hint, 1));
}

static bool read_key(line_parser *self, slice rest) {
    partial_line *line = &self->line;
    slice group = slice_take(&rest, '|'), kind = slice_take(&rest, '|');
    while (line->kind < LINE_KINDS && !slice_equal(kind, slice_of(kind_names[line->kind])))
        line->kind++;
    self->fields.size = 0;
    if (line->kind == LINE_KINDS || !add_unescaped(&self->fields, group))
        return false;
    size_t group_size = self->fields.size;
    if (!add_unescaped(&self->fields, rest))
        return false;
    line->group = (slice){buffer_text(&self->fields).data, group_size};
    line->name = slice_from(buffer_text(&self->fields), group_size);
    return has_sound_names(line);
}

bool line_parse(line_parser *self, slice text, tacit_error **error) {
    handset_set_free(&self->line.handsets);
    self->line = (partial_line){0};
    slice value = text, key = self->key = slice_take(&value, '\t');
    slice mark = slice_take(&key, '|');
    uint64_t version;
    if (!read_number(mark, &version) || mark.size > 3 || !version || !key.size)
        return fail(error, "this is not a partial result; give what `tacit map` or `tacit reduce` wrote");
    if (version > VERSION)
        return fail(error, "a newer tacit wrote this partial result (version %" PRIu64 "); upgrade this one",
                    version);
    if (!value.size || slice_end(value)[-1] != ';')
        return fail(error, "the line is cut short; run the step that wrote it again");
    value.size--;
    bool sound = read_key(self, key) && read_value(&self->line, value);
    if (self->fields.failed)
        return fail_memory(error);
    return sound || fail(error, "the line is damaged; run the step that wrote it again");
}

void line_parser_free(line_parser *self) {
    handset_set_free(&self->line.handsets);
    buffer_free(&self->fields);
}

bool count_add(uint64_t *sum, uint64_t more, tacit_error **error) {
    *sum += more;
    return *sum <= INT64_MAX || fail(error, "the counts add up to more than 2^63, which is the limit");
}

bool line_merge(partial_line *self, const partial_line *other, tacit_error **error) {
    if (self->kind == LINE_PAIR || self->kind == LINE_SCORE)
        return fail(error, "a joined line comes twice; give each step's output once");
    if (self->kind == LINE_AGENT)
        sketch_merge(&self->sample, &other->sample);
    if (is_device(self->kind)) {
        if (self->first_seen == NO_TIME ||
            (other->first_seen != NO_TIME && other->first_seen < self->first_seen))
            self->first_seen = other->first_seen;
        self->last_seen = MAX(self->last_seen, other->last_seen);
        if (!handset_set_merge(&self->handsets, &other->handsets))
            return fail_memory(error);
    }
    return count_add(&self->count, other->count, error);
}
