/* A request waits on the timeline, and is then joined to its handset and counted, once however often it was
 * seen. A ClientHello and a DNS question are requests too, when hosts are wanted. */
#pragma once

#include "ingest/capture/sessions/join.h"
#include "ingest/capture/timeline.h"
#include "ingest/capture/traffic/head.h"
#include "ingest/capture/traffic/names.h"

/* Starts with its first two members. */
typedef struct request_log {
    timeline *events;
    bool wants_hosts;
    uint64_t count, joined;
} request_log;

typedef struct request {
    sender from;
    uint64_t key;            /* the same for its copies */
    const loss_reason *flaw; /* why it gives no row, whoever sent it */
    const loss_reason *unjoined;
    uint32_t content;
    uint32_t host_size, agent_size;
    imei handset;
    whereabouts place;
    bool names_handset;
    char text[]; /* the host, then the agent */
} request;

/* `position` is the TCP sequence number of the first byte. */
void requests_add_head(request_log *self, const envelope *around, uint32_t position,
                       const request_head *head);
void requests_add_hello(request_log *self, const envelope *around, uint32_t position, name_status status,
                        const host_name *name);
void requests_add_question(request_log *self, const envelope *around, uint32_t position, slice message);
/* Takes what a UDP datagram holds. */
void requests_add_datagram(request_log *self, const envelope *around, slice payload);
/* Counts a request that never became whole. */
void requests_lose(request_log *self, const loss_reason *reason);

void request_prefetch(const request *self, const context_store *sessions, prefetch_depth depth);
/* At the run's present time. False when it finds no session. */
bool request_join(request *self, context_store *sessions);
/* Counts a request that was joined or failed to be. False for a copy of an earlier one. */
bool requests_count(request_log *self, const request *joined);

static inline bool request_gives_row(const request *self) {
    return !self->flaw && !self->unjoined;
}
