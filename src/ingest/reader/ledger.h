/* Puts the counts of an input's blocks, which finish in any order, back in order to give line numbers. */
#pragma once

#include "ingest/reader/records.h"

#include <glib.h>

/* Starts as {0}. */
typedef struct ledger {
    uint64_t blocks, lines; /* of the blocks in order so far */
    read_counts counts;
    GHashTable *waiting;
} ledger;

/* The places in `counts` count from the block's start. */
void ledger_add(ledger *self, uint64_t sequence, uint64_t lines, const read_counts *counts);
void ledger_free(ledger *self);
