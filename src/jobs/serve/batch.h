/* The body of a batch: a JSON array of entries to look up. */
#pragma once

#include "base/slice.h"

enum { LARGEST_BATCH = 10000 };

typedef enum { BATCH_READ, BATCH_MALFORMED, BATCH_TOO_LONG } batch_outcome;

/* Visits the entries in order, or none unless the outcome is BATCH_READ. */
batch_outcome batch_read(slice body, void (*visit)(void *context, slice entry), void *context);
