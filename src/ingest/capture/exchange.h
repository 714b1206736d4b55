/* What signalling does to the open sessions. */
#pragma once

#include "ingest/capture/capture.h"
#include "ingest/capture/signalling.h"

/* A request and the answer that accepts it. Accounting is its own answer. */
typedef struct exchange {
    const message *request, *response;
    ip_address asker, answerer;
} exchange;

void settle_exchange(capture *self, const exchange *answered);
/* A session stops joining when its deletion is asked for, as the response may be missed. */
void begin_deletion(capture *self, const message *request, ip_address receiver);
/* For `extract --all`: a handset that a message names, and that gets no session. */
void list_stray_handset(capture *self, const message *heard, int64_t time);
