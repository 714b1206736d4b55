#include "ingest/capture/signalling/signalling.h"

#include "base/memory.h"
#include "ingest/capture/signalling/accounting.h"
#include "ingest/capture/signalling/dialogues.h"
#include "ingest/capture/tables/registry.h"

enum { PORT_OLD_RADIUS = 1646, PORT_RADIUS = 1813, PORT_GTP_C = 2123, PORT_PFCP = 8805 };
enum { MOST_APNS = 100000 };

struct signalling {
    timeline *events;
    dialogues *dialogues;
    registry apns;
    arena apn_texts;
};

static const loss_reason bad_gtpv1 = {"packet", {"malformed GTPv1-C message", false}, SKIPPED};
static const loss_reason bad_gtpv2 = {"packet", {"malformed GTPv2-C message", false}, SKIPPED};
static const loss_reason bad_pfcp = {"packet", {"malformed PFCP message", false}, SKIPPED};
static const loss_reason bad_radius = {"packet", {"malformed RADIUS message", false}, SKIPPED};
static const loss_reason bad_imei = {"IMEI", {"it is not 14 to 16 digits", false}, SKIPPED};
static const loss_reason many_apns = {"APN", {"the capture has named 100,000 others", false}, SKIPPED};

signalling *signalling_new(timeline *events, size_t most_bytes) {
    signalling *self = g_new(signalling, 1);
    *self = (signalling){.events = events, .dialogues = dialogues_new(events, most_bytes)};
    return self;
}

static const char *intern_apn(signalling *self, const char *name) {
    capture_run *run = self->events->run;
    uint64_t words[APN_TEXT_SIZE / 8];
    slice text = slice_of(name);
    memcpy(words, name, sizeof words);
    uint64_t key = run_digest(run, words, text.size);
    char *known = registry_find(&self->apns, key, &(size_t){0});
    if (known)
        return known;
    if (self->apns.count == MOST_APNS)
        run_lose(run, &many_apns);
    else if (!(known = arena_copy(&self->apn_texts, text)) || !registry_add(&self->apns, key, known))
        run->out_of_memory = true;
    return known;
}

static void take_messages(signalling *self, const envelope *around, slice bytes, message_decoder *decode,
                          const loss_reason *malformed) {
    capture_run *run = self->events->run;
    while (bytes.size) {
        message heard = {0};
        slice whole = bytes;
        if (!decode(&bytes, &heard)) {
            /* An echo that cannot be read is more often other traffic on the port, and costs nothing. */
            if (heard.action != ACTION_ECHO)
                run_lose_malformed(run, around->is_cut, malformed);
            return;
        }
        if (!heard.action)
            continue;
        if (heard.bad_imei)
            run_lose(run, &bad_imei);
        if (heard.apn[0])
            heard.facts.apn = intern_apn(self, heard.apn);
        uint64_t content = XXH3_64bits(whole.data, whole.size - bytes.size);
        if (heard.protocol == RADIUS)
            accounting_take(self->events, around, &heard, content);
        else
            dialogues_take(self->dialogues, around, &heard, content);
    }
}

bool signalling_take(signalling *self, const envelope *around, slice payload) {
    unsigned from = around->source_port, to = around->destination_port;
    if (to == PORT_GTP_C || from == PORT_GTP_C) {
        if (is_gtpv1(payload))
            take_messages(self, around, payload, gtpv1_decode, &bad_gtpv1);
        else if (payload.size && byte_at(payload, 0) >> 5 == 2)
            take_messages(self, around, payload, gtpv2_decode, &bad_gtpv2);
    } else if (to == PORT_RADIUS || to == PORT_OLD_RADIUS) {
        take_messages(self, around, payload, radius_decode, &bad_radius);
    } else if (to == PORT_PFCP || from == PORT_PFCP) {
        take_messages(self, around, payload, pfcp_decode, &bad_pfcp);
    } else {
        return false;
    }
    return true;
}

void signalling_expire(signalling *self) {
    dialogues_expire(self->dialogues);
}

void signalling_abandon(signalling *self) {
    dialogues_abandon(self->dialogues);
}

void signalling_doubt(signalling *self) {
    dialogues_doubt(self->dialogues);
}

void signalling_free(signalling *self) {
    dialogues_free(self->dialogues);
    registry_free(&self->apns);
    arena_free(&self->apn_texts);
    g_free(self);
}
