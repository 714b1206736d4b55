#include "ingest/capture/traffic/requests.h"

enum { PORT_DNS = 53 };

static const loss_reason no_agent = {"request", {"it has no User-Agent", true}, SKIPPED};
static const loss_reason cut_agent = {
    "request",
    {"it was cut before the end of a User-Agent; capture whole packets (tcpdump -s 0)", false},
    SKIPPED};
static const loss_reason no_name = {
    "request", {"its ClientHello or DNS question names no host", true}, SKIPPED};
static const loss_reason bad_name = {
    "request", {"its ClientHello or DNS question is malformed", true}, SKIPPED};
static const loss_reason cut_name = {
    "request",
    {"it was cut before the end of its host name; capture whole packets (tcpdump -s 0)", false},
    SKIPPED};
static const loss_reason in_quic = {
    "QUIC Initial packet", {"the host name in QUIC is not read", true}, SKIPPED};

static uint64_t hash_of(slice text) {
    return XXH3_64bits(text.data, text.size);
}

static uint64_t segment_key(const envelope *around, uint32_t position) {
    return RECENT_KEY("sent", WORDS(around->source), WORDS(around->destination),
                      PORTS(around) << 32 | position);
}

void requests_lose(request_log *self, const loss_reason *reason) {
    self->count++;
    run_lose(self->events->run, reason);
}

/* NULL when out of memory. */
static request *add(request_log *self, const envelope *around, uint64_t key, slice host, slice agent) {
    capture_run *run = self->events->run;
    request *added =
        timeline_add(self->events, EVENT_REQUEST, run->now.time, sizeof *added + host.size + agent.size);
    if (!added)
        return NULL;
    *added = (request){.from = {client_of(around->source), address_key(run, client_of(around->source)),
                                key_tunnel(run, around->tunnel)},
                       .key = key,
                       .host_size = (uint32_t)host.size,
                       .agent_size = (uint32_t)agent.size};
    if (host.size)
        memcpy(added->text, host.data, host.size);
    if (agent.size)
        memcpy(added->text + host.size, agent.data, agent.size);
    return added;
}

/* Proxies pass a registration on under their own addresses, but keep its call and sequence number. */
static uint64_t registration_key(const envelope *around, const request_head *head) {
    if (!head->call_id.size)
        return RECENT_KEY("call", WORDS(around->source), hash_of(head->text));
    return RECENT_KEY("call", hash_of(head->call_id), hash_of(head->call_sequence),
                      hash_of((slice){head->instance.digits, head->instance.size}));
}

void requests_add_head(request_log *self, const envelope *around, uint32_t position,
                       const request_head *head) {
    if (!head->is_request)
        return;
    /* A segment that starts inside a rare method may be read before the one that it overtook. */
    slice after_method = head->text;
    uint32_t method_end = position + (uint32_t)slice_take(&after_method, ' ').size;
    request *added =
        add(self, around, head->is_sip ? registration_key(around, head) : segment_key(around, method_end),
            head->host, head->agent);
    if (!added)
        return;
    added->content = head->is_sip ? 0 : (uint32_t)hash_of(after_method);
    added->handset = head->instance;
    added->names_handset = head->instance.size;
    if (!head->agent.size && !(self->wants_hosts && head->host.size))
        added->flaw = head->is_whole ? &no_agent : &cut_agent;
}

void requests_add_hello(request_log *self, const envelope *around, uint32_t position, name_status status,
                        const host_name *name) {
    slice host = {name->text, status == NAME_FOUND ? name->size : 0};
    request *added = status == NAME_OTHER_MESSAGE
                         ? NULL
                         : add(self, around, segment_key(around, position), host, SLICE(""));
    if (!added)
        return;
    added->content = (uint32_t)hash_of(host);
    if (status != NAME_FOUND)
        added->flaw = status == NAME_ABSENT                         ? &no_name
                      : status == NAME_UNFINISHED && around->is_cut ? &cut_name
                                                                    : &bad_name;
}

void requests_add_question(request_log *self, const envelope *around, uint32_t position, slice message) {
    host_name name;
    requests_add_hello(self, around, position, dns_question_name(message, &name), &name);
}

void requests_add_datagram(request_log *self, const envelope *around, slice payload) {
    request_head head;
    if (self->wants_hosts && around->destination_port == PORT_DNS) {
        /* Questions from one socket differ in their id or their type. */
        requests_add_question(self, around, (uint32_t)hash_of(payload), payload);
    } else if (self->wants_hosts && is_quic_initial(payload)) {
        if (around->destination_port <= around->source_port)
            run_lose(self->events->run, &in_quic);
    } else {
        while (payload.size && (payload.data[0] == '\r' || payload.data[0] == '\n'))
            payload = slice_from(payload, 1);
        if (slice_starts(payload, SLICE("REGISTER ")) && head_parse(payload, &head))
            requests_add_head(self, around, 0, &head);
    }
}

void request_prefetch(const request *self, const context_store *sessions, prefetch_depth depth) {
    if (depth == FETCH_SLOT)
        recent_prefetch(&contexts_run(sessions)->recent, self->key);
    prefetch_sender(sessions, &self->from, depth);
}

bool request_join(request *self, context_store *sessions) {
    const session *found = NULL;
    const loss_reason *reason = join_sender(sessions, &self->from, &found);
    /* A registration names its own handset, which may sit behind the session's, as on a hotspot. */
    if (found && !self->names_handset)
        self->handset = found->who.handset;
    if (found && same_handset(&self->handset, &found->who.handset))
        self->place = found->place;
    self->unjoined = self->names_handset ? NULL : reason;
    return found;
}

static bool is_copy(capture_run *run, const request *self) {
    uint32_t handset =
        self->handset.size ? (uint32_t)hash_of((slice){self->handset.digits, HANDSET_DIGITS}) | 1 : 0;
    uint64_t content = self->content | 1, earlier = run_recall(run, self->key, COPY_SECONDS);
    /* Only a tunnel can show that the same bytes from the same address are another handset's. */
    if (earlier >> 32 == content &&
        (!handset || (uint32_t)earlier == handset || ((uint32_t)earlier && !self->from.tunnel.key)))
        return true;
    run_remember(run, self->key, content << 32 | handset);
    return false;
}

bool requests_count(request_log *self, const request *joined) {
    if (is_copy(self->events->run, joined))
        return false;
    if (request_gives_row(joined)) {
        self->count++;
        self->joined++;
    } else {
        requests_lose(self, joined->flaw ? joined->flaw : joined->unjoined);
    }
    return true;
}
