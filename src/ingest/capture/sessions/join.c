#include "ingest/capture/sessions/join.h"

/* Taps stamp packets by different clocks. */
#define CLOCK_SLACK SECONDS(1)

static const loss_reason no_session = {
    "request", {"no open session has the address; it may have begun before the capture", true}, SKIPPED};
static const loss_reason no_tunnel = {
    "request", {"no open session has the tunnel; it may have begun before the capture", true}, SKIPPED};
static const loss_reason foreign_address = {
    "request", {"the source address is not that of the tunnel's session", true}, SKIPPED};
static const loss_reason ambiguous = {
    "request",
    {"the address is ambiguous, as several handsets hold it in overlapping pools or as it changes hands",
     true},
    SKIPPED};
static const loss_reason nameless = {"request", {"the session's signalling holds no IMEI", true}, SKIPPED};

static void find_open(context_store *store, key_kind kind, uint64_t key, sharers *found) {
    int64_t now = contexts_run(store)->now.time;
    contexts_find(store, kind, key, found);
    size_t kept = 0;
    for (size_t index = 0; index < found->count; index++) {
        pdn_context *each = found->items[index];
        if (each->opened <= now + (kind == BY_TUNNEL ? CLOCK_SLACK : 0) && now < each->ending)
            found->items[kept++] = each;
    }
    found->count = kept;
}

static bool may_send_from(const pdn_context *used, client_address from) {
    bool has_address = false;
    for (pdn_context *each = used->session->contexts; each; each = each->sibling) {
        if (from && from == each->addresses[!client_is_ipv4(from)])
            return true;
        has_address |= each->addresses[0] || each->addresses[1];
    }
    return !has_address;
}

/* For a tunnel that no signalling named, the holders of the address that may be using it. */
static void choose_among_holders(context_store *store, const sender *from, sharers *chosen) {
    keyed_tunnel used = from->tunnel;
    sharers holders;
    find_open(store, BY_ADDRESS, from->address_key, &holders);
    bool is_known = gateway_is_known(store, used);
    size_t tunnelless = 0;
    for (size_t index = 0; index < holders.count; index++) {
        pdn_context *each = holders.items[index];
        tunnelless += !context_has_tunnel(each, ANY_TUNNEL);
        /* Behind NAT a gateway's packets go to an address that it never announces. */
        if (!is_known && context_has_tunnel(each, used.id))
            chosen->items[chosen->count++] = each;
    }
    /* RADIUS knows no tunnels, which leaves the address, unless this gateway gave its holder another tunnel.
     */
    if (!chosen->count && tunnelless && (!is_known || tunnelless == holders.count))
        *chosen = holders;
}

/* Narrows the contexts that have the tunnel, in `chosen`, to those that may have sent the packet. */
static const loss_reason *choose_by_tunnel(context_store *store, const sender *from, sharers *chosen) {
    size_t on_tunnel = chosen->count;
    chosen->count = 0;
    for (size_t index = 0; index < on_tunnel; index++)
        if (may_send_from(chosen->items[index], from->address))
            chosen->items[chosen->count++] = chosen->items[index];
    if (!on_tunnel)
        choose_among_holders(store, from, chosen);
    return chosen->count ? NULL : on_tunnel ? &foreign_address : &no_tunnel;
}

static const loss_reason *check_agreement(const sharers *chosen) {
    size_t named = 0;
    for (size_t index = 0; index < chosen->count; index++)
        named += chosen->items[index]->session->who.handset.size != 0;
    if (!named)
        return chosen->count ? &nameless : &no_session;
    for (size_t index = 1; index < chosen->count; index++)
        if (!same_handset(&chosen->items[0]->session->who.handset,
                          &chosen->items[index]->session->who.handset))
            return &ambiguous;
    return NULL;
}

void prefetch_sender(const context_store *store, const sender *from, prefetch_depth depth) {
    if (depth != FETCH_NEIGHBOURS)
        contexts_prefetch(store, from->tunnel.key ? BY_TUNNEL : BY_ADDRESS,
                          from->tunnel.key ? from->tunnel.key : from->address_key, depth);
}

const loss_reason *join_sender(context_store *store, const sender *from, const session **found) {
    bool is_tunnelled = from->tunnel.key;
    sharers chosen;
    find_open(store, is_tunnelled ? BY_TUNNEL : BY_ADDRESS,
              is_tunnelled ? from->tunnel.key : from->address_key, &chosen);
    const loss_reason *reason = is_tunnelled ? choose_by_tunnel(store, from, &chosen) : NULL;
    for (size_t index = 0; index < chosen.count; index++) {
        pdn_context *each = chosen.items[index];
        each->session->has_sent = true;
        context_keep(each);
    }
    if (!reason && !(reason = check_agreement(&chosen)))
        *found = chosen.items[0]->session;
    return reason;
}
