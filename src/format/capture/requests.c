/* Lists each request once, with its handset. */
#include "format/capture/head.h"
#include "format/capture/state.h"

#include <xxhash.h>

/* A request that may come again: retransmitted, or on the next interface of its way. */
typedef struct recent {
    waiter wait;
    uint64_t content;
    uint64_t handset; /* a hash, or 0 when it did not join */
} recent;

static const loss_reason no_agent = {"request", {"it has no User-Agent", true}, false};
static const loss_reason cut_agent = {
    "request",
    {"it was cut before the end of a User-Agent; capture whole packets (tcpdump -s 0)", false},
    false};

/* To forget a request early only risks listing a late copy of it. */
static void end_recent(capture *self, waiter *item, wait_end how) {
    (void)self, (void)item, (void)how;
}

const waiting_kind recent_kind = {sizeof(recent), SECONDS(120), end_recent};

static uint64_t hash_of(slice text) {
    return XXH3_64bits(text.data, text.size);
}

static uint64_t segment_key(const capture *self, const packet *around, uint32_t position) {
    return DIGEST(self, WORDS(around->source), WORDS(around->destination), PORTS(around) << 32 | position);
}

bool request_was_taken(capture *self, const packet *around, uint32_t position) {
    return waiting_find(&self->recent, segment_key(self, around, position)) != NULL;
}

void lose_request(capture *self, const loss_reason *reason) {
    self->requests++;
    capture_lose(self, reason);
}

/* Proxies pass a registration on under their own addresses, but keep its call and sequence number. */
static uint64_t request_key(const capture *self, const packet *around, uint32_t position,
                            const request_head *head) {
    if (!head->is_sip)
        return segment_key(self, around, position);
    if (!head->call_id.size)
        return DIGEST(self, WORDS(around->source), hash_of(head->text));
    return DIGEST(self, hash_of(head->call_id), hash_of(head->call_sequence),
                  hash_of((slice){head->instance.digits, head->instance.size}));
}

static bool is_copy(capture *self, const packet *around, uint64_t key, const request_head *head,
                    const imei *sender) {
    uint64_t content = head->is_sip ? 0 : hash_of(head->text);
    uint64_t handset = sender->size ? hash_of((slice){sender->digits, HANDSET_DIGITS}) | 1 : 0;
    recent *earlier = waiting_find(&self->recent, key);
    /* Only a tunnel can show that the same bytes from the same address are another handset's. */
    if (earlier && earlier->content == content &&
        (!handset || earlier->handset == handset || (earlier->handset && !around->is_tunnelled)))
        return true;
    if (earlier)
        waiting_renew(&self->recent, &earlier->wait, 0);
    else if (!(earlier = waiting_add(&self->recent, key)))
        return false;
    earlier->content = content;
    earlier->handset = handset;
    return false;
}

void take_request(capture *self, const packet *around, uint32_t position, const request_head *head) {
    if (head->is_sip && !head->is_register)
        return;
    uint64_t key = request_key(self, around, position, head);
    registry_prefetch(&self->recent.keys, key);
    const session *sender = NULL;
    const loss_reason *reason = join_packet(self, around, &sender);
    imei handset = sender ? sender->facts.handset : (imei){0};
    const char *cell = sender ? sender->facts.cell : "";
    /* A registration names its own handset, which may sit behind the session's, as on a hotspot. */
    if (head->instance.size) {
        if (!same_handset(&head->instance, &handset))
            cell = "";
        handset = head->instance;
        reason = NULL;
    }
    if (is_copy(self, around, key, head, &handset))
        return;
    if (!head->agent.size)
        reason = head->is_whole ? &no_agent : &cut_agent;
    if (reason) {
        lose_request(self, reason);
    } else {
        self->requests++;
        self->joined++;
    }
    if (!reason || self->listing.all)
        list_request(self, &handset, cell, head->host, head->agent);
}
