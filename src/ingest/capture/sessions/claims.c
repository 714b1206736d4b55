/* Addresses and ids are reused, and the message that freed one may have been missed. When a context claims
 * one that is held, the holder is the same session on another interface, a neighbour in another pool, or
 * gone. */
#include "ingest/capture/sessions/claims.h"

#include "base/timestamp.h"

#include <inttypes.h>

/* A gateway may stop a session's accounting and start it again, as when the radio type changes. */
#define RESUME_TIME SECONDS(1)

static int64_t now(const context_store *store) {
    return contexts_run(store)->now.time;
}

void session_learn(session *self, const subscriber_ids *who, const whereabouts *place, int64_t time) {
    if (!self->who.handset.size)
        self->who.handset = who->handset;
    if (!self->who.imsi)
        self->who.imsi = who->imsi;
    if (!self->who.msisdn)
        self->who.msisdn = who->msisdn;
    bool is_news = time >= self->placed;
    bool has_left_cell =
        is_news && place->has_radio && self->place.has_radio && place->radio != self->place.radio;
    if (has_left_cell || (is_news ? place->cell[0] : !self->place.cell[0] && !self->place.has_radio))
        memcpy(self->place.cell, place->cell, sizeof place->cell);
    if (place->has_radio && (is_news || !self->place.has_radio)) {
        self->place.radio = place->radio;
        self->place.has_radio = true;
    }
    if (is_news && (place->cell[0] || place->has_radio))
        self->placed = time;
}

/* Ends */

void presume_ended(context_store *store, pdn_context *ended, int64_t time) {
    if (ended->ending <= time)
        return;
    ended->is_presumed |= ended->ending == NEVER;
    ended->ending = time;
    context_demote(store, ended);
}

static void displace(context_store *store, pdn_context *loser, int64_t time) {
    context_release(store, loser, BY_ADDRESS, 0, time);
    loser->displaced = MIN(loser->displaced, time);
    presume_ended(store, loser, time);
}

void revive(context_store *store, pdn_context *alive) {
    context_keep(alive);
    if (!alive->is_presumed || alive->ending >= now(store))
        return;
    alive->ending = NEVER;
    alive->is_presumed = false;
    if (alive->displaced == NEVER)
        return;
    alive->displaced = NEVER;
    for (size_t family = 0; family < 2; family++) {
        client_address address = alive->addresses[family];
        if (address)
            context_bind_address(store, alive, address_key(contexts_run(store), address), address,
                                 now(store));
    }
}

static bool is_gtp(const pdn_context *each) {
    return each->protocol == GTPV1 || each->protocol == GTPV2;
}

static bool same_interface(const pdn_context *one, const pdn_context *other) {
    return is_gtp(one) ? is_gtp(other) && one->is_serving == other->is_serving
                       : one->protocol == other->protocol;
}

static bool takes_over(const pdn_context *later, const pdn_context *ended, deletion_reach reach) {
    if (later == ended || later->ending != NEVER)
        return false;
    bool is_same_interface = same_interface(later, ended);
    /* A gateway in the middle is also left for none, which the one behind it hears of first. */
    bool may_be_in_middle = ended->is_serving ? reach == REACH_UNSAID && later->protocol != RADIUS
                                              : ended->protocol == PFCP && is_same_interface;
    if (may_be_in_middle && later->heard > MAX(ended->heard, later->opened))
        return true;
    if (later->opened < ended->opened || is_same_interface)
        return later->opened >= ended->opened;
    /* A handover replaces only GTP. Anything else that starts much later is the subscriber's next session. */
    if (is_gtp(later) && later->keeps_address)
        return is_gtp(ended);
    return later->protocol != RADIUS && later->opened > ended->sure + SETUP_TIME;
}

void spread_end(context_store *store, const pdn_context *ended, deletion_reach reach) {
    if (reach == REACH_ACCESS || (reach == REACH_SERVING_GATEWAY && ended->is_serving) ||
        (ended->is_secondary && reach != REACH_SESSION))
        return;
    bool ends_bearers = ended->protocol == RADIUS && reach == REACH_SESSION;
    for (pdn_context *each = ended->session->contexts; each; each = each->sibling)
        if (takes_over(each, ended, reach) && !(ends_bearers && each->is_secondary))
            return;
    for (pdn_context *each = ended->session->contexts; each; each = each->sibling)
        presume_ended(store, each, ended->ending);
}

/* One session or two */

static bool apns_differ(const pdn_context *one, const pdn_context *other) {
    return one->apn && other->apn && one->apn != other->apn && one->apn_is_instance == other->apn_is_instance;
}

static bool pools_differ(const pdn_context *one, const session *other) {
    bool names_differ = false;
    for (pdn_context *each = other->contexts; each; each = each->sibling) {
        /* Each protocol knows a gateway by another address, and may know the pool by another name. */
        if (each->protocol == one->protocol && each->is_serving == one->is_serving)
            return apns_differ(one, each) ||
                   (!address_equal(one->gateway, each->gateway) &&
                    address_is_ipv4(one->gateway) == address_is_ipv4(each->gateway));
        names_differ |= apns_differ(one, each);
    }
    return names_differ;
}

/* Without a subscriber in common, only the moment ties two contexts together. */
static bool are_set_up_together(const pdn_context *owner, const pdn_context *holder) {
    if (imaxabs(owner->start - holder->start) > SETUP_TIME || holder->session->has_sent ||
        holder->ending != NEVER || apns_differ(owner, holder))
        return false;
    for (pdn_context *each = holder->session->contexts; each; each = each->sibling)
        if (same_interface(each, owner))
            return false;
    return true;
}

static bool is_same_session(const context_store *store, const pdn_context *owner, const pdn_context *holder) {
    const subscriber_ids *new = &owner->session->who, *old = &holder->session->who;
    if (!is_same_subscriber(new, old))
        return !is_someone_else(new, old) && are_set_up_together(owner, holder);
    return holder->displaced == NEVER &&
           (holder->ending == NEVER || (holder->is_presumed && now(store) - holder->ending <= RESUME_TIME));
}

/* True when the two are one session afterwards. */
static bool unite(context_store *store, pdn_context *owner, pdn_context *holder) {
    session *kept = holder->session;
    if (owner->session == kept)
        return true;
    session newer = *owner->session;
    if (!is_same_session(store, owner, holder) || !sessions_merge(store, kept, owner->session))
        return false;
    session_learn(kept, &newer.who, &newer.place, newer.placed);
    kept->has_sent |= newer.has_sent;
    int64_t presumed_end = holder->ending;
    for (pdn_context *each = kept->contexts; each; each = each->sibling)
        if (each->is_presumed && each->ending == presumed_end) {
            each->ending = NEVER;
            each->is_presumed = false;
        }
    return true;
}

/* Claims */

static void claim_address(context_store *store, pdn_context *owner, size_t family,
                          const session_change *change) {
    uint64_t key = change->address_keys[family];
    int64_t lost = NEVER;
    sharers found;
    contexts_find(store, BY_ADDRESS, key, &found);
    for (size_t index = 0; index < found.count; index++)
        unite(store, owner, found.items[index]);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *holder = found.items[index];
        if (holder->session == owner->session)
            continue;
        if (holder->ending <= now(store))
            displace(store, holder, now(store));
        else if (pools_differ(owner, holder->session))
            continue;
        else if (holder->opened > change->sure) /* The change came too late to happen in its turn. */
            lost = MIN(lost, holder->opened);
        else if (holder->sure <= change->sure && holder->opened <= now(store))
            for (pdn_context *each = holder->session->contexts; each; each = each->sibling)
                displace(store, each, change->sure);
    }
    context_bind_address(store, owner, key, change->facts.addresses[family], change->start);
    if (lost != NEVER)
        displace(store, owner, lost);
}

void claim_addresses(context_store *store, pdn_context *owner, const session_change *change) {
    for (size_t family = 0; family < 2; family++) {
        client_address address = change->facts.addresses[family];
        if (address && address != owner->addresses[family])
            claim_address(store, owner, family, change);
    }
}

static bool addresses_differ(const pdn_context *one, const pdn_context *other) {
    for (size_t family = 0; family < 2; family++)
        if (one->addresses[family] && other->addresses[family] &&
            one->addresses[family] != other->addresses[family])
            return true;
    return false;
}

static void take_tunnel_from(context_store *store, pdn_context *holder, uint64_t key, int64_t time) {
    context_release(store, holder, BY_TUNNEL, key, time);
    if (!context_has_tunnel(holder, ANY_TUNNEL)) {
        presume_ended(store, holder, time);
        spread_end(store, holder, REACH_UNSAID);
    }
}

void claim_tunnel(context_store *store, pdn_context *owner, keyed_tunnel uplink,
                  const session_change *change) {
    uint64_t key = uplink.key;
    sharers found;
    contexts_find(store, BY_TUNNEL, key, &found);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *holder = found.items[index];
        bool is_own = holder->session == owner->session ||
                      (!addresses_differ(owner, holder) && unite(store, owner, holder));
        if (!is_own && holder->sure <= change->sure)
            take_tunnel_from(store, holder, key, change->sure);
    }
    context_bind_tunnel(store, owner, uplink);
}

/* A handset's connections to several APNs share their ids, and differ in their default bearer. */
static bool may_share_ids(const pdn_context *one, const pdn_context *other) {
    return one == other ||
           (one->bearer != other->bearer && !is_someone_else(&one->session->who, &other->session->who));
}

void claim_control(context_store *store, pdn_context *owner, uint64_t key, const session_change *change) {
    sharers found;
    contexts_find(store, BY_CONTROL, key, &found);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *holder = found.items[index];
        /* A gateway may number its GTPv1 and GTPv2 contexts apart. */
        if (may_share_ids(owner, holder) || holder->sure > change->sure ||
            (holder->protocol != owner->protocol && holder->session != owner->session))
            continue;
        context_release(store, holder, BY_CONTROL, key, change->sure);
        if (holder->session == owner->session)
            continue;
        displace(store, holder, change->sure);
        spread_end(store, holder, REACH_UNSAID);
    }
    context_bind(store, owner, BY_CONTROL, key);
}

void claim_peer(context_store *store, pdn_context *owner, uint64_t key) {
    if (!key)
        return;
    sharers found;
    context_release(store, owner, BY_PEER, 0, now(store));
    contexts_find(store, BY_PEER, key, &found);
    for (size_t index = 0; index < found.count; index++)
        if (!may_share_ids(owner, found.items[index]))
            context_release(store, found.items[index], BY_PEER, key, now(store));
    context_bind(store, owner, BY_PEER, key);
}

void cast_doubt(context_store *store, const session_change *change, int64_t before) {
    const session_facts *facts = &change->facts;
    const pdn_context claimant = {.protocol = change->protocol,
                                  .gateway = facts->gateway,
                                  .apn = facts->apn,
                                  .apn_is_instance = facts->apn_is_instance};
    sharers found;
    for (size_t key = 0; key < 2U + change->tunnel_count; key++) {
        if (key < 2)
            contexts_find(store, BY_ADDRESS, change->address_keys[key], &found);
        else
            contexts_find(store, BY_TUNNEL, change->tunnels[key - 2].key, &found);
        for (size_t index = 0; index < found.count; index++) {
            pdn_context *holder = found.items[index];
            const subscriber_ids *held_by = &holder->session->who;
            bool may_be_own =
                is_same_subscriber(held_by, &facts->who) ||
                (!is_someone_else(held_by, &facts->who) && holder->opened > now(store) - SETUP_TIME &&
                 holder->protocol != change->protocol);
            if (holder->opened < before && !may_be_own &&
                (key >= 2 || !pools_differ(&claimant, holder->session)))
                presume_ended(store, holder, now(store));
        }
    }
}

bool addresses_are_taken(context_store *store, const session_change *change) {
    for (size_t family = 0; family < 2; family++) {
        sharers found;
        contexts_find(store, BY_ADDRESS, change->address_keys[family], &found);
        for (size_t index = 0; index < found.count; index++)
            if (found.items[index]->ending == NEVER &&
                is_someone_else(&found.items[index]->session->who, &change->facts.who))
                return true;
    }
    return false;
}
