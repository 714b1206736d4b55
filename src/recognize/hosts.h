/* Hosts are browsing history, so evidence keeps less of them than of agents.
 *
 * While a job counts, its *calls* say which handsets called which host. They never leave the job. Evidence
 * gets only numbers: each call is counted under the longest of its host's name and parent domains that
 * LEAST_CALLERS handsets called, or else under RARE_HOST, and once more under ANY_HOST. Numbers cannot be
 * united as codes can, so merged evidence has the largest that any part counted. */
#pragma once

#include "recognize/evidence.h"

enum { LEAST_CALLERS = 10 };

/* Adds what may be kept of the calls to `total`. */
bool hosts_fold(evidence *calls, evidence *total, tacit_error **error);

/* What a stream remembers of its earlier calls, so that handsets need not call within one stage to count
 * together. Past `memory` it starts afresh. */
typedef struct host_memory host_memory;

host_memory *host_memory_new(size_t memory);
/* As hosts_fold, for a stage. */
bool host_memory_fold(host_memory *self, evidence *calls, evidence *total, tacit_error **error);
void host_memory_free(host_memory *self);
