#include "base/json_text.h"

#include <json.h>
#include <math.h>
#include <stdio.h>

void json_add_number(buffer *out, double number, int digits) {
    if (number == 0 || !isfinite(number)) {
        buffer_add(out, number == 0 ? SLICE("0") : SLICE("null"));
        return;
    }
    char format[16], text[G_ASCII_DTOSTR_BUF_SIZE];
    snprintf(format, sizeof format, "%%.%dg", digits);
    buffer_add(out, slice_of(g_ascii_formatd(text, sizeof text, format, number)));
}

static bool needs_no_escape(slice text) {
    for (size_t at = 0; at < text.size; at++)
        if (!g_ascii_isprint(text.data[at]) || text.data[at] == '"' || text.data[at] == '\\')
            return false;
    return true;
}

void json_add_string(buffer *out, slice text) {
    if (needs_no_escape(text)) {
        buffer_add_char(out, '"');
        buffer_add(out, text);
        buffer_add_char(out, '"');
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text.size ? text.data : "", (gssize)text.size);
    json_object *string = json_object_new_string(valid);
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        buffer_add(out, slice_of(quoted));
    out->failed = out->failed || !quoted;
    json_object_put(string);
}

void json_add_strings(buffer *out, const char *const *texts) {
    buffer_add_char(out, '[');
    for (const char *const *text = texts; *text; text++) {
        buffer_add(out, (slice){",", text > texts});
        json_add_string(out, slice_of(*text));
    }
    buffer_add_char(out, ']');
}

void json_add_text_member(buffer *out, const char *before, const char *text) {
    buffer_add(out, slice_of(before));
    if (text && *text)
        json_add_string(out, slice_of(text));
    else
        buffer_add(out, SLICE("null"));
}
