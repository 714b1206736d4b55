/* The records that one file added to one device, agent by agent, as stored: an agent's id in eight bytes,
 * low byte first, then its records in seven bits a byte. Ids ascend. */
#pragma once

#include "base/memory.h"

typedef struct agent_count {
    int64_t agent;
    uint64_t records;
} agent_count;

void counts_append(buffer *out, agent_count added);
/* False at the end, which leaves `rest` empty, and for damaged bytes, which do not. */
bool counts_next(slice *rest, agent_count *out);
/* Appends the sum of two lists. */
void counts_sum(slice left, slice right, buffer *out);
/* The records of `part` that `whole` lacks. */
uint64_t counts_excess(slice part, slice whole);
