/* The evidence of the loads. Each call is inside a transaction.
 *
 * A part is some evidence, encoded and compressed. A load has one part or, if it came from a stream, several.
 * All evidence is the merge of the parts, so a load is taken out exactly by leaving its parts out. To spare a
 * night the merging of a year, one further part, the sum, holds all those that are marked as summed. It goes
 * when one of them does. */
#pragma once

#include "recognize/evidence.h"
#include "store/repository.h"

/* Evidence that is ready to become a part. It needs no repository, so no lock. */
typedef struct packed_evidence {
    GPtrArray *chunks; /* of GBytes; NULL when there is none */
    size_t bytes;
} packed_evidence;

/* Free it whether or not this succeeds. */
bool packed_evidence_make(packed_evidence *self, evidence *seen, tacit_error **error);
bool packed_evidence_read(const packed_evidence *self, evidence *into, tacit_error **error);
void packed_evidence_free(packed_evidence *self);

/* Each gives the load a further part. */
bool parts_add(repository *self, int64_t load, evidence *seen, tacit_error **error);
bool parts_add_packed(repository *self, int64_t load, const packed_evidence *packed, tacit_error **error);
bool parts_copy(repository *self, int64_t load, repository *from, int64_t from_load, tacit_error **error);
/* Joins the load's parts once they are many, at a cost that follows what was added since the last time. */
bool parts_join(repository *self, int64_t load, tacit_error **error);
bool parts_remove(repository *self, int64_t load, tacit_error **error);
/* For when version 1's evidence changes, which the sum also holds. */
bool parts_forget_sum(repository *self, tacit_error **error);

bool parts_read_load(repository *self, int64_t load, evidence *into, tacit_error **error);
/* Reads all the repository's evidence into `into`, which is empty. A writer renews the sum on the way. */
bool parts_read_all(repository *self, evidence *into, tacit_error **error);

/* Empty evidence for the store's own work, within a share of the option `memory`. */
evidence *parts_new_evidence(const repository *self);
