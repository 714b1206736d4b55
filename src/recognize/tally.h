/* One thread's fast way from records to evidence: count first, tokenise later. */
#pragma once

#include "recognize/evidence.h"

typedef struct tally tally;

/* `memory` sizes its caches and says when it is full. */
tally *tally_new(size_t memory);
/* Scrubs and counts the records. */
bool tally_add(tally *self, const record *records, size_t count, tacit_error **error);
bool tally_is_full(const tally *self);
/* Moves what it has counted into `total`. */
bool tally_flush(tally *self, evidence *total, tacit_error **error);
void tally_free(tally *self);
