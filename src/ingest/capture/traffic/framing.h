/* Cuts the bytes of a TCP stream into messages: HTTP/1 requests with their bodies (RFC 9112, 6 and 7), SIP
 * messages (RFC 3261, 7.5 and 18.3) and, when hosts are wanted, DNS messages and a ClientHello. */
#pragma once

#include "ingest/capture/traffic/requests.h"

typedef enum { AT_MESSAGE, AT_CHUNK, AT_TRAILER, AT_UNKNOWN } frame_stage;

/* A place in a stream, by TCP sequence numbers. */
typedef struct frame_place {
    uint32_t next; /* of the first byte that is not yet used; it may lie beyond those that have come */
    uint32_t body; /* where the body starts that reaches up to there, or `next` */
    frame_stage stage;
} frame_place;

/* Whether a message may start with these bytes. */
bool frame_may_start(const request_log *log, const envelope *around, slice bytes);
/* Takes the whole messages in `bytes`, which start at place->next, and moves on. Of bytes that the snap
 * length cut, it takes what there is. */
void frame_messages(request_log *log, const envelope *around, frame_place *place, slice bytes, bool is_cut);
/* Whether it is worth framing again, now that the bytes after the first `known` have come. */
bool frame_may_advance(frame_place place, slice bytes, size_t known);
/* Whether the bytes are surely the start of a request. */
bool frame_is_request(const request_log *log, const envelope *around, slice bytes);
/* Whether the segment may be the rest of a ClientHello whose start it overtook. */
bool frame_may_follow_hello(request_log *log, const envelope *around, slice bytes);
/* Notes that no ClientHello goes on from that position. */
void frame_pass_hello(request_log *log, const envelope *around, uint32_t position);
