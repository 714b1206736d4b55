/* The sessions that are open, found by control id, by uplink tunnel and by address.
 *
 * Each interface that signals a connection (S11, S5, N4, RADIUS) gives it a session of its own, so several
 * sessions may share a key. */
#pragma once

#include "ingest/capture/capture.h"
#include "ingest/capture/pool.h"
#include "ingest/capture/registry.h"
#include "ingest/capture/signalling.h"

enum { MOST_SHARERS = 64, GATEWAY_MARKS = 1 << 16, USUAL_BINDINGS = 4 };

typedef enum { BY_CONTROL, BY_TUNNEL, BY_ADDRESS } binding_kind;

/* A key under which a session is found. */
typedef struct binding {
    uint64_t key, detail;
    int64_t since;
    binding_kind kind;
} binding;

typedef struct session {
    GList age;
    binding *bindings; /* the oldest first: `usual`, until there are more */
    uint8_t binding_count, binding_capacity;
    session_facts facts;
    int64_t start, cell_time;
    int64_t ending; /* when its deletion was asked for, or NO_TIME */
    protocol protocol;
    uint32_t sequence; /* of the messages that made it */
    uint8_t bearer;
    /* Another session took its address or an id, so its end was probably missed. It holds no address until
     * it shows life again. */
    bool is_displaced;
    bool has_sent;
    bool is_active; /* since eviction last passed over it */
    binding usual[USUAL_BINDINGS];
} session;

typedef struct sharers {
    size_t count;
    session *sessions[MOST_SHARERS];
} sharers;

typedef struct roster {
    pool storage;
    registry bindings;
    GQueue ages; /* eviction starts at the head, and gives an active session a second chance */
    size_t bytes, most_bytes;
    uint64_t opened;
    uint8_t gateway_marks[GATEWAY_MARKS / 8];
} roster;

uint64_t control_key(const capture *self, protocol spoken, ip_address gateway, uint64_t id);
uint64_t tunnel_key(const capture *self, tunnel uplink);
uint64_t address_key(const capture *self, client_address address);

/* NULL when out of memory. It may evict others, so call it before roster_find. */
session *roster_open(capture *self, protocol spoken);
void roster_find(const capture *self, uint64_t key, sharers *found);
/* `detail` is a tunnel's id or the address. Binding twice is harmless. */
void roster_bind(capture *self, session *owner, binding_kind kind, uint64_t key, uint64_t detail);
void roster_unbind(capture *self, session *owner, uint64_t key);
/* Whether it has the tunnel id at any gateway or, for ANY_TUNNEL, has a tunnel. */
bool session_has_tunnel(const session *self, uint64_t id);
#define ANY_TUNNEL UINT64_MAX
void roster_displace(capture *self, session *loser);
/* Notes that it is alive: it is spared from eviction, and holds its addresses again, beside whoever took
 * them. */
void roster_touch(capture *self, session *alive);
/* Lists it and frees it. */
void roster_close(capture *self, session *closed, int64_t end);

/* claims.c. Each gives the session a key, and settles what that means for those who had it. */
void claim_control(capture *self, session *owner, uint64_t key);
void claim_address(capture *self, session *owner, client_address address);
void claim_tunnel(capture *self, session *owner, tunnel uplink);
/* Whether signalling has named the address as a tunnel's end. Now and then it is wrongly true. */
bool gateway_is_known(const capture *self, ip_address gateway);
