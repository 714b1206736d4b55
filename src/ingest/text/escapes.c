#include "ingest/text/escapes.h"

int hex_byte_at(slice text, size_t offset) {
    if (offset + 2 > text.size || !g_ascii_isxdigit(text.data[offset]) ||
        !g_ascii_isxdigit(text.data[offset + 1]))
        return -1;
    return g_ascii_xdigit_value(text.data[offset]) * 16 + g_ascii_xdigit_value(text.data[offset + 1]);
}

slice unescape_backslashes(rows *batch, slice cell, char delimiter) {
    char *plain = cell.size && memchr(cell.data, '\\', cell.size) ? rows_scratch(batch, cell.size) : NULL;
    if (!plain)
        return cell;
    size_t size = 0;
    for (size_t at = 0; at < cell.size; at++) {
        char byte = cell.data[at], next = byte == '\\' && at + 1 < cell.size ? cell.data[at + 1] : '\0';
        if (next == 'x' && hex_byte_at(cell, at + 2) >= 0) {
            byte = (char)hex_byte_at(cell, at + 2);
            at += 3;
        } else if (next == '\\' || next == '"' || next == 't' || (next && next == delimiter)) {
            byte = next == 't' ? '\t' : next;
            at++;
        }
        plain[size++] = byte;
    }
    return (slice){plain, size};
}

size_t find_unescaped(slice text, size_t from, char byte) {
    for (const char *found; from < text.size && (found = memchr(text.data + from, byte, text.size - from));) {
        size_t at = (size_t)(found - text.data), backslashes = 0;
        while (backslashes < at && text.data[at - backslashes - 1] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at;
        from = at + 1;
    }
    return text.size;
}
