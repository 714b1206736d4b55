#include "ingest/capture/sessions/procedures.h"

#include "ingest/capture/sessions/claims.h"

/* A Stop may follow the next holder's Start by so long without saying that it is late. */
#define STOP_LAG SECONDS(60)

static int64_t now(const context_store *store) {
    return contexts_run(store)->now.time;
}

/* Finding what a message addresses */

static unsigned fitness(const pdn_context *each, const session_change *change, int64_t time) {
    /* The request of a deletion has ended it before its response comes. */
    bool was_open = each->ending >= MIN(time, change->start);
    return was_open * 4U + (each->protocol == change->protocol) * 2U + (each->sure <= time);
}

/* One id serves GTPv1 and GTPv2, and for a moment an old context and a new: these are the likeliest. */
static bool find_fittest(context_store *store, key_kind kind, uint64_t key, const session_change *change,
                         sharers *found) {
    contexts_find(store, kind, key, found);
    unsigned best = 0;
    size_t kept = 0;
    for (size_t index = 0; index < found->count; index++) {
        pdn_context *each = found->items[index];
        unsigned fit = fitness(each, change, now(store));
        if (each->opened > MIN(now(store), change->start) || fit < best)
            continue;
        kept = fit > best ? 0 : kept;
        best = fit;
        found->items[kept++] = each;
    }
    return (found->count = kept);
}

/* True when it is the gateway that asks. Either node's id may be one that the capture missed. */
static bool find_addressed(context_store *store, const session_change *change, sharers *found) {
    if (change->direction != FROM_GATEWAY &&
        find_fittest(store, BY_CONTROL, change->answerer_key, change, found))
        return false;
    if (change->direction != TO_GATEWAY &&
        (find_fittest(store, BY_PEER, change->answerer_key, change, found) ||
         find_fittest(store, BY_CONTROL, change->asker_key, change, found)))
        return true;
    if (change->direction != FROM_GATEWAY &&
        (change->kind == CHANGE_END || change->kind == CHANGE_UNASKED_END))
        find_fittest(store, BY_PEER, change->asker_key, change, found);
    return false;
}

/* Opening and changing */

/* With `only_own`, leaves out the tunnels of other contexts that share the control id. */
static void claim_tunnels(context_store *store, pdn_context *owner, const session_change *change,
                          size_t count, bool only_own) {
    for (const keyed_tunnel *each = change->tunnels; each < change->tunnels + count; each++)
        if (!only_own || owner->bearer == (change->bearer ? change->bearer : each->bearer))
            claim_tunnel(store, owner, *each, change);
}

static void claim_ids(context_store *store, pdn_context *owner, const session_change *change) {
    for (size_t index = 0; index < G_N_ELEMENTS(change->gateway_keys) && change->gateway_keys[index]; index++)
        claim_control(store, owner, change->gateway_keys[index], change);
    claim_peer(store, owner, change->peer_key);
    context_set_path(store, owner, change->path);
}

/* A handset's second connection may name it only by the control id of its first. */
static void learn_from_first_connection(context_store *store, session *opened, const session_change *change) {
    sharers found;
    if (change->protocol == GTPV2 && find_fittest(store, BY_CONTROL, change->answerer_key, change, &found) &&
        !is_someone_else(&found.items[0]->session->who, &opened->who))
        session_learn(opened, &found.items[0]->session->who, &(whereabouts){0}, now(store));
}

/* Accounting that starts in the middle of a session is a further bearer's. */
static bool is_secondary(const pdn_context *opened) {
    for (pdn_context *each = opened->session->contexts; each; each = each->sibling)
        if (each != opened && each->ending == NEVER &&
            (each->protocol == RADIUS ? each->start <= opened->start
                                      : each->sure + SETUP_TIME < opened->start))
            return true;
    return false;
}

static void open_context(context_store *store, const session_change *change, const pdn_context *origin) {
    const session_facts *facts = &change->facts;
    pdn_context *opened = context_open(store);
    if (!opened)
        return;
    opened->opened = opened->heard = now(store);
    opened->start = change->start;
    opened->sure = change->sure;
    opened->gateway = facts->gateway;
    opened->apn = origin ? origin->apn : facts->apn;
    opened->apn_is_instance = facts->apn_is_instance;
    opened->protocol = change->protocol;
    opened->bearer = origin ? origin->bearer : change->bearer;
    opened->bearers = (uint16_t)(1 << opened->bearer);
    opened->is_serving = change->is_serving;
    opened->is_implied = change->is_implied;
    opened->keeps_address = change->keeps_address || origin;
    if (origin && sessions_merge(store, origin->session, opened->session)) {
        opened->session->place = (whereabouts){0};
        for (size_t family = 0; family < 2; family++)
            if (origin->addresses[family])
                context_bind_address(store, opened,
                                     address_key(contexts_run(store), origin->addresses[family]),
                                     origin->addresses[family], change->start);
    }
    session_learn(opened->session, &facts->who, &facts->place, now(store));
    learn_from_first_connection(store, opened->session, change);
    claim_addresses(store, opened, change);
    claim_tunnels(store, opened, change, change->tunnel_count, false);
    claim_ids(store, opened, change);
    context_bind(store, opened, BY_ANCHOR, change->anchor_key);
    opened->is_secondary = change->protocol == RADIUS && change->kind == CHANGE_OPEN && is_secondary(opened);
}

static void update_context(context_store *store, pdn_context *each, const session_change *change) {
    revive(store, each);
    if (each->protocol != change->protocol) /* Between 3G and 4G. */
        each->session->place = (whereabouts){0};
    each->protocol = change->protocol;
    each->heard = now(store);
    each->bearers |= (uint16_t)((change->added_bearer != 0) << change->added_bearer);
    session_learn(each->session, &change->facts.who, &change->facts.place, now(store));
}

/* No context has the id: it began before the capture, or on an interface that the capture lacks. */
static bool open_by_update(context_store *store, const session_change *change, bool id_was_anothers) {
    sharers found;
    const pdn_context *origin =
        find_fittest(store, BY_ANCHOR, change->answerer_key, change, &found) ? found.items[0] : NULL;
    if (origin && (origin->ending != NEVER || is_someone_else(&origin->session->who, &change->facts.who)))
        origin = NULL;
    if (origin || id_was_anothers || change->protocol == RADIUS || change->facts.who.handset.size)
        open_context(store, change, origin);
    return true;
}

/* An id may have passed to another session by messages that were missed. */
static bool is_anothers(const pdn_context *each, const session_facts *told) {
    bool has_other_address = false;
    for (size_t family = 0; family < 2; family++)
        has_other_address |= told->addresses[family] && each->addresses[family] &&
                             told->addresses[family] != each->addresses[family];
    return is_someone_else(&each->session->who, &told->who) ||
           (has_other_address && !is_same_subscriber(&each->session->who, &told->who));
}

static bool update(context_store *store, const session_change *change) {
    sharers found;
    bool gateway_asks = find_addressed(store, change, &found);
    bool is_known = false;
    for (size_t index = 0; index < found.count; index++)
        is_known |= !is_anothers(found.items[index], &change->facts);
    if (!is_known)
        return !gateway_asks && change->direction != FROM_GATEWAY &&
               open_by_update(store, change, found.count);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *each = found.items[index];
        /* Whoever took its address may have its id too, from messages that were missed. */
        if (each->displaced < now(store) && !is_same_subscriber(&each->session->who, &change->facts.who) &&
            change->protocol != RADIUS)
            continue;
        update_context(store, each, change);
        if (found.count == 1)
            claim_addresses(store, each, change);
        claim_tunnels(store, each, change, gateway_asks ? change->asked_tunnels : change->tunnel_count,
                      found.count > 1);
        if (!gateway_asks)
            claim_ids(store, each, change);
    }
    return true;
}

/* A Start for a context that is open already was sent again, or overtaken by a later message. */
static bool is_known_start(context_store *store, const session_change *change) {
    sharers found;
    contexts_find(store, BY_CONTROL, change->answerer_key, &found);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *each = found.items[index];
        const subscriber_ids *who = &each->session->who;
        bool is_same =
            is_same_subscriber(who, &change->facts.who) ||
            ((change->is_implied || each->is_implied) && !is_someone_else(who, &change->facts.who));
        if (!is_same || (each->addresses[0] && each->addresses[0] != change->facts.addresses[0]))
            continue;
        if (change->is_implied)
            return true;
        if (each->is_implied) {
            context_close(store, each, each->start);
            return false;
        }
        if (each->ending > now(store) || addresses_are_taken(store, change)) {
            update_context(store, each, change);
            return true;
        }
    }
    return false;
}

static bool start(context_store *store, const session_change *change) {
    if (change->protocol == RADIUS &&
        (is_known_start(store, change) || (change->may_be_stale && addresses_are_taken(store, change))))
        return true;
    open_context(store, change, NULL);
    return true;
}

/* Ending */

static bool is_meant(const pdn_context *each, const session_change *change) {
    bool has_bearer = !change->bearer || !each->bearer || each->bearers >> change->bearer & 1;
    return has_bearer && each->opened <= change->start &&
           !is_someone_else(&each->session->who, &change->facts.who);
}

/* GTPv1 deletes the contexts that share an id one by one, unless it says to tear them all down. */
static bool leaves_bearers(const pdn_context *each, const session_change *change) {
    return change->protocol == GTPV1 && change->bearer && each->bearer &&
           each->bearers & ~(1U << change->bearer);
}

static void ask_end(context_store *store, pdn_context *each, const session_change *change) {
    bool was_open = each->ending == NEVER;
    each->ending = MIN(each->ending, now(store));
    each->is_presumed = change->kind == CHANGE_UNASKED_END && (was_open || each->is_presumed);
    if (was_open && each->session->contexts->sibling)
        spread_end(store, each, change->reach);
}

static void refuse_end(pdn_context *refused, const session_change *change) {
    for (pdn_context *each = refused->session->contexts; each; each = each->sibling)
        if ((each == refused || each->is_presumed) && each->ending == change->start) {
            each->ending = NEVER;
            each->is_presumed = false;
        }
}

/* A Stop whose Start was missed still says who held the address. */
static void end_unknown_accounting(context_store *store, const session_change *change) {
    cast_doubt(store, change, now(store) - STOP_LAG);
    sharers found;
    contexts_find(store, BY_ADDRESS,
                  change->reach == REACH_SESSION ? change->address_keys[!change->address_keys[0]] : 0,
                  &found);
    for (size_t index = 0; index < found.count; index++)
        if (is_same_subscriber(&found.items[index]->session->who, &change->facts.who))
            presume_ended(store, found.items[index], now(store));
}

static bool end(context_store *store, const session_change *change) {
    sharers found;
    find_addressed(store, change, &found);
    if (!found.count && change->protocol == RADIUS)
        end_unknown_accounting(store, change);
    for (size_t index = 0; index < found.count; index++) {
        pdn_context *each = found.items[index];
        if (!is_meant(each, change))
            continue;
        if (change->kind == CHANGE_REFUSE_END) {
            refuse_end(each, change);
        } else if (leaves_bearers(each, change)) {
            each->bearers &= (uint16_t) ~(1U << change->bearer);
        } else {
            ask_end(store, each, change);
            if (change->kind == CHANGE_END)
                context_close(store, each, now(store));
        }
    }
    return found.count || (change->kind != CHANGE_ASK_END && change->protocol != RADIUS);
}

static void end_by_restart(context_store *store, pdn_context *each) {
    if (each->start >= now(store))
        return;
    each->is_secondary = false;
    ask_end(store, each, &(session_change){.kind = CHANGE_END});
    context_close(store, each, now(store));
}

void prefetch_change(const context_store *store, const session_change *change, prefetch_depth depth) {
    contexts_prefetch(store, BY_CONTROL,
                      change->gateway_keys[0] ? change->gateway_keys[0] : change->answerer_key, depth);
    if (change->kind != CHANGE_OPEN && change->kind != CHANGE_UPDATE)
        return;
    contexts_prefetch(store, BY_PEER, change->peer_key, depth);
    for (size_t family = 0; family < 2; family++)
        contexts_prefetch(store, BY_ADDRESS, change->address_keys[family], depth);
    for (size_t index = 0; index < change->tunnel_count; index++)
        contexts_prefetch(store, BY_TUNNEL, change->tunnels[index].key, depth);
}

bool apply_change(context_store *store, const session_change *change) {
    contexts_trim(store);
    switch (change->kind) {
    case CHANGE_OPEN:
        return start(store, change);
    case CHANGE_UPDATE:
        return update(store, change);
    case CHANGE_UNANSWERED_OPEN:
        cast_doubt(store, change, now(store));
        return false;
    case CHANGE_REFUSED_OPEN:
        return false;
    case CHANGE_RESTART:
        contexts_visit_path(store, change->path, end_by_restart);
        return true;
    default:
        return end(store, change);
    }
}
