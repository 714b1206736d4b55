/* IP reassembly, outside tunnels and inside them. */
#include "ingest/capture/assembly.h"
#include "ingest/capture/state.h"

/* IPv4 has 65,536 ids. An older fragment might belong to an earlier datagram with the same id. */
enum { FURTHEST_PACKETS = 60000 };

typedef struct datagram {
    waiter wait;
    assembly parts;
    size_t size; /* 0 until its last fragment comes */
    uint64_t first_packet;
} datagram;

static const loss_reason incomplete = {"datagram", {"a fragment of it is not in the capture", true}, false};
static const loss_reason bad_fragment = {"packet", {"malformed IP fragment", false}, false};
static const loss_reason datagram_evicted = {
    "datagram", {"the fragment table is full; give it more with --memory", false}, true};

static void end_datagram(capture *self, waiter *item, wait_end how) {
    datagram *ended = (datagram *)item;
    self->out_of_memory |= ended->parts.bytes.failed;
    buffer_free(&ended->parts.bytes);
    if (how != WAIT_DONE)
        capture_lose(self, how == WAIT_EVICTED ? &datagram_evicted : &incomplete);
}

const waiting_kind fragment_kind = {sizeof(datagram), SECONDS(30), end_datagram};

static bool add_to(const capture *self, datagram *open, fragment place, slice bytes) {
    size_t end = place.offset + bytes.size;
    if (self->packets - open->first_packet > FURTHEST_PACKETS ||
        (open->size && (place.is_last ? end != open->size : end > open->size)) ||
        !assembly_add(&open->parts, place.offset, bytes))
        return false;
    if (place.is_last)
        open->size = end;
    return true;
}

static void decode_whole(capture *self, packet *around, datagram *open, unsigned next_header) {
    slice whole = first_bytes(assembly_from(&open->parts, 0), open->size);
    /* Decoding may evict from this table, so the bytes leave it first. */
    buffer kept = open->parts.bytes;
    open->parts.bytes = (buffer){0};
    waiting_end(&self->fragments, &open->wait, WAIT_DONE);
    decode_ip_payload(self, around, next_header, whole);
    buffer_free(&kept);
}

void take_fragment(capture *self, packet *around, fragment place, slice bytes) {
    if (!place.offset && (around->is_cut || place.is_last)) {
        decode_ip_payload(self, around, place.next_header, bytes);
        return;
    }
    if (around->is_cut || !bytes.size || place.offset + bytes.size > LONGEST_ASSEMBLY) {
        lose_malformed(self, around, &bad_fragment);
        return;
    }
    uint64_t key = DIGEST(self, WORDS(around->source), WORDS(around->destination), place.id,
                          place.next_header, WORDS(around->tunnel.gateway), around->tunnel.id);
    datagram *open = waiting_find(&self->fragments, key);
    if (!open || !add_to(self, open, place, bytes)) {
        if (open)
            waiting_end(&self->fragments, &open->wait, WAIT_ABANDONED);
        if (!(open = waiting_add(&self->fragments, key)))
            return;
        open->first_packet = self->packets;
        add_to(self, open, place, bytes);
    }
    if (open->size && assembly_from(&open->parts, 0).size >= open->size)
        decode_whole(self, around, open, place.next_header);
    else
        waiting_renew(&self->fragments, &open->wait, open->parts.bytes.capacity);
}
