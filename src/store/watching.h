/* What a job that watches a stream reads from a repository, and its checkpoint there. */
#pragma once

#include "store/conclusions.h"
#include "store/sightings.h"

/* Appends the state and stores the position, for the caller to free; it is NULL when the job has none. */
bool checkpoint_read(repository *self, const char *job, buffer *state, char **position, tacit_error **error);
/* Inside a transaction. `previous` is the position that this process last read or wrote: an exclusive job
 * fails if another process has moved it, since both would count the same rows. */
bool checkpoint_write(repository *self, const char *job, const char *previous, const char *position,
                      slice state, bool is_exclusive, tacit_error **error);

/* Visits every device with what the traffic says of it, manual answers aside. Only the key, records, status,
 * model and family are set. */
bool learned_names_read(repository *self, record_visitor *visit, void *context, tacit_error **error);
