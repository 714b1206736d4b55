/* The IMEIs that a user asks about, as arguments or lines, cut down to their TACs. No message repeats one. */
#pragma once

#include "base/dictionary.h"

#include <tacit/core.h>

/* Starts as {0}, with `are_tacs` set unless the repository was learned with --key. */
typedef struct queries {
    bool are_tacs;
    dictionary keys;
    uint32_t *ids; /* each query's key, in order; NO_ID for a line that has none */
    size_t count, capacity;
} queries;

/* "-" stands for the lines of standard input. A bad argument fails; a bad line is counted. */
bool queries_read(queries *self, const char *const *arguments, size_t count, const tacit_options *options,
                  tacit_error **error);
/* The same for lines that are already in memory. */
bool queries_read_lines(queries *self, slice text, const tacit_options *options, tacit_error **error);
void queries_free(queries *self);
