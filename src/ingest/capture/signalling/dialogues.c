#include "ingest/capture/signalling/dialogues.h"

#include "base/timestamp.h"
#include "ingest/capture/tables/waiting.h"

#include <inttypes.h>

/* Each direction may have a tap of its own, so a response may come just before its request. */
#define OVERTAKING_TIME SECONDS(2)

struct dialogues {
    waiting open;
    timeline *events;
};

/* One message, and the nodes of its exchange. */
typedef struct dialogue {
    waiter wait;
    ip_address asker, answerer;
    int64_t time;     /* of its first copy */
    int64_t answered; /* when a response came to a copy of this request that was missed, or NO_TIME */
    uint64_t content;
    bool is_repeat; /* of a request that was answered */
    bool is_doubted;
    message first;
} dialogue;

static const loss_reason unanswered = {
    "session", {"the response to its request is not in the capture", true}, SKIPPED};
static const loss_reason dialogue_evicted = {
    "signalling request", {"too many await a response; give them more with --memory", false}, EVICTED};

/* A gateway keeps its id when a session moves between GTPv1 and GTPv2 (TS 23.401, annex D). */
static uint64_t id_key(const dialogues *self, protocol spoken, ip_address node, uint64_t id) {
    return id ? DIGEST(self->open.run, WORDS(node), id, spoken == PFCP) : 0;
}

/* The same in both directions. */
static uint64_t path_key(const dialogues *self, protocol spoken, ip_address one, ip_address other) {
    if (one.high != other.high ? one.high > other.high : one.low > other.low)
        return DIGEST(self->open.run, WORDS(other), WORDS(one), spoken);
    return DIGEST(self->open.run, WORDS(one), WORDS(other), spoken);
}

static void add_tunnels(const dialogues *self, session_change *change, const message *request,
                        const message *naming) {
    for (const tunnel *each = naming->tunnels; each < naming->tunnels + naming->tunnel_count; each++)
        if (!each->bearer || !(request->downlink_rules >> each->bearer % 64 & 1))
            change->tunnels[change->tunnel_count++] = key_tunnel(self->open.run, *each);
}

/* With what the request says, and room for the response's tunnels. NULL when out of memory. */
static session_change *add_change(dialogues *self, change_kind kind, int64_t time, const dialogue *asked,
                                  size_t more_tunnels) {
    const message *request = &asked->first;
    session_change *change =
        timeline_add(self->events, EVENT_CHANGE, time,
                     sizeof *change + (request->tunnel_count + more_tunnels) * sizeof(keyed_tunnel));
    if (!change)
        return NULL;
    *change =
        (session_change){.start = asked->time,
                         .sure = time,
                         .answerer_key = id_key(self, request->protocol, asked->answerer, request->target),
                         .facts = request->facts,
                         .kind = kind,
                         .protocol = request->protocol,
                         .direction = request->direction,
                         .reach = request->reach,
                         .bearer = request->bearer,
                         .added_bearer = request->added_bearer};
    if (!address_is_set(change->facts.gateway))
        change->facts.gateway = asked->answerer;
    add_tunnels(self, change, request, request);
    if (kind == CHANGE_UNANSWERED_OPEN)
        key_addresses(self->open.run, change);
    change->asked_tunnels = change->tunnel_count;
    return change;
}

/* Later requests go to an address that the gateway names or, behind NAT, to the one that it answered from. */
static void add_ids(const dialogues *self, session_change *change, const dialogue *asked,
                    const message *response) {
    const message *request = &asked->first;
    protocol spoken = request->protocol;
    uint64_t *key = change->gateway_keys;
    *key++ =
        response->sender ? id_key(self, spoken, asked->answerer, response->sender) : change->answerer_key;
    for (size_t index = 0; index < 2 && response->sender; index++) {
        ip_address named = response->sender_addresses[index];
        if (address_is_set(named) && !address_equal(named, asked->answerer))
            *key++ = id_key(self, spoken, named, response->sender);
    }
    change->peer_key = request->sender && request->sender != response->target
                           ? id_key(self, spoken, asked->asker, request->sender)
                           : change->asker_key;
    if (response->is_serving)
        change->anchor_key = id_key(self, spoken, change->facts.gateway,
                                    response->anchor ? response->anchor : request->anchor);
    change->path = path_key(self, spoken, asked->asker, asked->answerer);
}

static void add_response(const dialogues *self, session_change *change, const dialogue *asked,
                         const message *response) {
    const session_facts *told = &response->facts;
    session_facts *facts = &change->facts;
    change->keeps_address = facts->addresses[0] || facts->addresses[1];
    if (told->addresses[0] || told->addresses[1])
        memcpy(facts->addresses, told->addresses, sizeof facts->addresses);
    if (address_is_set(told->gateway))
        facts->gateway = told->gateway;
    if (told->place.cell[0])
        memcpy(facts->place.cell, told->place.cell, sizeof facts->place.cell);
    key_addresses(self->open.run, change);
    change->is_serving = response->is_serving;
    add_tunnels(self, change, &asked->first, response);
    add_ids(self, change, asked, response);
}

static change_kind outcome(const message *request, response_cause cause) {
    if (request->action == ACTION_DELETE)
        return cause == CAUSE_REFUSED ? CHANGE_REFUSE_END : CHANGE_END;
    if (cause == CAUSE_ACCEPTED)
        return request->action == ACTION_CREATE ? CHANGE_OPEN : CHANGE_UPDATE;
    return request->action == ACTION_UPDATE && cause == CAUSE_NO_SUCH_SESSION ? CHANGE_ASK_END
                                                                              : CHANGE_REFUSED_OPEN;
}

/* What is granted may have been so from the request on, since the response may be late or a second copy. */
static void settle(dialogues *self, const dialogue *asked, const message *response, int64_t answered) {
    change_kind kind = outcome(&asked->first, response->cause);
    bool is_granted = kind == CHANGE_OPEN || kind == CHANGE_UPDATE;
    int64_t time = is_granted ? MIN(asked->time, answered) : MAX(asked->time, answered);
    session_change *change = add_change(self, kind, time, asked, response->tunnel_count);
    if (!change)
        return;
    change->asker_key = id_key(self, response->protocol, asked->asker, response->target);
    if (is_granted) {
        change->start = change->sure = answered;
        add_response(self, change, asked, response);
    }
}

/* The handset is unknown, but what the response gives or frees is no longer anyone else's. */
static void settle_unasked(dialogues *self, const dialogue *answered) {
    const message *response = &answered->first;
    dialogue unseen = {.asker = answered->asker, .answerer = answered->answerer, .time = answered->time};
    unseen.first = (message){.protocol = response->protocol,
                             .action = response->action,
                             .direction = response->direction,
                             .bearer = response->bearer};
    bool is_whole_session = response->direction != FROM_GATEWAY || response->bearer;
    if (response->action == ACTION_CREATE && response->sender) {
        settle(self, &unseen, response, answered->time);
    } else if (response->action == ACTION_DELETE && response->cause != CAUSE_REFUSED && is_whole_session) {
        session_change *change = add_change(self, CHANGE_UNASKED_END, answered->time, &unseen, 0);
        if (change)
            change->asker_key = id_key(self, response->protocol, answered->asker, response->target);
    }
}

static void end_dialogue(waiting *table, waiter *item, wait_end how) {
    const dialogue *ended = (dialogue *)item;
    if (how == WAIT_DONE || ended->is_repeat || ended->first.is_response)
        return;
    if (how == WAIT_EVICTED || ended->first.action == ACTION_CREATE)
        run_lose(table->run, how == WAIT_EVICTED ? &dialogue_evicted : &unanswered);
    if (ended->first.action == ACTION_CREATE && !ended->is_doubted)
        add_change((dialogues *)table, CHANGE_UNANSWERED_OPEN, ended->time, ended, 0);
}

dialogues *dialogues_new(timeline *events, size_t most_bytes) {
    static const waiting_kind kind = {sizeof(dialogue), SECONDS(60), end_dialogue};
    dialogues *self = g_new(dialogues, 1);
    *self = (dialogues){{.kind = &kind, .run = events->run, .most_bytes = most_bytes}, events};
    return self;
}

static bool answers(const message *response, const message *request) {
    /* A secondary GTPv1 context is an update with a create's response. */
    if (request->action != ACTION_CREATE)
        return request->action == response->action ||
               (request->added_bearer && response->action == ACTION_CREATE);
    /* Sequence numbers come round again, so the asker's id must agree too. */
    return response->action == ACTION_CREATE &&
           (!request->sender || !response->target || request->sender == response->target);
}

/* NULL when out of memory. */
static dialogue *keep(dialogues *self, dialogue *open, uint64_t key, const envelope *around,
                      const message *heard, uint64_t content) {
    if (open)
        waiting_end(&self->open, &open->wait, WAIT_ABANDONED);
    if (!(open = waiting_add(&self->open, key)))
        return NULL;
    open->asker = heard->is_response ? around->destination : around->source;
    open->answerer = heard->is_response ? around->source : around->destination;
    open->time = self->open.run->now.time;
    open->content = content;
    open->first = *heard;
    return open;
}

/* What is remembered of an exchange that is over: half of each message's hash. */
#define ASKED(content) ((uint64_t)(uint32_t)((content) | 1) << 32)
#define ANSWERED(content) ((uint64_t)(uint32_t)((content) | 1))

static void take_request(dialogues *self, uint64_t key, uint64_t memo, const envelope *around,
                         const message *request, uint64_t content) {
    capture_run *run = self->open.run;
    dialogue *open = waiting_find(&self->open, key);
    if (open && open->content == content) {
        waiting_renew(&self->open, &open->wait, 0);
        return;
    }
    bool is_answered = open && open->first.is_response && answers(&open->first, request);
    int64_t answered = is_answered ? open->time : NO_TIME;
    g_autofree dialogue *overtaker = is_answered && imaxabs(run->now.time - answered) <= OVERTAKING_TIME
                                         ? g_memdup2(open, sizeof *open)
                                         : NULL;
    if (!(open = keep(self, open, key, around, request, content)))
        return;
    open->answered = answered;
    open->is_repeat = is_answered || run_recall(run, memo, COPY_SECONDS) >> 32 << 32 == ASKED(content);
    if (request->action == ACTION_DELETE && !open->is_repeat)
        add_change(self, CHANGE_ASK_END, open->time, open, 0);
    if (overtaker) {
        settle(self, open, &overtaker->first, answered);
        run_remember(run, memo, ASKED(content) | ANSWERED(overtaker->content));
        waiting_end(&self->open, &open->wait, WAIT_DONE);
    }
}

static void take_response(dialogues *self, uint64_t key, uint64_t memo, const envelope *around,
                          const message *response, uint64_t content) {
    capture_run *run = self->open.run;
    dialogue *open = waiting_find(&self->open, key);
    bool is_copy = (uint32_t)run_recall(run, memo, COPY_SECONDS) == ANSWERED(content);
    if (open && !open->first.is_response && answers(response, &open->first)) {
        if (!open->is_repeat || !is_copy) {
            settle(self, open, response, run->now.time);
        } else if (open->answered != NO_TIME && open->answered >= self->events->reached) {
            open->time = open->answered;
            settle(self, open, response, open->answered);
        }
        run_remember(run, memo, ASKED(open->content) | ANSWERED(content));
        waiting_end(&self->open, &open->wait, WAIT_DONE);
    } else if (!is_copy && (open = keep(self, open, key, around, response, content))) {
        settle_unasked(self, open);
        run_remember(run, memo, ANSWERED(content));
    }
}

/* A node that has restarted has lost its sessions, and nobody deletes them (TS 23.007). */
static bool tells_of_restart(capture_run *run, const envelope *around, const message *heard) {
    if (!heard->recovery && heard->action != ACTION_RESTART)
        return false;
    uint64_t key = RECENT_KEY("boot", WORDS(around->source), WORDS(around->destination), heard->protocol,
                              heard->action == ACTION_RESTART ? heard->sequence + 1 : 0);
    if (heard->action == ACTION_RESTART) {
        bool is_copy = run_recall(run, key, COPY_SECONDS);
        run_remember(run, key, 1);
        return !is_copy;
    }
    uint32_t known = (uint32_t)run_recall(run, key, ANY_SECONDS);
    bool has_grown = known && (int32_t)(heard->recovery - known) > 0;
    run_remember(run, key, known && !has_grown ? known : heard->recovery);
    return has_grown;
}

void dialogues_take(dialogues *self, const envelope *around, const message *heard, uint64_t content) {
    capture_run *run = self->open.run;
    session_change *restart = tells_of_restart(run, around, heard)
                                  ? timeline_add(self->events, EVENT_CHANGE, run->now.time, sizeof *restart)
                                  : NULL;
    if (restart)
        *restart =
            (session_change){.kind = CHANGE_RESTART,
                             .path = path_key(self, heard->protocol, around->source, around->destination)};
    if (heard->action == ACTION_ECHO || heard->action == ACTION_RESTART)
        return;
    bool is_response = heard->is_response;
    ip_address asker = is_response ? around->destination : around->source,
               answerer = is_response ? around->source : around->destination;
    uint64_t exchange = (uint64_t)(is_response ? around->destination_port : around->source_port) << 40 |
                        (uint64_t)heard->protocol << 32 | heard->sequence;
    uint64_t memo = RECENT_KEY("talk", WORDS(asker), WORDS(answerer), exchange);
    recent_prefetch(&run->recent, memo);
    (is_response ? take_response : take_request)(self, DIGEST(run, WORDS(asker), WORDS(answerer), exchange),
                                                 memo, around, heard, content);
}

void dialogues_expire(dialogues *self) {
    waiting_expire(&self->open);
}

void dialogues_abandon(dialogues *self) {
    waiting_clear(&self->open);
}

void dialogues_doubt(dialogues *self) {
    for (const GList *link = self->open.ages.head; link; link = link->next) {
        dialogue *each = link->data;
        if (each->first.action == ACTION_CREATE && !each->first.is_response && !each->is_repeat &&
            !each->is_doubted)
            add_change(self, CHANGE_UNANSWERED_OPEN, each->time, each, 0);
        each->is_doubted = true;
    }
}

void dialogues_free(dialogues *self) {
    dialogues_abandon(self);
    g_free(self);
}
