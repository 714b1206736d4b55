/* Lists each request once, with its handset. */
#include "ingest/capture/head.h"
#include "ingest/capture/state.h"

#include <xxhash.h>

static const loss_reason no_agent = {"request", {"it has no User-Agent", true}, false};
static const loss_reason cut_agent = {
    "request",
    {"it was cut before the end of a User-Agent; capture whole packets (tcpdump -s 0)", false},
    false};

/* Without the secret, so that every run forgets the same requests. */
#define CACHE_KEY(...) XXH3_64bits((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

static uint64_t hash_of(slice text) {
    return XXH3_64bits(text.data, text.size);
}

static uint64_t segment_key(const packet *around, uint32_t position) {
    return CACHE_KEY(WORDS(around->source), WORDS(around->destination), PORTS(around) << 32 | position);
}

bool request_was_taken(capture *self, const packet *around, uint32_t position) {
    return recent_find(&self->recent, segment_key(around, position), self->now) != NULL;
}

void lose_request(capture *self, const loss_reason *reason) {
    self->requests++;
    capture_lose(self, reason);
}

/* Proxies pass a registration on under their own addresses, but keep its call and sequence number. */
static uint64_t request_key(const packet *around, uint32_t position, const request_head *head) {
    if (!head->is_sip)
        return segment_key(around, position);
    if (!head->call_id.size)
        return CACHE_KEY(WORDS(around->source), hash_of(head->text));
    return CACHE_KEY(hash_of(head->call_id), hash_of(head->call_sequence),
                     hash_of((slice){head->instance.digits, head->instance.size}));
}

static bool is_copy(capture *self, const packet *around, uint64_t key, const request_head *head,
                    const imei *sender) {
    uint32_t content = head->is_sip ? 0 : (uint32_t)hash_of(head->text);
    uint32_t handset = sender->size ? (uint32_t)hash_of((slice){sender->digits, HANDSET_DIGITS}) | 1 : 0;
    const recent_request *earlier = recent_find(&self->recent, key, self->now);
    /* Only a tunnel can show that the same bytes from the same address are another handset's. */
    if (earlier && earlier->content == content &&
        (!handset || earlier->handset == handset || (earlier->handset && !around->is_tunnelled)))
        return true;
    recent_request *added = recent_add(&self->recent, key, self->now);
    self->out_of_memory |= !added;
    if (added) {
        added->content = content;
        added->handset = handset;
    }
    return false;
}

void take_request(capture *self, const packet *around, uint32_t position, const request_head *head) {
    if (head->is_sip && !head->is_register)
        return;
    uint64_t key = request_key(around, position, head);
    recent_prefetch(&self->recent, key);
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
