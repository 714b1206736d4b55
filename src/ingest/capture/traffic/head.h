/* The head of an HTTP/1 request or a SIP message: its first line and its header fields. */
#pragma once

#include "model/imei.h"

typedef struct request_head {
    slice text;      /* up to and with the empty line */
    bool is_whole;   /* otherwise the fields are those that are known to have ended */
    bool is_request; /* of HTTP, or a REGISTER; false while that is not yet known */
    bool is_sip, is_chunked;
    slice host, agent; /* a folded value keeps its line breaks */
    slice call_id, call_sequence;
    imei instance; /* from a SIP Contact */
    uint32_t body_size;
} request_head;

/* Whether the bytes start with a method or with SIP's version and then a space, or are too few to tell. */
bool head_may_start(slice bytes);
/* False when the bytes are not the start of a head. */
bool head_parse(slice bytes, request_head *out);
/* Whether the bytes hold the empty line that ends a head. */
bool head_ends_in(slice bytes);
/* The size on the line that starts a chunk (RFC 9112, 7.1). False when there is none. */
bool chunk_size_parse(slice line, uint32_t *size);
