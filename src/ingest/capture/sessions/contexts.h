/* The open sessions, found by control id, by uplink tunnel and by address.
 *
 * A session is a subscriber's connection to a data network. Each interface that signals it (S11, S5, Gn, N4,
 * RADIUS) keeps a context for it, and a handover or a second bearer may add another. Keys lead to contexts,
 * and several contexts may share a key. */
#pragma once

#include "ingest/capture/sessions/facts.h"
#include "ingest/capture/sessions/keys.h"

#define NEVER INT64_MAX
#define ANY_TUNNEL UINT64_MAX

enum { MOST_SHARERS = 64 };

typedef enum { BY_CONTROL, BY_PEER, BY_ANCHOR, BY_TUNNEL, BY_ADDRESS } key_kind;

typedef enum { FETCH_SLOT, FETCH_CONTEXT, FETCH_NEIGHBOURS, PREFETCH_DEPTHS } prefetch_depth;

typedef struct session {
    struct pdn_context *contexts; /* at most MOST_SHARERS */
    int64_t placed;               /* when `place` was last heard of */
    subscriber_ids who;
    whereabouts place;
    bool has_sent;
} session;

typedef struct pdn_context {
    session *session;
    struct pdn_context *sibling; /* the session's next */
    client_address addresses[2];
    int64_t opened, start, sure; /* its earliest, stated and latest beginning */
    int64_t heard;               /* when signalling last showed it alive */
    int64_t ending;              /* from when it joins nothing, or NEVER */
    int64_t displaced;           /* from when another session has its address or its id, or NEVER */
    ip_address gateway;
    const char *apn;
    protocol protocol : 8;
    uint8_t bearer;
    uint16_t bearers;     /* a bit for each GTPv1 context that shares its id */
    bool is_presumed : 1; /* its `ending` was inferred, so signalling may yet show it alive */
    bool is_serving : 1, is_secondary : 1, is_implied : 1, keeps_address : 1, apn_is_instance : 1;
} pdn_context;

typedef struct sharers {
    size_t count;
    pdn_context *items[MOST_SHARERS];
} sharers;

typedef struct context_store context_store;

/* `list` takes each hold on an address as it is forgotten. */
context_store *contexts_new(capture_run *run, size_t most_bytes, session_lister *list, void *list_context);
void contexts_free(context_store *self);
capture_run *contexts_run(const context_store *self);
/* How many sessions there have been. */
uint64_t contexts_sessions(const context_store *self);

/* Evicts until the store is within its bounds. Call it when no context is in use. */
void contexts_trim(context_store *self);
/* In a session of its own. NULL when out of memory. */
pdn_context *context_open(context_store *self);
/* Lists it and frees it. */
void context_close(context_store *self, pdn_context *closed, int64_t end);
/* False when there is none. */
bool contexts_close_oldest(context_store *self, int64_t end);
/* Makes the two one session, unless that would have too many contexts. `from` is then no more. */
bool sessions_merge(context_store *self, session *into, session *from);
/* Spares its session from the next eviction, or makes it the first to go. */
void context_keep(pdn_context *alive);
void context_demote(context_store *self, pdn_context *ended);

/* Starts to fetch what contexts_find will need. Each depth reads what the one before has fetched. */
void contexts_prefetch(const context_store *self, key_kind kind, uint64_t key, prefetch_depth depth);
/* Those that have the key now. */
void contexts_find(context_store *self, key_kind kind, uint64_t key, sharers *found);
/* Binding twice is harmless, and undoes context_release. */
void context_bind(context_store *self, pdn_context *owner, key_kind kind, uint64_t key);
void context_bind_tunnel(context_store *self, pdn_context *owner, keyed_tunnel uplink);
/* In place of its address of the same family. */
void context_bind_address(context_store *self, pdn_context *owner, uint64_t key, client_address address,
                          int64_t since);
/* It loses the key, or for 0 every key of the kind, at a time that may lie ahead. */
void context_release(context_store *self, pdn_context *owner, key_kind kind, uint64_t key, int64_t time);
/* Whether it has the tunnel id at any gateway or, for ANY_TUNNEL, has a tunnel. */
bool context_has_tunnel(const pdn_context *self, uint64_t id);
/* Whether signalling has named its gateway as any tunnel's end. Now and then it is wrongly true. */
bool gateway_is_known(const context_store *self, keyed_tunnel used);

/* Notes which two nodes signal it now. */
void context_set_path(context_store *self, pdn_context *moved, uint64_t path);
/* `visit` may close the context that it is given, and no other. */
void contexts_visit_path(context_store *self, uint64_t path,
                         void (*visit)(context_store *self, pdn_context *each));
