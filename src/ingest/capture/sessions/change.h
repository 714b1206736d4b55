/* What an exchange of signalling does to a session, whatever its protocol. It takes effect at the earliest
 * time at which it may have happened. */
#pragma once

#include "ingest/capture/sessions/facts.h"
#include "ingest/capture/sessions/keys.h"

typedef enum {
    CHANGE_OPEN,
    CHANGE_UPDATE,
    CHANGE_REFUSED_OPEN,
    CHANGE_UNANSWERED_OPEN,
    CHANGE_ASK_END, /* a session stops joining here, as the response may be missed */
    CHANGE_REFUSE_END,
    CHANGE_END,
    CHANGE_UNASKED_END, /* only the response was seen */
    CHANGE_RESTART,     /* of a node on `path` */
} change_kind;

typedef enum { TO_GATEWAY, FROM_GATEWAY, EITHER_WAY } request_direction;

/* How much a deletion says that it ends. */
typedef enum { REACH_UNSAID, REACH_SERVING_GATEWAY, REACH_SESSION, REACH_ACCESS } deletion_reach;

/* Keys are digests of a node's address and an id that it gave out; 0 is none. */
typedef struct session_change {
    int64_t start; /* the time that it states; for an end, that of the request */
    int64_t sure;  /* by when it has happened, and until when a rival may still hold what it claims */
    uint64_t answerer_key, asker_key;
    uint64_t gateway_keys[3]; /* under which the gateway takes later requests */
    uint64_t peer_key;        /* the same for the node that it serves */
    uint64_t anchor_key;      /* the same for the PGW behind a serving gateway */
    uint64_t path;            /* the two nodes */
    uint64_t address_keys[2];
    session_facts facts;
    change_kind kind : 8;
    protocol protocol : 8;
    request_direction direction : 8;
    deletion_reach reach : 8;
    uint8_t bearer, added_bearer;
    bool is_serving : 1;
    bool keeps_address : 1; /* the request named it, as in a handover */
    bool is_implied : 1;    /* a start that only a later message tells of */
    bool may_be_stale : 1;  /* a start under the id of a session that has ended */
    uint8_t asked_tunnels, tunnel_count;
    keyed_tunnel tunnels[]; /* the request's, then the response's */
} session_change;

/* Call it once its addresses are settled. */
static inline void key_addresses(const capture_run *run, session_change *change) {
    for (size_t family = 0; family < 2; family++)
        change->address_keys[family] = address_key(run, change->facts.addresses[family]);
}
