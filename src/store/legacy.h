/* The evidence of loads from version 1. Each call is inside a transaction.
 *
 * That version kept handsets and times only in total, and of each load only its records. They stay in its
 * tables, whole, and later loads never mix with them. Taking such a load out takes out its records exactly,
 * but its handsets and times only where no other of them has the agent or the key. */
#pragma once

#include "recognize/evidence.h"
#include "store/repository.h"

/* Masks the identities that version 1 let through. */
bool legacy_mask(repository *self, tacit_error **error);

/* Takes one agent off a load's stored counts. False at their end, which leaves `rest` empty, or at damage. */
bool legacy_next_count(slice *rest, int64_t *agent, uint64_t *records);

bool legacy_read(repository *self, evidence *into, bool *has_any, tacit_error **error);
/* Only the load's records for each key. */
bool legacy_read_load(repository *self, int64_t load, evidence *into, tacit_error **error);

typedef void agent_visitor(void *context, slice agent, uint64_t records, const sketch *handsets);
bool legacy_read_key(repository *self, slice key, agent_visitor *visit, void *context, tacit_error **error);

/* Adds the totals of `other`. Then each of its loads is either copied or subtracted. */
bool legacy_merge(repository *self, repository *other, tacit_error **error);
bool legacy_copy(repository *self, int64_t load, repository *from, int64_t from_load, tacit_error **error);
/* Takes the records of a load in `holder`, which may be `self`, out of the totals. */
bool legacy_subtract(repository *self, repository *holder, int64_t load, tacit_error **error);
/* Afterwards, frees what no load needs any more. */
bool legacy_tidy(repository *self, tacit_error **error);
