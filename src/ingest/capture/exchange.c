/* Opens, changes and closes sessions as a request and its response agree. */
#include "ingest/capture/exchange.h"

#include "ingest/capture/state.h"

void list_stray_handset(capture *self, const message *heard, int64_t time) {
    if (self->listing.all && heard->facts.handset.size)
        list_session(self, &(session_row){0, time, time, heard->protocol, &heard->facts});
}

static void find_addressed(const capture *self, const message *heard, ip_address receiver, sharers *found) {
    roster_find(self, control_key(self, heard->protocol, receiver, heard->target), found);
}

static bool has_bearer(const session *each, unsigned bearer) {
    return !bearer || !each->bearer || each->bearer == bearer;
}

static bool is_someone_else(const session *each, const session_facts *facts) {
    return other_handset(&each->facts.handset, &facts->handset) ||
           (facts->subscriber && each->facts.subscriber && facts->subscriber != each->facts.subscriber);
}

static void note_facts(capture *self, session *each, const session_facts *facts) {
    if (!each->facts.handset.size)
        each->facts.handset = facts->handset;
    if (facts->cell[0]) {
        memcpy(each->facts.cell, facts->cell, sizeof facts->cell);
        each->cell_time = self->now;
    }
}

/* The response's, or else the request's, as when a handset keeps its address at a new serving gateway. */
static const client_address *agreed_addresses(const exchange *agreed) {
    const client_address *given = agreed->response->facts.addresses;
    return given[0] || given[1] ? given : agreed->request->facts.addresses;
}

static void claim_addresses(capture *self, session *owner, const exchange *agreed) {
    for (size_t family = 0; family < 2; family++)
        claim_address(self, owner, agreed_addresses(agreed)[family]);
}

/* With `only_own`, leaves out the tunnels of other sessions that share the control id. */
static void claim_tunnels(capture *self, session *owner, const message *request, const message *naming,
                          bool only_own) {
    for (const tunnel *each = naming->tunnels; each < naming->tunnels + naming->tunnel_count; each++) {
        bool is_downlink = each->bearer && request->downlink_rules >> each->bearer % 64 & 1;
        if (!is_downlink &&
            (!only_own || owner->bearer == (request->bearer ? request->bearer : each->bearer)))
            claim_tunnel(self, owner, *each);
    }
}

/* Later requests go to an address that the gateway names or, behind NAT, to the one that it answered from. */
static void claim_controls(capture *self, session *owner, const exchange *agreed, uint64_t id) {
    claim_control(self, owner, control_key(self, owner->protocol, agreed->answerer, id));
    for (size_t index = 0; index < 2; index++) {
        ip_address named = agreed->response->sender_addresses[index];
        if (address_is_set(named) && !address_equal(named, agreed->answerer))
            claim_control(self, owner, control_key(self, owner->protocol, named, id));
    }
}

static uint64_t agreed_id(const exchange *agreed) {
    return agreed->response->sender ? agreed->response->sender : agreed->request->target;
}

/* A handset's second connection may name it only by the control id of its first. */
static imei handset_of_siblings(const capture *self, const exchange *agreed) {
    sharers found = {0};
    if (agreed->request->target && agreed->request->protocol == GTPV2)
        find_addressed(self, agreed->request, agreed->answerer, &found);
    if (found.count && !is_someone_else(found.sessions[0], &agreed->request->facts))
        return found.sessions[0]->facts.handset;
    return (imei){0};
}

/* A new serving gateway is told the address that the subscriber keeps, but not always the handset. */
static imei handset_before_move(const capture *self, const exchange *agreed) {
    const session_facts *told = &agreed->request->facts;
    sharers found = {0};
    if (told->subscriber && agreed_addresses(agreed) != agreed->response->facts.addresses)
        roster_find(self, address_key(self, told->addresses[!told->addresses[0]]), &found);
    for (size_t index = 0; index < found.count; index++)
        if (found.sessions[index]->facts.subscriber == told->subscriber)
            return found.sessions[index]->facts.handset;
    return (imei){0};
}

static void open_session(capture *self, const exchange *agreed) {
    const message *request = agreed->request, *response = agreed->response;
    session *opened = roster_open(self, request->protocol);
    if (!opened)
        return;
    opened->sequence = request->sequence;
    opened->bearer = request->bearer;
    opened->facts = request->facts;
    memset(opened->facts.addresses, 0, sizeof opened->facts.addresses);
    if (address_is_set(response->facts.gateway))
        opened->facts.gateway = response->facts.gateway;
    if (!address_is_set(opened->facts.gateway))
        opened->facts.gateway = agreed->answerer;
    if (!opened->facts.handset.size)
        opened->facts.handset = handset_of_siblings(self, agreed);
    if (!opened->facts.handset.size)
        opened->facts.handset = handset_before_move(self, agreed);
    note_facts(self, opened, &request->facts);
    if (agreed_id(agreed))
        claim_controls(self, opened, agreed, agreed_id(agreed));
    claim_addresses(self, opened, agreed);
    claim_tunnels(self, opened, request, request, false);
    claim_tunnels(self, opened, request, response, false);
}

/* Whether the exchange was sent again, or seen on a second tap. */
static bool is_repeated(const capture *self, const exchange *agreed) {
    sharers found;
    roster_find(self, control_key(self, agreed->request->protocol, agreed->answerer, agreed_id(agreed)),
                &found);
    for (size_t index = 0; index < found.count; index++) {
        const session *each = found.sessions[index];
        if (each->sequence == agreed->request->sequence && each->ending == NO_TIME && !each->is_displaced &&
            imaxabs(self->now - each->start) <= dialogue_kind.patience &&
            !is_someone_else(each, &agreed->request->facts) &&
            (each->facts.handset.size || !agreed->request->facts.handset.size) &&
            !memcmp(each->facts.addresses, agreed_addresses(agreed), sizeof each->facts.addresses))
            return true;
    }
    return false;
}

/* Has the lookups of a new session wait for memory together, rather than in turn. */
static void prefetch_claims(const capture *self, const exchange *agreed) {
    const message *naming = agreed->response->tunnel_count ? agreed->response : agreed->request;
    if (naming->tunnel_count)
        registry_prefetch(&self->sessions.bindings, tunnel_key(self, naming->tunnels[0]));
    for (size_t family = 0; family < 2; family++)
        if (agreed_addresses(agreed)[family])
            registry_prefetch(&self->sessions.bindings, address_key(self, agreed_addresses(agreed)[family]));
}

static void create_session(capture *self, const exchange *agreed) {
    prefetch_claims(self, agreed);
    if (!is_repeated(self, agreed))
        open_session(self, agreed);
}

static void update_sessions(capture *self, const exchange *agreed) {
    const message *request = agreed->request, *response = agreed->response;
    sharers found;
    find_addressed(self, request, agreed->answerer, &found);
    /* When the gateway is the one that asks, its id for the session is in the response. */
    bool gateway_asks = !found.count && request != response;
    if (gateway_asks)
        find_addressed(self, response, agreed->asker, &found);
    if (!found.count || is_someone_else(found.sessions[0], &request->facts)) {
        if (request->facts.handset.size || request == response || found.count)
            open_session(self, agreed);
        return;
    }
    for (size_t index = 0; index < found.count; index++) {
        session *each = found.sessions[index];
        roster_touch(self, each);
        note_facts(self, each, &request->facts);
        note_facts(self, each, &response->facts);
        if (found.count == 1)
            claim_addresses(self, each, agreed);
        claim_tunnels(self, each, request, request, found.count > 1);
        if (gateway_asks)
            continue;
        claim_tunnels(self, each, request, response, found.count > 1);
        if (response->sender)
            claim_controls(self, each, agreed, response->sender);
    }
}

void begin_deletion(capture *self, const message *request, ip_address receiver) {
    sharers found;
    find_addressed(self, request, receiver, &found);
    if (!found.count)
        list_stray_handset(self, request, self->now);
    for (size_t index = 0; index < found.count; index++) {
        session *each = found.sessions[index];
        if (each->ending == NO_TIME && has_bearer(each, request->bearer) &&
            !is_someone_else(each, &request->facts))
            each->ending = self->now;
    }
}

static void end_deletion(capture *self, const exchange *answered) {
    sharers found;
    find_addressed(self, answered->request, answered->answerer, &found);
    bool gateway_asks = !found.count;
    if (gateway_asks)
        find_addressed(self, answered->response, answered->asker, &found);
    for (size_t index = 0; index < found.count; index++) {
        session *each = found.sessions[index];
        if (!has_bearer(each, answered->request->bearer) || (!gateway_asks && each->ending == NO_TIME))
            continue;
        if (answered->response->cause == CAUSE_REFUSED && answered->response->is_response)
            each->ending = NO_TIME;
        else
            roster_close(self, each, self->now);
    }
}

void settle_exchange(capture *self, const exchange *answered) {
    const message *request = answered->request;
    if (request->action == ACTION_DELETE)
        end_deletion(self, answered);
    else if (request->action == ACTION_UPDATE && answered->response->cause == CAUSE_NO_SUCH_SESSION)
        begin_deletion(self, request, answered->answerer);
    else if (answered->response->is_response && answered->response->cause != CAUSE_ACCEPTED)
        list_stray_handset(self, request, self->now);
    else if (request->action == ACTION_UPDATE)
        update_sessions(self, answered);
    else
        create_session(self, answered);
}
