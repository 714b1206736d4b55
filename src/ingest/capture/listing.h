/* What else a capture can list: for `extract`, and for loading a session table. */
#pragma once

#include "base/memory.h"
#include "base/timestamp.h"
#include "ingest/capture/capture.h"
#include "ingest/capture/signalling.h"

/* A session's hold on one address. */
typedef struct session_row {
    client_address address; /* 0 when the signalling named none */
    int64_t start, end;     /* NO_TIME when it had not ended */
    protocol protocol;
    const session_facts *facts;
} session_row;

typedef struct capture_listing {
    bool sessions; /* in place of requests, each as it ends */
    bool all;      /* also requests without a handset, and handsets without a session */
    /* Takes the sessions, which then are not listed as rows. May be NULL. */
    void (*on_session)(void *context, const session_row *row);
    void *context;
} capture_listing;

/* Call it before the first capture_open. */
void capture_list(capture *self, capture_listing listing);
uint64_t capture_packets(const capture *self);
/* After the last source: the sessions that never ended, which it then forgets. */
typed_source *capture_open_rest(capture *self);
