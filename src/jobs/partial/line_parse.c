#include "base/error.h"
#include "jobs/partial/line_text.h"
#include "model/scrub.h"

#include <inttypes.h>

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

/* GLib passes over what is not base64, which then shows in the size. */
static bool take_base64(slice *rest, buffer *bytes) {
    slice text = slice_take(rest, '|');
    bytes->size = 0;
    char *room = buffer_room(bytes, text.size + 4);
    if (!room || text.size % 4)
        return false;
    int state = 0;
    guint saved = 0;
    bytes->size = g_base64_decode_step(text.data, text.size, (guchar *)room, &state, &saved);
    size_t padding = text.size ? (slice_end(text)[-1] == '=') + (slice_end(text)[-2] == '=') : 0;
    return bytes->size == text.size / 4 * 3 - padding;
}

static bool read_bytes(partial_line *line, const buffer *bytes) {
    if (line->kind == LINE_AGENT && line->is_first_version)
        return sketch_decode(&line->sample, buffer_text(bytes));
    if (is_device(line->kind) || is_sighting(line->kind))
        return handset_set_decode(&line->handsets, buffer_text(bytes));
    line->payload = bytes->data;
    line->payload_size = bytes->size;
    return read_number(line->group, &line->number) && bytes->size &&
           (line->kind != LINE_SUM ||
            (bytes->size > sizeof(cluster_sum) && !(bytes->size % (2 * sizeof(double)))));
}

static bool read_value(line_parser *self, slice rest) {
    partial_line *line = &self->line;
    line_kind kind = line->kind;
    bool ok = take_count(&rest, &line->count);
    if (kind == LINE_PAIR || kind == LINE_SCORE)
        ok = ok && take_count(&rest, &line->device_records) && line->device_records >= line->count;
    if (kind == LINE_SCORE)
        ok = ok && take_count(&rest, &line->word_records) && line->word_records >= line->count;
    if (is_device(kind))
        ok = ok && take_time(&rest, &line->first_seen) && take_time(&rest, &line->last_seen);
    if (kind == LINE_HOST) {
        uint64_t handsets = 0;
        ok = ok && read_number(slice_take(&rest, '|'), &handsets) && handsets <= UINT32_MAX;
        line->handsets.least = (uint32_t)handsets;
    } else if (is_device(kind) || is_sighting(kind) || kind >= LINE_CENTRE) {
        ok = ok && take_base64(&rest, &self->decoded) && read_bytes(line, &self->decoded);
    }
    return ok && !rest.size;
}

/* Methods and repositories count on plain text. Version 1 let marks of direction through. */
static bool is_clean(slice text, bool is_first_version) {
    if (is_plain_text(text))
        return true;
    if (!is_first_version || !g_utf8_validate_len(text.data, text.size, NULL))
        return false;
    for (const char *at = text.data; at < slice_end(text); at = g_utf8_next_char(at))
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return true;
}

static bool has_sound_names(const partial_line *line, bool is_first_version) {
    bool by_keyword = line->kind == LINE_COUNT || line->kind == LINE_PAIR;
    slice key = by_keyword ? line->name : line->group, text = by_keyword ? line->group : line->name;
    bool has_key = line->kind != LINE_SKIPPED && line->kind != LINE_KEYED && line->kind != LINE_COUNT;
    if (has_key != (key.size > 0) || key.size > LONGEST_KEY ||
        (is_first_version && is_sighting(line->kind) && line->kind != LINE_AGENT) ||
        (line->kind == LINE_RADIO && radio_of_text(text) == RADIO_UNKNOWN))
        return false;
    slice hint = line->kind == LINE_AGENT && is_first_version ? take_stored_hint(&text) : SLICE("");
    return is_clean(text, is_first_version) && is_clean(hint, is_first_version);
}

static bool read_key(line_parser *self, slice rest, bool is_first_version) {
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
    line->is_first_version = is_first_version && (line->kind == LINE_DEVICE || line->kind == LINE_AGENT);
    return has_sound_names(line, is_first_version);
}

bool line_parse(line_parser *self, slice text, tacit_error **error) {
    handset_set_free(&self->line.handsets);
    self->line = (partial_line){0};
    slice value = text, key = slice_take(&value, '\t');
    slice mark = slice_take(&key, '|');
    uint64_t version;
    if (!read_number(mark, &version) || mark.size > 3 || !version || !key.size)
        return fail(error, "this is not a partial result; give what `tacit map` or `tacit reduce` wrote");
    if (version > LINE_VERSION)
        return fail(error, "a newer tacit wrote this partial result (version %" PRIu64 "); upgrade this one",
                    version);
    if (!value.size || slice_end(value)[-1] != ';')
        return fail(error, "the line is cut short; run the step that wrote it again");
    value.size--;
    bool sound = read_key(self, self->key = key, version == 1) && read_value(self, value);
    if (self->fields.failed || self->decoded.failed)
        return fail_memory(error);
    return sound || fail(error, "the line is damaged; run the step that wrote it again");
}

void line_parser_free(line_parser *self) {
    handset_set_free(&self->line.handsets);
    buffer_free(&self->fields);
    buffer_free(&self->decoded);
}
