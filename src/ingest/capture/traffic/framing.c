#include "ingest/capture/traffic/framing.h"

enum {
    PORT_DNS = 53,
    SHORTEST_DNS = 12,
    LONGEST_QUESTION = 4096,
    FIRST_LINE_BYTES = 48,
    LONGEST_CHUNK_LINE = 4096
};

static const loss_reason in_http2 = {"connection", {"HTTP/2 is not read", true}, SKIPPED};

static bool is_dns(const request_log *log, const envelope *around) {
    return log->wants_hosts && around->destination_port == PORT_DNS;
}

/* After its length (RFC 7766, 8), an id, the flags of a query, and a count of one question. */
static bool question_may_start(slice bytes) {
    return (bytes.size < 2 || (be16(bytes, 0) >= SHORTEST_DNS && be16(bytes, 0) <= LONGEST_QUESTION)) &&
           (bytes.size < 8 || (byte_at(bytes, 4) < 8 && be16(bytes, 6) == 1));
}

bool frame_may_start(const request_log *log, const envelope *around, slice bytes) {
    return head_may_start(bytes) || (log->wants_hosts && hello_may_start(bytes)) ||
           (is_dns(log, around) && bytes.size && question_may_start(bytes));
}

bool frame_is_request(const request_log *log, const envelope *around, slice bytes) {
    request_head head;
    if (head_parse(bytes, &head))
        return head.is_request;
    return bytes.size >= 8 && frame_may_start(log, around, bytes);
}

static uint64_t hello_key(const envelope *around) {
    return RECENT_KEY("helo", WORDS(around->source), WORDS(around->destination), PORTS(around),
                      around->tunnel.id);
}

void frame_pass_hello(request_log *log, const envelope *around, uint32_t position) {
    run_remember(log->events->run, hello_key(around), (uint64_t)position << 1 | 1);
}

bool frame_may_follow_hello(request_log *log, const envelope *around, slice bytes) {
    enum { CHANGE_CIPHER = 0x1403, APPLICATION_DATA = 0x1703 };
    if (!log->wants_hosts || around->destination_port >= around->source_port)
        return false;
    uint64_t passed = run_recall(log->events->run, hello_key(around), ANY_SECONDS);
    if (passed && around->sequence - (uint32_t)(passed >> 1) < 1U << 30)
        return false;
    if (bytes.size < 5 || (be16(bytes, 0) != CHANGE_CIPHER && be16(bytes, 0) != APPLICATION_DATA) ||
        byte_at(bytes, 2) > 4)
        return true;
    frame_pass_hello(log, around, around->sequence);
    return false;
}

/* Each of these takes one part of a stream. It is false when it needs more bytes, or finds none that it
 * knows. */

static bool move_on(frame_place *place, size_t size, uint32_t body_size, frame_stage stage) {
    uint32_t end = place->next + (uint32_t)size;
    *place = (frame_place){end + body_size, place->stage == AT_MESSAGE ? end : place->body, stage};
    return stage != AT_UNKNOWN;
}

static bool take_hello(request_log *log, const envelope *around, frame_place *place, slice bytes,
                       bool is_cut) {
    host_name name;
    name_status status = hello_server_name(bytes, &name);
    if (status == NAME_UNFINISHED && !is_cut)
        return false;
    if (status == NAME_OTHER_MESSAGE)
        return move_on(place, 0, 0, AT_UNKNOWN);
    requests_add_hello(log, around, place->next, status, &name);
    frame_pass_hello(log, around, place->next + 1);
    return move_on(place, bytes.size, 0, AT_UNKNOWN);
}

static bool take_question(request_log *log, const envelope *around, frame_place *place, slice bytes,
                          bool is_cut) {
    if (!question_may_start(bytes))
        return move_on(place, 0, 0, AT_UNKNOWN);
    if (bytes.size < 2 || (bytes.size < 2 + be16(bytes, 0) && !is_cut))
        return false;
    requests_add_question(log, around, place->next, first_bytes(slice_from(bytes, 2), be16(bytes, 0)));
    return move_on(place, 2 + be16(bytes, 0), 0, AT_MESSAGE);
}

static bool take_head(request_log *log, const envelope *around, frame_place *place, slice bytes,
                      bool is_cut) {
    request_head head;
    if (!head_parse(bytes, &head)) {
        if (slice_starts(bytes, SLICE("PRI * HTTP/2.0")))
            run_lose(log->events->run, &in_http2);
        return move_on(place, 0, 0, AT_UNKNOWN);
    }
    if (!head.is_whole && !is_cut)
        return false;
    requests_add_head(log, around, place->next, &head);
    if (!head.is_whole || head.is_chunked)
        return move_on(place, head.text.size, 0, head.is_whole ? AT_CHUNK : AT_UNKNOWN);
    return move_on(place, head.text.size, head.body_size, AT_MESSAGE);
}

static bool take_chunk_line(frame_place *place, slice bytes) {
    const char *end = memchr(bytes.data, '\n', MIN(bytes.size, LONGEST_CHUNK_LINE));
    if (!end)
        return bytes.size >= LONGEST_CHUNK_LINE && move_on(place, 0, 0, AT_UNKNOWN);
    size_t size = (size_t)(end + 1 - bytes.data);
    slice line = slice_take_line(&bytes);
    uint32_t chunk_size = 0;
    if (place->stage == AT_TRAILER)
        return move_on(place, size, 0, line.size ? AT_TRAILER : AT_MESSAGE);
    if (line.size && !chunk_size_parse(line, &chunk_size))
        return move_on(place, 0, 0, AT_UNKNOWN);
    /* An empty line is the end of the chunk before. */
    return move_on(place, size, chunk_size, line.size && !chunk_size ? AT_TRAILER : AT_CHUNK);
}

static bool take_part(request_log *log, const envelope *around, frame_place *place, slice bytes,
                      bool is_cut) {
    if (place->stage != AT_MESSAGE)
        return take_chunk_line(place, bytes);
    if (log->wants_hosts && hello_may_start(bytes))
        return take_hello(log, around, place, bytes, is_cut);
    if (is_dns(log, around) && !head_may_start(bytes))
        return take_question(log, around, place, bytes, is_cut);
    if (bytes.data[0] == '\r' || bytes.data[0] == '\n')
        return move_on(place, 1, 0, AT_MESSAGE);
    return take_head(log, around, place, bytes, is_cut);
}

void frame_messages(request_log *log, const envelope *around, frame_place *place, slice bytes, bool is_cut) {
    uint32_t first = place->next;
    while (place->next - first < bytes.size &&
           take_part(log, around, place, slice_from(bytes, place->next - first), is_cut)) {
    }
}

bool frame_may_advance(frame_place place, slice bytes, size_t known) {
    if (bytes.size <= known)
        return false;
    return known < FIRST_LINE_BYTES || place.stage != AT_MESSAGE || !head_may_start(bytes) ||
           head_ends_in(slice_from(bytes, known - 2));
}
