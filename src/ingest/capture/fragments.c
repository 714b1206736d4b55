#include "ingest/capture/fragments.h"

#include "ingest/capture/tables/assembly.h"
#include "ingest/capture/tables/waiting.h"

/* IPv4 has 65,536 ids. An older fragment might belong to an earlier datagram with the same id. */
enum { FURTHEST_PACKETS = 60000 };

struct fragments {
    waiting datagrams;
};

typedef struct datagram {
    waiter wait;
    assembly parts;
    size_t size; /* 0 until its last fragment comes */
    uint64_t first_packet;
} datagram;

static const loss_reason incomplete = {"datagram", {"a fragment of it is not in the capture", true}, SKIPPED};
static const loss_reason bad_fragment = {"packet", {"malformed IP fragment", false}, SKIPPED};
static const loss_reason datagram_evicted = {
    "datagram", {"the fragment table is full; give it more with --memory", false}, EVICTED};

static void end_datagram(waiting *table, waiter *item, wait_end how) {
    datagram *ended = (datagram *)item;
    table->run->out_of_memory |= ended->parts.bytes.failed;
    buffer_free(&ended->parts.bytes);
    if (how != WAIT_DONE)
        run_lose(table->run, how == WAIT_EVICTED ? &datagram_evicted : &incomplete);
}

fragments *fragments_new(capture_run *run, size_t most_bytes) {
    static const waiting_kind kind = {sizeof(datagram), SECONDS(30), end_datagram};
    fragments *self = g_new(fragments, 1);
    self->datagrams = (waiting){.kind = &kind, .run = run, .most_bytes = most_bytes};
    return self;
}

static bool add_to(const capture_run *run, datagram *open, fragment place, slice bytes) {
    size_t end = place.offset + bytes.size;
    if (run->packets - open->first_packet > FURTHEST_PACKETS ||
        (open->size && (place.is_last ? end != open->size : end > open->size)) ||
        !assembly_add(&open->parts, place.offset, bytes))
        return false;
    if (place.is_last)
        open->size = end;
    return true;
}

bool fragments_add(fragments *self, const envelope *around, fragment place, slice bytes, buffer *whole) {
    waiting *table = &self->datagrams;
    if (around->is_cut || !bytes.size || place.offset + bytes.size > LONGEST_ASSEMBLY) {
        run_lose_malformed(table->run, around->is_cut, &bad_fragment);
        return false;
    }
    uint64_t key = DIGEST(table->run, WORDS(around->source), WORDS(around->destination), place.id,
                          place.next_header, WORDS(around->tunnel.gateway), around->tunnel.id);
    datagram *open = waiting_find(table, key);
    if (!open || !add_to(table->run, open, place, bytes)) {
        if (open)
            waiting_end(table, &open->wait, WAIT_ABANDONED);
        if (!(open = waiting_add(table, key)))
            return false;
        open->first_packet = table->run->packets;
        add_to(table->run, open, place, bytes);
    }
    if (!open->size || assembly_from(&open->parts, 0).size < open->size) {
        waiting_renew(table, &open->wait, open->parts.bytes.capacity);
        return false;
    }
    /* Decoding it may evict from this table, so the bytes leave it first. */
    *whole = open->parts.bytes;
    whole->size = open->size;
    open->parts.bytes = (buffer){0};
    waiting_end(table, &open->wait, WAIT_DONE);
    return true;
}

void fragments_abandon(fragments *self) {
    waiting_clear(&self->datagrams);
}

void fragments_free(fragments *self) {
    fragments_abandon(self);
    g_free(self);
}
