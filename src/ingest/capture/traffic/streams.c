/* A message that fits its segment needs no state, so the table holds only flows that are in the middle of
 * one, and bytes that may have overtaken the start of one.
 *
 * A flow is read at a few places at once. A segment that comes after a gap and starts a message cannot wait
 * for the gap, which may never fill, so it opens a place of its own. When an earlier place reaches it, the
 * two merge, and what both have read counts once, as any copy does. */
#include "ingest/capture/traffic/streams.h"

#include "ingest/capture/tables/assembly.h"
#include "ingest/capture/tables/waiting.h"
#include "ingest/capture/traffic/framing.h"

enum {
    SNIFFED_BYTES = 48,
    FIRST_CLIENT_PORT = 1024,
    PORT_SIP = 5060,
    MOST_PLACES = 6,
    LONGEST_STRAY_HELLO = 8192
};

struct streams {
    waiting flows;
    request_log *log;
};

typedef struct reading {
    frame_place place;
    uint32_t known;  /* how many bytes from there it has looked at */
    bool is_request; /* those start one that has not been taken */
} reading;

typedef struct flow {
    waiter wait;
    assembly held;
    size_t count;
    reading readings[MOST_PLACES]; /* in the stream's order */
} flow;

static const loss_reason unfinished = {
    "request", {"the end of its head is not in the capture", true}, SKIPPED};
static const loss_reason too_long = {"request", {"its head is longer than 64 KiB", false}, SKIPPED};
static const loss_reason flow_evicted = {
    "request", {"the flow table is full; give it more with --memory", false}, EVICTED};

static int64_t distance(uint32_t from, uint32_t to) {
    return (int32_t)(to - from);
}

static void remove_reading(flow *open, size_t index) {
    memmove(&open->readings[index], &open->readings[index + 1], (--open->count - index) * sizeof(reading));
}

static void abandon_reading(streams *self, flow *open, size_t index, const loss_reason *reason) {
    if (open->readings[index].is_request)
        requests_lose(self->log, reason);
    remove_reading(open, index);
}

static void end_flow(waiting *table, waiter *item, wait_end how) {
    flow *ended = (flow *)item;
    while (ended->count)
        abandon_reading((streams *)table, ended, 0, how == WAIT_EVICTED ? &flow_evicted : &unfinished);
    table->run->out_of_memory |= ended->held.bytes.failed;
    buffer_free(&ended->held.bytes);
}

streams *streams_new(request_log *log, size_t most_bytes) {
    static const waiting_kind kind = {sizeof(flow), SECONDS(60), end_flow};
    streams *self = g_new(streams, 1);
    *self = (streams){{.kind = &kind, .run = log->events->run, .most_bytes = most_bytes}, log};
    return self;
}

static bool uses_sip_port(const envelope *around) {
    return around->destination_port == PORT_SIP || around->source_port == PORT_SIP;
}

static bool may_be_header_text(const envelope *around, slice bytes) {
    if (around->source_port < FIRST_CLIENT_PORT || slice_starts(bytes, SLICE("HTTP/1.1 ")) ||
        slice_starts(bytes, SLICE("HTTP/1.0 ")))
        return false;
    for (size_t index = 0; index < MIN(bytes.size, SNIFFED_BYTES); index++)
        if (byte_at(bytes, index) < ' ' && !g_ascii_isspace(bytes.data[index]))
            return uses_sip_port(around);
    return true;
}

/* Where a message may start in a segment that continues none, or NULL. */
static const char *find_start(const streams *self, const envelope *around, slice bytes) {
    slice rest = bytes;
    while (!frame_may_start(self->log, around, rest) && rest.size &&
           (rest.data[0] == '\r' || rest.data[0] == '\n'))
        rest = slice_from(rest, 1);
    if (frame_may_start(self->log, around, rest))
        return rest.data;
    /* A connection to a registrar lasts for days, so a capture may begin in the middle of its message. */
    const slice sign = SLICE("REGISTER sip");
    return uses_sip_port(around) ? memmem(bytes.data, bytes.size, sign.data, sign.size) : NULL;
}

static void add_reading(streams *self, flow *open, frame_place place) {
    if (open->count == MOST_PLACES) {
        size_t least = 0;
        while (least < MOST_PLACES && open->readings[least].is_request)
            least++;
        abandon_reading(self, open, least % MOST_PLACES, &unfinished);
    }
    size_t index = open->count++;
    for (; index && distance(place.next, open->readings[index - 1].place.next) > 0; index--)
        open->readings[index] = open->readings[index - 1];
    open->readings[index] = (reading){.place = place};
}

/* What contradicts the bytes held comes from a later connection, or is too far on: the newer bytes stay. */
static void hold(streams *self, flow *open, uint32_t position, slice bytes) {
    if (assembly_add(&open->held, position, bytes))
        return;
    while (open->count) {
        reading *first = &open->readings[0];
        assembly_drop_before(&open->held, first->place.next);
        if (distance(first->place.next, position) >= 0 && assembly_add(&open->held, position, bytes))
            return;
        abandon_reading(self, open, 0,
                        first->known + bytes.size > LONGEST_ASSEMBLY ? &too_long : &unfinished);
    }
    assembly_clear(&open->held);
    assembly_add(&open->held, position, bytes);
}

/* A place at the end of a body stays, so that a copy of the body's segments is not taken for messages. */
static bool is_spent(const reading *each) {
    return each->place.stage == AT_UNKNOWN ||
           (each->place.stage == AT_MESSAGE && !each->known && each->place.body == each->place.next);
}

/* For a request that spanned segments, so that a copy of its first is not counted as unfinished. */
static uint64_t taken_key(const envelope *around, uint32_t position) {
    return RECENT_KEY("took", WORDS(around->source), WORDS(around->destination),
                      PORTS(around) << 32 | position);
}

static void read_on(streams *self, flow *open, const envelope *around, reading *each, uint32_t segment_end) {
    uint32_t from = each->place.next;
    slice text = assembly_from(&open->held, from);
    bool is_cut = around->is_cut && text.size && from + (uint32_t)text.size == segment_end;
    if (!is_cut && !frame_may_advance(each->place, text, each->known)) {
        each->known = (uint32_t)text.size;
        return;
    }
    frame_messages(self->log, around, &each->place, text, is_cut);
    if (each->place.next != from)
        run_remember(self->flows.run, taken_key(around, from), 1);
    text = slice_from(text, MIN(text.size, each->place.next - from));
    each->known = (uint32_t)text.size;
    each->is_request = each->place.stage == AT_MESSAGE && frame_is_request(self->log, around, text) &&
                       !run_recall(self->flows.run, taken_key(around, each->place.next), COPY_SECONDS);
}

/* Reads on at every place. True when one of them has made sense of the byte at `position`. */
static bool advance(streams *self, flow *open, const envelope *around, uint32_t position,
                    uint32_t segment_end) {
    bool is_understood = false;
    for (size_t index = 0; index < open->count;) {
        reading *each = &open->readings[index];
        uint32_t from = each->place.next;
        read_on(self, open, around, each, segment_end);
        uint32_t next = each->place.next;
        bool is_lost = each->place.stage == AT_UNKNOWN;
        is_understood |=
            distance(from, position) >= 0 && distance(position, next + (is_lost ? 0 : each->known)) > 0;
        while (index + 1 < open->count && distance(open->readings[index + 1].place.next, next) >= is_lost)
            remove_reading(open, index + 1);
        if (!index && next != from && distance(from, open->held.base) >= 0)
            assembly_drop_before(&open->held, next);
        if (is_spent(each))
            remove_reading(open, index);
        else
            index++;
    }
    return is_understood;
}

/* Takes off what belongs to a body. True when a place waits for the rest, now or after a gap. */
static bool skip_bodies(const flow *open, uint32_t *position, slice *bytes) {
    bool is_awaited = false;
    for (const reading *each = open->readings; each < open->readings + open->count; each++) {
        if (*position - each->place.body < each->place.next - each->place.body) {
            size_t size = MIN(bytes->size, each->place.next - *position);
            *bytes = slice_from(*bytes, size);
            *position += (uint32_t)size;
        }
        int64_t ahead = distance(each->place.next, *position);
        is_awaited |= ahead + (int64_t)bytes->size > 0 && ahead <= LONGEST_ASSEMBLY;
    }
    return is_awaited;
}

static bool may_matter(streams *self, flow *open, const envelope *around, slice bytes) {
    if (frame_may_start(self->log, around, bytes) || (!around->is_cut && may_be_header_text(around, bytes)))
        return true;
    if (around->is_cut || !frame_may_follow_hello(self->log, around, bytes))
        return around->is_cut && find_start(self, around, bytes);
    if (open && open->held.bytes.size >= LONGEST_STRAY_HELLO)
        frame_pass_hello(self->log, around, around->sequence);
    return true;
}

static void settle(streams *self, flow *open) {
    if (!open->count && !open->held.run_count) {
        waiting_end(&self->flows, &open->wait, WAIT_DONE);
        return;
    }
    if (!open->held.run_count && !open->held.bytes.failed)
        buffer_free(&open->held.bytes);
    waiting_renew(&self->flows, &open->wait, open->held.bytes.capacity);
}

static void continue_flow(streams *self, flow *open, const envelope *around, uint32_t position, slice bytes) {
    uint32_t end = position + (uint32_t)bytes.size;
    hold(self, open, position, bytes);
    const char *start = advance(self, open, around, position, end) ? NULL : find_start(self, around, bytes);
    if (start) {
        uint32_t place = position + (uint32_t)(start - bytes.data);
        hold(self, open, position, bytes);
        add_reading(self, open, (frame_place){place, place, AT_MESSAGE});
        advance(self, open, around, position, end);
    }
    settle(self, open);
}

/* The usual case, without a copy. False when the segment starts no message after all. */
static bool start_flow(streams *self, uint64_t key, const envelope *around, slice bytes) {
    frame_place place = {around->sequence, around->sequence, AT_MESSAGE};
    frame_messages(self->log, around, &place, bytes, around->is_cut);
    size_t used = place.next - around->sequence;
    if (place.stage == AT_UNKNOWN || (used == bytes.size && place.stage == AT_MESSAGE))
        return used;
    flow *open = waiting_add(&self->flows, key);
    if (open) {
        add_reading(self, open, place);
        hold(self, open, place.next, slice_from(bytes, MIN(used, bytes.size)));
        advance(self, open, around, place.next, around->sequence + (uint32_t)bytes.size);
        settle(self, open);
    }
    return true;
}

void streams_take(streams *self, const envelope *around, slice payload) {
    bool starts = frame_may_start(self->log, around, payload);
    if (!self->flows.keys.count && !starts && (!payload.size || !may_matter(self, NULL, around, payload)))
        return;
    uint64_t key = DIGEST(self->flows.run, WORDS(around->source), WORDS(around->destination), PORTS(around),
                          around->tunnel.id, around->tunnel.gateway.low);
    flow *open = waiting_find(&self->flows, key);
    if (open && around->is_syn) {
        waiting_end(&self->flows, &open->wait, WAIT_ABANDONED);
        open = NULL;
    }
    if (!payload.size || (!open && starts && start_flow(self, key, around, payload)))
        return;
    uint32_t position = around->sequence;
    bool is_awaited = open && skip_bodies(open, &position, &payload);
    if (open && !payload.size)
        settle(self, open);
    else if ((is_awaited || may_matter(self, open, around, payload)) &&
             (open || (open = waiting_add(&self->flows, key))))
        continue_flow(self, open, around, position, payload);
}

void streams_abandon(streams *self) {
    waiting_clear(&self->flows);
}

void streams_free(streams *self) {
    streams_abandon(self);
    g_free(self);
}
