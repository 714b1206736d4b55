/* Finds request heads in TCP. A head that fits its segment needs no state, so the table holds only flows that
 * are in the middle of a request, and text that may have overtaken the start of one. */
#include "ingest/capture/assembly.h"
#include "ingest/capture/head.h"
#include "ingest/capture/state.h"

enum { SNIFFED_BYTES = 48, FIRST_CLIENT_PORT = 1024 };

typedef struct flow {
    waiter wait;
    assembly held;
    bool has_start;
    uint32_t start;     /* of the next head */
    uint32_t body_size; /* the bytes before `start` that are the last request's body */
    bool is_repeat;     /* the head at `start` was taken before */
} flow;

static const loss_reason unfinished = {"request", {"the end of its head is not in the capture", true}, false};
static const loss_reason too_long = {"request", {"its head is longer than 64 KiB", false}, false};
static const loss_reason flow_evicted = {
    "request", {"the flow table is full; give it more with --memory", false}, true};

static slice open_head(const flow *open) {
    return open->has_start ? assembly_from(&open->held, open->start) : SLICE("");
}

static void abandon_head(capture *self, flow *open, const loss_reason *reason) {
    if (head_starts(open_head(open)) == START_YES && !open->is_repeat)
        lose_request(self, reason);
    open->has_start = false;
}

static void end_flow(capture *self, waiter *item, wait_end how) {
    flow *ended = (flow *)item;
    if (how != WAIT_DONE)
        abandon_head(self, ended, how == WAIT_EVICTED ? &flow_evicted : &unfinished);
    self->out_of_memory |= ended->held.bytes.failed;
    buffer_free(&ended->held.bytes);
}

const waiting_kind flow_kind = {sizeof(flow), SECONDS(60), end_flow};

static bool may_be_header_text(const packet *around, slice bytes) {
    if (!bytes.size || around->source_port < FIRST_CLIENT_PORT || slice_starts(bytes, SLICE("HTTP/1.1 ")) ||
        slice_starts(bytes, SLICE("HTTP/1.0 ")))
        return false;
    for (size_t index = 0; index < MIN(bytes.size, SNIFFED_BYTES); index++)
        if (byte_at(bytes, index) < ' ' && !g_ascii_isspace(bytes.data[index]))
            return false;
    return true;
}

/* How far the requests in some bytes reach. */
typedef struct progress {
    size_t used; /* more than there are when a body goes on */
    uint32_t body_size;
    bool is_lost; /* what follows is no request, or was cut off */
} progress;

static progress take_requests(capture *self, const packet *around, uint32_t position, slice bytes) {
    progress made = {0};
    while (made.used < bytes.size) {
        if (bytes.data[made.used] == '\r' || bytes.data[made.used] == '\n') {
            made.used++;
            continue;
        }
        request_head head;
        slice rest = slice_from(bytes, made.used);
        made.is_lost = !head_parse(rest, &head);
        if (made.is_lost || (!head.is_whole && !around->is_cut))
            break;
        if (head_starts(rest) == START_YES)
            take_request(self, around, position + (uint32_t)made.used, &head);
        made.is_lost = !head.is_whole;
        made.body_size = (uint32_t)head.body_size;
        made.used += head.text.size + head.body_size;
    }
    return made;
}

static void expect_head(capture *self, flow *open, const packet *around, uint32_t position, progress made) {
    open->has_start = !made.is_lost;
    open->start = position + (uint32_t)made.used;
    open->body_size = made.body_size;
    open->is_repeat = request_was_taken(self, around, open->start);
    assembly_drop_before(&open->held, open->start);
}

/* Takes what is whole, given that the first `searched` bytes held no end of a head. */
static void advance(capture *self, flow *open, const packet *around, size_t searched) {
    slice text = open_head(open);
    size_t from = MIN(searched, text.size) > 2 ? MIN(searched, text.size) - 2 : 0;
    if (text.size && (searched < SNIFFED_BYTES || around->is_cut || head_ends_in(slice_from(text, from)))) {
        progress made = take_requests(self, around, open->start, text);
        if (made.is_lost)
            made.used = text.size;
        if (made.used)
            expect_head(self, open, around, open->start, made);
        if (made.used == text.size && !open->held.run_count) {
            waiting_end(&self->flows, &open->wait, WAIT_DONE);
            return;
        }
    }
    waiting_renew(&self->flows, &open->wait, open->held.bytes.capacity);
}

/* What contradicts the bytes held comes from a later connection, or is too far on: the newer bytes stay. */
static void hold(capture *self, flow *open, uint32_t position, slice bytes) {
    if (assembly_add(&open->held, position, bytes))
        return;
    abandon_head(self, open, open_head(open).size + bytes.size > LONGEST_ASSEMBLY ? &too_long : &unfinished);
    assembly_clear(&open->held);
    assembly_add(&open->held, position, bytes);
}

/* True when the segment belongs to the last body or to the head that is open. */
static bool continue_flow(capture *self, flow *open, const packet *around, slice bytes) {
    int64_t offset = (int32_t)(around->sequence - open->start);
    size_t known = open_head(open).size;
    if (!open->has_start || offset < -(int64_t)open->body_size || offset > (int64_t)known)
        return false;
    if (skip_bytes(&bytes, (size_t)MAX(-offset, 0)))
        hold(self, open, open->start + (uint32_t)MAX(offset, 0), bytes);
    if (!open->has_start)
        return false;
    advance(self, open, around, known);
    return true;
}

static void start_flow(capture *self, flow *open, uint64_t key, const packet *around, slice bytes) {
    progress made = take_requests(self, around, around->sequence, bytes);
    uint32_t next = around->sequence + (uint32_t)made.used;
    if (made.is_lost || (made.used == bytes.size && !(open && assembly_from(&open->held, next).size)))
        return;
    if (open && open_head(open).size && request_was_taken(self, around, next))
        return;
    if (open)
        abandon_head(self, open, &unfinished);
    else if (!(open = waiting_add(&self->flows, key)))
        return;
    if (made.used < bytes.size)
        hold(self, open, next, slice_from(bytes, made.used));
    expect_head(self, open, around, around->sequence, made);
    advance(self, open, around, 0);
}

void take_segment(capture *self, const packet *around, slice bytes, bool is_new_connection) {
    head_start starts = head_starts(bytes);
    bool is_text = starts != START_NO || (!around->is_cut && may_be_header_text(around, bytes));
    if (!is_text && !self->flows.keys.count)
        return;
    uint64_t key = DIGEST(self, WORDS(around->source), WORDS(around->destination), PORTS(around),
                          around->tunnel.id, around->tunnel.gateway.low);
    flow *open = waiting_find(&self->flows, key);
    if (open && is_new_connection) {
        waiting_end(&self->flows, &open->wait, WAIT_ABANDONED);
        open = NULL;
    }
    if ((open && continue_flow(self, open, around, bytes)) || !is_text)
        return;
    if (starts == START_YES || (starts == START_PERHAPS && !(open && open_head(open).size))) {
        start_flow(self, open, key, around, bytes);
    } else if (open || (open = waiting_add(&self->flows, key))) {
        hold(self, open, around->sequence, bytes);
        waiting_renew(&self->flows, &open->wait, open->held.bytes.capacity);
    }
}
