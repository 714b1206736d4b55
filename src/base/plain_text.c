#include "base/plain_text.h"

static bool is_printable_ascii(slice text) {
    unsigned char largest = 0;
    for (size_t index = 0; index < text.size; index++)
        largest = MAX(largest, (unsigned char)(text.data[index] - ' '));
    return largest <= '~' - ' ';
}

/* Takes a character, and returns what stands for it: the same bytes if it is plain. */
static slice take_character(slice *rest) {
    gunichar found = rest->data[0] ? g_utf8_get_char_validated(rest->data, (gssize)MIN(rest->size, 4)) : 0;
    bool is_valid = found <= 0x10FFFF;
    slice bytes = {rest->data, is_valid ? (size_t)g_unichar_to_utf8(found, NULL) : 1};
    *rest = slice_from(*rest, bytes.size);
    if (!is_valid)
        return SLICE("\uFFFD");
    if (g_unichar_iscntrl(found) || found == 0x2028 || found == 0x2029)
        return SLICE(" ");
    bool directs = found == 0x061C || found == 0x200E || found == 0x200F ||
                   (found >= 0x202A && found <= 0x202E) || (found >= 0x2066 && found <= 0x2069);
    return directs ? SLICE("") : bytes;
}

bool is_plain_text(slice text) {
    if (is_printable_ascii(text))
        return true;
    for (const char *at = text.data; text.size; at = text.data)
        if (take_character(&text).data != at)
            return false;
    return true;
}

void plain_text_add(buffer *out, slice text) {
    if (is_printable_ascii(text))
        buffer_add(out, text);
    else
        while (text.size)
            buffer_add(out, take_character(&text));
}

char *plain_text_copy(slice text) {
    GString *copy = g_string_sized_new(text.size);
    while (text.size) {
        slice character = take_character(&text);
        g_string_append_len(copy, character.data, (gssize)character.size);
    }
    return g_string_free(copy, FALSE);
}
