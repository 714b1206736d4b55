/* Addresses and ids are reused, and the message that freed one may have been missed. When a session claims
 * one that is held, the holder is the same connection on another interface, a neighbour in another pool, or
 * gone. */
#include "ingest/capture/state.h"

#include <xxhash.h>

/* How long the interfaces of one connection take to set it up. */
#define SETUP_TIME SECONDS(2)

static bool apns_differ(const session *left, const session *right) {
    return left->facts.apn[0] && right->facts.apn[0] && strcmp(left->facts.apn, right->facts.apn) != 0;
}

/* Each protocol knows a gateway by another address, so only those of one protocol can be compared. */
static bool pools_differ(const session *left, const session *right) {
    ip_address one = left->facts.gateway, other = right->facts.gateway;
    return apns_differ(left, right) || (left->protocol == right->protocol && !address_equal(one, other) &&
                                        address_is_ipv4(one) == address_is_ipv4(other));
}

static bool is_same_connection(const session *owner, const session *holder) {
    const session_facts *new = &owner->facts, *old = &holder->facts;
    if (holder->ending != NO_TIME)
        return false;
    if (new->handset.size && old->handset.size)
        return same_handset(&new->handset, &old->handset);
    if (imaxabs(owner->start - holder->start) > SETUP_TIME || holder->has_sent || holder->is_displaced ||
        apns_differ(owner, holder))
        return false;
    if (new->subscriber && old->subscriber)
        return new->subscriber == old->subscriber;
    return owner->protocol != holder->protocol;
}

/* PFCP seldom names the handset, but GTP-C or RADIUS names it for the same connection. */
static bool share_handset(session *owner, session *holder) {
    if (!is_same_connection(owner, holder))
        return false;
    if (!owner->facts.handset.size)
        owner->facts.handset = holder->facts.handset;
    if (!holder->facts.handset.size)
        holder->facts.handset = owner->facts.handset;
    return true;
}

void claim_control(capture *self, session *owner, uint64_t key) {
    sharers found;
    roster_find(self, key, &found);
    for (size_t index = 0; index < found.count; index++) {
        session *holder = found.sessions[index];
        /* A handset's connections to several APNs share one id, and differ in their default bearer. */
        bool is_sibling =
            owner->bearer != holder->bearer && !other_handset(&owner->facts.handset, &holder->facts.handset);
        if (holder != owner && !is_sibling) {
            /* A newcomer whose request was missed may have taken the holder's tunnel unseen. */
            if (!owner->facts.handset.size && holder->ending == NO_TIME)
                holder->ending = self->now;
            roster_unbind(self, holder, key);
            roster_displace(self, holder);
        }
    }
    roster_bind(self, owner, BY_CONTROL, key, 0);
}

void claim_address(capture *self, session *owner, client_address address) {
    client_address *held = &owner->facts.addresses[!client_is_ipv4(address)];
    if (!address || *held == address)
        return;
    if (*held)
        roster_unbind(self, owner, address_key(self, *held));
    *held = address;
    uint64_t key = address_key(self, address);
    sharers found;
    roster_find(self, key, &found);
    for (size_t index = 0; index < found.count; index++) {
        session *holder = found.sessions[index];
        if (!share_handset(owner, holder) && (holder->ending != NO_TIME || !pools_differ(owner, holder)))
            roster_displace(self, holder);
    }
    roster_bind(self, owner, BY_ADDRESS, key, address);
}

static size_t gateway_mark(ip_address gateway) {
    return XXH3_64bits(&gateway, sizeof gateway) % GATEWAY_MARKS;
}

bool gateway_is_known(const capture *self, ip_address gateway) {
    size_t mark = gateway_mark(gateway);
    return self->sessions.gateway_marks[mark / 8] >> mark % 8 & 1;
}

void claim_tunnel(capture *self, session *owner, tunnel uplink) {
    size_t mark = gateway_mark(uplink.gateway);
    self->sessions.gateway_marks[mark / 8] |= (uint8_t)(1 << mark % 8);
    uint64_t key = tunnel_key(self, uplink);
    sharers found;
    roster_find(self, key, &found);
    for (size_t index = 0; index < found.count; index++) {
        session *holder = found.sessions[index];
        if (holder == owner || (!holder->is_displaced && share_handset(owner, holder)))
            continue;
        roster_unbind(self, holder, key);
        if (!session_has_tunnel(holder, ANY_TUNNEL))
            roster_displace(self, holder);
    }
    roster_bind(self, owner, BY_TUNNEL, key, uplink.id);
}
