/* Filling a session table with holds: one handset's use of one address for a time. */
#pragma once

#include "ingest/capture/address.h"
#include "ingest/log/sessions.h"

#define STILL_OPEN INT64_MAX

typedef struct hold {
    client_address address;
    int64_t start, end; /* it holds at `start`, and no longer at `end` */
    /* The next start in the same pool ends a hold that is STILL_OPEN. 0 when nothing may end it. */
    uint64_t pool;
    imei handset; /* of size 0 when it is unknown, which still keeps others from being joined */
} hold;

session_table *holds_new(void);
void holds_add(session_table *self, const hold *added);
/* Makes it ready for session_table_find. It fails when no hold has an IMEI. */
bool holds_finish(session_table *self, tacit_error **error);
