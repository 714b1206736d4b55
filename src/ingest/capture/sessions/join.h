/* Which handset sent a packet. No answer is better than a wrong one. */
#pragma once

#include "ingest/capture/sessions/contexts.h"

typedef struct sender {
    client_address address;
    uint64_t address_key;
    keyed_tunnel tunnel; /* without a key for a packet outside GTP-U */
} sender;

void prefetch_sender(const context_store *store, const sender *from, prefetch_depth depth);
/* At the run's present time. Stores the session, or returns why there is none. */
const loss_reason *join_sender(context_store *store, const sender *from, const session **found);
