/* What follows for other sessions when a context takes an address, a tunnel or an id, or ends. */
#pragma once

#include "ingest/capture/sessions/change.h"
#include "ingest/capture/sessions/contexts.h"

/* How long the interfaces of one session take to set it up. */
#define SETUP_TIME SECONDS(2)

/* Takes in what is newly said of its subscriber, and of where the handset is. */
void session_learn(session *self, const subscriber_ids *who, const whereabouts *place, int64_t time);

/* Each gives the context a key. Whoever else had it keeps it until the change is sure. */
void claim_addresses(context_store *store, pdn_context *owner, const session_change *change);
void claim_tunnel(context_store *store, pdn_context *owner, keyed_tunnel uplink,
                  const session_change *change);
void claim_control(context_store *store, pdn_context *owner, uint64_t key, const session_change *change);
void claim_peer(context_store *store, pdn_context *owner, uint64_t key);
/* For a session that did not open in the capture, and yet may have: others that began before `before` lose
 * its addresses and tunnels. */
void cast_doubt(context_store *store, const session_change *change, int64_t before);
/* Whether another subscriber's open session has one of the addresses. */
bool addresses_are_taken(context_store *store, const session_change *change);

/* It joins nothing from that time, unless signalling shows it alive. */
void presume_ended(context_store *store, pdn_context *ended, int64_t time);
/* Presumes that the rest of its session ends with it, unless the session has moved on to another context. */
void spread_end(context_store *store, const pdn_context *ended, deletion_reach reach);
/* Signalling shows it alive. If its end was presumed, it holds its addresses again, beside whoever took them.
 */
void revive(context_store *store, pdn_context *alive);
