/* The file of --labels: a line for each input row, in the input's order. Starts as {0}, which writes nothing.
 */
#pragma once

#include "base/memory.h"

#include <stdio.h>
#include <tacit/core.h>

/* Skipped rows that come just before the point with this number in the stream. */
typedef struct label_gap {
    uint64_t point, rows;
} label_gap;

typedef struct labels {
    FILE *file;
    const char *path;
    bool began;
    uint64_t written, size; /* points, and bytes */
    label_gap *gaps;
    size_t first_gap, gap_count, gap_capacity;
} labels;

/* What the file holds stays until the first label; then it is cut to `size`, which a resumed job sets. */
bool labels_open(labels *self, const char *path, tacit_error **error);
/* False when out of memory. */
bool labels_skip(labels *self, label_gap gap);
/* The label of point number `written`, or -1. Failures wait for labels_flush. */
void labels_add(labels *self, int64_t label);
/* Also writes the skipped rows that wait for no point. */
bool labels_flush(labels *self, tacit_error **error);
void labels_free(labels *self);
