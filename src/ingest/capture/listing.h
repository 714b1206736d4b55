/* What else a capture can list: for `extract`, and for loading a session table. */
#pragma once

#include "base/timestamp.h"
#include "ingest/capture/capture.h"
#include "ingest/capture/sessions/facts.h"

typedef struct capture_listing {
    bool sessions; /* in place of requests, each as it ends */
    bool all;      /* also requests without a handset, and handsets without a session */
    /* Takes the sessions, which then are not listed as rows. May be NULL. */
    session_lister *on_session;
    void *context;
} capture_listing;

/* Call it before the first capture_open. From then on, what a late message in the next file may yet change is
 * left for that file's source, or for capture_open_rest. */
void capture_list(capture *self, capture_listing listing);
uint64_t capture_packets(const capture *self);
/* After the last source: the rows that were held back, and the sessions that never ended. */
typed_source *capture_open_rest(capture *self);
