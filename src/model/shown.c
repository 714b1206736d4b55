#include "model/shown.h"

static bool is_plain(slice text) {
    for (size_t index = 0; index < text.size; index++)
        if (!g_ascii_isprint(text.data[index]))
            return false;
    return true;
}

void add_shown(slice text, buffer *out) {
    g_autofree char *valid = is_plain(text) ? NULL : g_utf8_make_valid(text.data, (gssize)text.size);
    if (!valid)
        buffer_add(out, text);
    for (const char *at = valid; at && *at; at = g_utf8_next_char(at))
        buffer_add(out, g_unichar_iscntrl(g_utf8_get_char(at)) ? SLICE(" ")
                                                               : slice_between(at, g_utf8_next_char(at)));
}

char *shown_text(const char *text) {
    buffer shown = {0};
    add_shown(slice_of(text), &shown);
    char *copy = g_strndup(buffer_text(&shown).data, shown.size);
    buffer_free(&shown);
    return copy;
}

uint32_t shown_text_add(dictionary *texts, slice text) {
    if (is_plain(text))
        return dictionary_add(texts, text);
    buffer shown = {0};
    add_shown(text, &shown);
    uint32_t id = shown.failed ? NO_ID : dictionary_add(texts, buffer_text(&shown));
    buffer_free(&shown);
    return id;
}
