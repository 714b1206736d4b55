/* Which handset sent a packet. No answer is better than a wrong one. */
#include "ingest/capture/state.h"

/* Taps stamp packets by different clocks. */
#define CLOCK_SLACK SECONDS(1)

static const loss_reason no_session = {
    "request", {"no open session has the address; it may have begun before the capture", true}, false};
static const loss_reason no_tunnel = {
    "request", {"no open session has the tunnel; it may have begun before the capture", true}, false};
static const loss_reason foreign_address = {
    "request", {"the source address is not that of the tunnel's session", true}, false};
static const loss_reason ambiguous = {
    "request", {"the address is ambiguous, as several handsets hold it in overlapping pools", true}, false};
static const loss_reason nameless = {"request", {"the session's signalling holds no IMEI", true}, false};

static void find_open(const capture *self, uint64_t key, int64_t slack, sharers *found) {
    roster_find(self, key, found);
    size_t kept = 0;
    for (size_t index = 0; index < found->count; index++) {
        session *each = found->sessions[index];
        if (each->start <= self->now + slack && (each->ending == NO_TIME || self->now < each->ending))
            found->sessions[kept++] = each;
    }
    found->count = kept;
}

static bool may_send_from(const session *sender, client_address from) {
    const client_address *held = sender->facts.addresses;
    return (!held[0] && !held[1]) || (from && from == held[!client_is_ipv4(from)]);
}

/* For a tunnel that no signalling named, the holders of the address that may be using it. */
static void choose_among_holders(const capture *self, tunnel used, const sharers *holders, sharers *chosen) {
    bool is_known = gateway_is_known(self, used.gateway);
    size_t tunnelless = 0;
    for (size_t index = 0; index < holders->count; index++) {
        session *each = holders->sessions[index];
        tunnelless += !session_has_tunnel(each, ANY_TUNNEL);
        /* Behind NAT a gateway's packets go to an address that it never announces. */
        if (!is_known && session_has_tunnel(each, used.id))
            chosen->sessions[chosen->count++] = each;
    }
    /* RADIUS knows no tunnels, which leaves the address, unless this gateway gave its holder another tunnel.
     */
    if (!chosen->count && tunnelless && (!is_known || tunnelless == holders->count))
        *chosen = *holders;
}

/* Narrows the sessions that have the tunnel, in `chosen`, to those that may have sent the packet. */
static const loss_reason *choose_by_tunnel(const capture *self, const packet *around, const sharers *holders,
                                           sharers *chosen) {
    size_t on_tunnel = chosen->count;
    chosen->count = 0;
    for (size_t index = 0; index < on_tunnel; index++)
        if (may_send_from(chosen->sessions[index], client_of(around->source)))
            chosen->sessions[chosen->count++] = chosen->sessions[index];
    if (!on_tunnel)
        choose_among_holders(self, around->tunnel, holders, chosen);
    return chosen->count ? NULL : on_tunnel ? &foreign_address : &no_tunnel;
}

static const loss_reason *check_agreement(const sharers *chosen) {
    size_t named = 0;
    for (size_t index = 0; index < chosen->count; index++)
        named += chosen->sessions[index]->facts.handset.size != 0;
    if (!named)
        return chosen->count ? &nameless : &no_session;
    for (size_t index = 1; index < chosen->count; index++)
        if (!same_handset(&chosen->sessions[0]->facts.handset, &chosen->sessions[index]->facts.handset))
            return &ambiguous;
    return NULL;
}

/* Of a handset's sessions, the one that heard of its cell last. */
static const session *best_placed(const session *best, const sharers *others) {
    for (size_t index = 0; index < others->count; index++) {
        const session *each = others->sessions[index];
        if (each->cell_time > best->cell_time && same_handset(&each->facts.handset, &best->facts.handset))
            best = each;
    }
    return best;
}

const loss_reason *join_packet(capture *self, const packet *around, const session **found) {
    sharers holders, in_tunnel;
    const sharers *chosen = around->is_tunnelled ? &in_tunnel : &holders;
    uint64_t address = address_key(self, client_of(around->source));
    registry_prefetch(&self->sessions.bindings, address);
    if (around->is_tunnelled)
        find_open(self, tunnel_key(self, around->tunnel), CLOCK_SLACK, &in_tunnel);
    find_open(self, address, 0, &holders);
    const loss_reason *reason =
        around->is_tunnelled ? choose_by_tunnel(self, around, &holders, &in_tunnel) : NULL;
    if (reason)
        return reason;
    for (size_t index = 0; index < chosen->count; index++) {
        chosen->sessions[index]->has_sent = true;
        roster_touch(self, chosen->sessions[index]);
    }
    reason = check_agreement(chosen);
    if (!reason)
        *found = best_placed(best_placed(chosen->sessions[0], chosen), &holders);
    return reason;
}
