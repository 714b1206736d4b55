#include "ingest/text/json/document.h"

#include "base/error.h"
#include "ingest/source/decoder.h"
#include "ingest/text/json/tree.h"

enum { PEEKED_BYTES = 64 << 10, PEEKED_LINES = 20 };

typedef struct document {
    decoder base;
    size_t arrays; /* open around the rows */
    size_t depth;  /* of brackets and braces in this row */
    bool in_row, in_string, escaped, owes_feed;
} document;

static void end_row(document *self) {
    self->owes_feed = self->in_row;
    self->in_row = self->in_string = self->escaped = false;
    self->depth = 0;
}

/* Whether the byte is part of a row. Items other than objects become rows too, so that they are counted. */
static bool follow(document *self, char byte) {
    if (self->in_string && byte != '\n') {
        self->in_string = self->escaped || byte != '"';
        self->escaped = !self->escaped && byte == '\\';
        return true;
    }
    if (self->in_string || (!self->depth && (byte == ',' || byte == '[' || byte == ']' || byte == '\n'))) {
        self->arrays += (size_t)((byte == '[') - (byte == ']' && self->arrays));
        end_row(self);
        return false;
    }
    if (g_ascii_isspace(byte))
        return false;
    self->in_row = true;
    self->in_string = byte == '"';
    self->depth += byte == '{' || byte == '[';
    if ((byte == '}' || byte == ']') && self->depth && !--self->depth)
        end_row(self);
    return true;
}

static ssize_t convert_some(decoder *base, char *into, size_t capacity, tacit_error **error G_GNUC_UNUSED) {
    document *self = (document *)base;
    const char *at = base->pending.data, *end = at + base->pending.size;
    size_t size = 0;
    while (size < capacity && (self->owes_feed || at < end))
        if (self->owes_feed) {
            into[size++] = '\n';
            self->owes_feed = false;
        } else {
            into[size] = *at;
            size += follow(self, *at++);
        }
    base->pending = slice_between(at, end);
    base->midway = self->arrays || self->depth || self->owes_feed;
    return (ssize_t)size;
}

/* In an array the first item decides. Otherwise any line that is an object does, as the first may be bad. */
static bool has_object_lines(json_tokener *tokener, slice text, bool is_array) {
    for (int left = PEEKED_LINES; text.size && left; left--) {
        slice line = slice_take_line(&text);
        if (!slice_trim(line).size || json_is_bracket(line) || (!is_array && line.data[0] != '{'))
            continue;
        json_object *object = json_parse_line(tokener, line);
        bool is_object = object;
        json_object_put(object);
        if (is_object || is_array)
            return is_object;
    }
    return false;
}

bool json_document_to_lines(source **text, tacit_error **error) {
    static const source_kind kind = {decoder_read, NULL};
    slice start;
    if (!source_peek(*text, PEEKED_BYTES, &start, error))
        return false;
    size_t mark = byte_order_mark_size(start);
    start = slice_trim(slice_from(start, mark));
    bool is_array = slice_starts(start, SLICE("["));
    slice first = slice_trim(slice_from(start, is_array));
    if (!slice_starts(first, SLICE("{")) || !slice_starts(slice_trim(slice_from(first, 1)), SLICE("\"")))
        return true;
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return fail_memory(error);
    bool is_lines = has_object_lines(tokener, start, is_array);
    json_tokener_free(tokener);
    if (is_lines)
        return true;
    char unwanted[4];
    document *self = source_new(&kind, sizeof *self, *text);
    self->base.step = convert_some;
    self->base.name = "JSON";
    *text = &self->base.base;
    return source_read_fully(self->base.base.inner, unwanted, mark, error) >= 0;
}
