/* Pairs each request with its response. */
#include "ingest/capture/exchange.h"
#include "ingest/capture/state.h"

typedef struct dialogue {
    waiter wait;
    message request;
} dialogue;

static const loss_reason unanswered = {
    "session", {"the response to its request is not in the capture", true}, false};
static const loss_reason dialogue_evicted = {
    "signalling request", {"too many await a response; give them more with --memory", false}, true};
static const loss_reason bad_imei = {"IMEI", {"it is not 14 to 16 digits", false}, false};

static void end_dialogue(capture *self, waiter *item, wait_end how) {
    const message *request = &((dialogue *)item)->request;
    if (how == WAIT_EVICTED)
        capture_lose(self, &dialogue_evicted);
    if (how == WAIT_ABANDONED && request->action == ACTION_CREATE) {
        capture_lose(self, &unanswered);
        list_stray_handset(self, request, item->time);
    }
}

const waiting_kind dialogue_kind = {sizeof(dialogue), SECONDS(60), end_dialogue};

static void take_accounting(capture *self, const packet *around, const message *heard) {
    ip_address gateway = address_is_set(heard->facts.gateway) ? heard->facts.gateway : around->source;
    if (heard->action == ACTION_DELETE)
        begin_deletion(self, heard, gateway);
    settle_exchange(self, &(exchange){heard, heard, gateway, gateway});
}

static void take_question(capture *self, const packet *around, const message *request) {
    if (request->action == ACTION_DELETE)
        begin_deletion(self, request, around->destination);
    uint64_t key = DIGEST(self, WORDS(around->source), WORDS(around->destination), around->source_port,
                          request->sequence, request->protocol);
    dialogue *open = waiting_find(&self->dialogues, key);
    if (open)
        waiting_renew(&self->dialogues, &open->wait, 0);
    else
        open = waiting_add(&self->dialogues, key);
    if (open)
        open->request = *request;
}

static bool answers(const message *response, const message *request) {
    if (request->action !=
        ACTION_CREATE) /* A secondary GTPv1 context is an update with a create's response. */
        return request->action == response->action ||
               (request->action == ACTION_UPDATE && request->protocol == GTPV1 &&
                response->action == ACTION_CREATE);
    /* Sequence numbers come round again, so the asker's id must agree too. */
    return response->action == ACTION_CREATE &&
           (!request->sender || !response->target || request->sender == response->target);
}

static void take_answer(capture *self, const packet *around, const message *response) {
    dialogue *open = waiting_find(&self->dialogues,
                                  DIGEST(self, WORDS(around->destination), WORDS(around->source),
                                         around->destination_port, response->sequence, response->protocol));
    exchange answered = {NULL, response, around->destination, around->source};
    if (open && answers(response, &open->request)) {
        answered.request = &open->request;
        settle_exchange(self, &answered);
        waiting_end(&self->dialogues, &open->wait, WAIT_DONE);
    } else if (response->action == ACTION_CREATE && response->sender) {
        /* The handset is unknown, but its address and tunnel are no longer anyone else's. */
        message unseen = {.protocol = response->protocol,
                          .action = ACTION_CREATE,
                          .sequence = response->sequence,
                          .bearer = response->bearer};
        answered.request = &unseen;
        settle_exchange(self, &answered);
    }
}

void take_message(capture *self, const packet *around, const message *heard) {
    if (heard->bad_imei)
        capture_lose(self, &bad_imei);
    if (heard->protocol == RADIUS)
        take_accounting(self, around, heard);
    else if (heard->is_response)
        take_answer(self, around, heard);
    else
        take_question(self, around, heard);
}
