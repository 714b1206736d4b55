/* Rows that don't fit in memory: added in any order, read back sorted. They live in an unnamed temporary
 * SQLite file under TMPDIR, which goes when the process does. One thread at a time. */
#pragma once

#include "base/slice.h"

#include <tacit/core.h>

typedef struct spill spill;

typedef struct spill_row {
    slice major, minor; /* the order, by bytes */
    uint64_t count;
    slice value;
} spill_row;

spill *spill_new(tacit_error **error);
bool spill_add(spill *self, const spill_row *row, tacit_error **error);

/* Rows with equal keys come one after another. A row lasts for the call. */
typedef bool spill_visitor(void *context, const spill_row *row, tacit_error **error);
bool spill_read(spill *self, spill_visitor *visit, void *context, tacit_error **error);
void spill_free(spill *self);
