/* Borrowed bytes, not terminated. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct slice {
    const char *data;
    size_t size;
} slice;

#define SLICE(literal) ((slice){literal, sizeof(literal) - 1})

static inline slice slice_of(const char *text) {
    return (slice){text, strlen(text)};
}

static inline slice slice_between(const char *begin, const char *end) {
    return (slice){begin, (size_t)(end - begin)};
}

static inline const char *slice_end(slice text) {
    return text.data + text.size;
}

static inline slice slice_from(slice text, size_t offset) {
    return (slice){text.data + offset, text.size - offset};
}

static inline bool slice_equal(slice left, slice right) {
    return left.size == right.size && (!left.size || !memcmp(left.data, right.data, left.size));
}

/* By bytes, a prefix first. */
static inline int slice_compare(slice left, slice right) {
    size_t shared = MIN(left.size, right.size);
    int order = shared ? memcmp(left.data, right.data, shared) : 0;
    return order ? order : (left.size > right.size) - (left.size < right.size);
}

static inline bool slice_starts(slice text, slice prefix) {
    return text.size >= prefix.size && slice_equal((slice){text.data, prefix.size}, prefix);
}

static inline bool slice_starts_nocase(slice text, slice prefix) {
    return text.size >= prefix.size && !g_ascii_strncasecmp(text.data, prefix.data, prefix.size);
}

static inline bool slice_contains(slice text, slice part) {
    return text.size >= part.size && memmem(text.data, text.size, part.data, part.size);
}

static inline slice slice_trim(slice text) {
    while (text.size && g_ascii_isspace(text.data[0]))
        text = slice_from(text, 1);
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Returns what precedes the first `separator`, or everything, and leaves what follows it in `rest`. */
static inline slice slice_take(slice *rest, char separator) {
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    slice taken = found ? slice_between(rest->data, found) : *rest;
    if (rest->size)
        *rest = slice_from(*rest, taken.size + (found != NULL));
    return taken;
}

/* The next line, without its LF or CRLF. */
static inline slice slice_take_line(slice *rest) {
    slice line = slice_take(rest, '\n');
    line.size -= line.size && line.data[line.size - 1] == '\r';
    return line;
}

/* How many digits it starts with. */
static inline size_t count_digits(slice text) {
    size_t count = 0;
    while (count < text.size && g_ascii_isdigit(text.data[count]))
        count++;
    return count;
}

/* The ending of a noun after this number, in a message. */
static inline const char *plural(double count) {
    return count == 1 ? "" : "s";
}
