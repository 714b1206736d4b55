/* What writing and parsing a line agree on. */
#pragma once

#include "jobs/partial/line.h"

enum { LINE_VERSION = 2 };

static const char *const kind_names[LINE_KINDS] = {"skipped", "keyed", "device", "agent",  "hint",
                                                   "host",    "radio", "total",  "word",   "count",
                                                   "pair",    "score", "centre", "points", "sum"};

static inline bool is_device(line_kind kind) {
    return kind == LINE_DEVICE || kind == LINE_TOTAL;
}

static inline bool needs_escape(char byte) {
    return ((unsigned char)(byte - ' ') > '~' - ' ') | (byte == '%') | (byte == '|');
}

/* Without an early exit, so that it is vectorised. */
static inline bool is_plain(slice text) {
    uint8_t found = 0;
    for (size_t index = 0; index < text.size; index++)
        found |= needs_escape(text.data[index]);
    return !found;
}
