#include "ingest/text/json/tree.h"

#include "ingest/text/escapes.h"

bool json_is_bracket(slice line) {
    line = slice_trim(line);
    return line.size == 1 && (line.data[0] == '[' || line.data[0] == ']');
}

static json_object *parse_object(json_tokener *tokener, slice line) {
    json_tokener_reset(tokener);
    json_object *object = json_tokener_parse_ex(tokener, line.data, (int)MIN(line.size, INT_MAX));
    slice rest = slice_trim(slice_from(line, object ? json_tokener_get_parse_end(tokener) : 0));
    if (json_object_is_type(object, json_type_object) &&
        (!rest.size || slice_equal(rest, SLICE(",")) || json_is_bracket(rest)))
        return object;
    json_object_put(object);
    return NULL;
}

/* Unless told escape=json, nginx and Apache write \x22 for a quote, and each byte beyond ASCII likewise. */
static GString *without_hex_escapes(slice line) {
    GString *mended = g_string_sized_new(line.size);
    for (size_t at = 0; at < line.size;) {
        bool is_escape = line.data[at] == '\\' && at + 1 < line.size;
        int byte = is_escape && line.data[at + 1] == 'x' ? hex_byte_at(line, at + 2) : -1;
        if (byte < 0)
            g_string_append_len(mended, line.data + at, 1 + is_escape);
        else if (byte < 0x80)
            g_string_append_printf(mended, "\\u%04x", (unsigned)byte);
        else
            g_string_append_c(mended, (char)byte);
        at += byte < 0 ? 1 + is_escape : 4;
    }
    return mended;
}

json_object *json_parse_line(json_tokener *tokener, slice line) {
    line = slice_trim(line);
    line = slice_from(line, byte_order_mark_size(line));
    line = slice_from(line, slice_starts(line, SLICE("[")));
    if (line.size > LONGEST_LINE)
        return NULL;
    if (!slice_contains(line, SLICE("\\x")))
        return parse_object(tokener, line);
    g_autoptr(GString) mended = without_hex_escapes(line);
    return parse_object(tokener, (slice){mended->str, mended->len});
}

/* Servers log each header as a list of its values. A list of one stands for its item, and one of none for
 * null. */
static json_object *unless_listed(json_object *value) {
    bool is_short = json_object_is_type(value, json_type_array) && json_object_array_length(value) < 2;
    return is_short ? json_object_array_get_idx(value, 0) : value;
}

static void list_keys(json_object *object, GString *path, key_taker *take, void *context) {
    size_t prefix = path->len;
    json_object_iter member;
    json_object_object_foreachC(object, member) {
        g_string_append(g_string_truncate(path, prefix), member.key);
        json_object *value = unless_listed(member.val);
        if (json_object_is_type(value, json_type_object))
            list_keys(value, g_string_append_c(path, '.'), take, context);
        else
            take(context, (slice){path->str, path->len});
    }
}

void json_list_keys(json_object *object, key_taker *take, void *context) {
    g_autoptr(GString) path = g_string_new(NULL);
    list_keys(object, path, take, context);
}

/* A dot may be part of a key, as in Zeek's id.orig_h, or lead into an object. */
static json_object *find_member(json_object *object, const char *name) {
    json_object *value = NULL;
    if (json_object_object_get_ex(object, name, &value))
        return unless_listed(value);
    char key[256];
    for (const char *dot = name; !value && (dot = strchr(dot, '.')) && dot - name < (ptrdiff_t)sizeof key;
         dot++) {
        g_strlcpy(key, name, (size_t)(dot - name) + 1);
        json_object *inner;
        if (json_object_object_get_ex(object, key, &inner) &&
            json_object_is_type(unless_listed(inner), json_type_object))
            value = find_member(unless_listed(inner), dot + 1);
    }
    return value;
}

static slice copy_value(rows *batch, json_object *value) {
    const char *text = value ? json_object_get_string(value) : NULL;
    if (!text)
        return SLICE("");
    size_t size = json_object_is_type(value, json_type_string) ? (size_t)json_object_get_string_len(value)
                                                               : strlen(text);
    char *copy = rows_scratch(batch, size);
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): a slice needs no end mark. */
    return copy ? (slice){memcpy(copy, text, size), size} : SLICE("");
}

void json_fill_cells(json_object *object, rows *batch) {
    const layout *shape = batch->shape;
    slice *cells = rows_cells(batch, batch->count);
    for (size_t index = 0; index < batch->width; index++) {
        int column = shape->selected[index];
        cells[index] =
            copy_value(batch, column == NO_COLUMN ? NULL : find_member(object, shape->names[column]));
    }
}
