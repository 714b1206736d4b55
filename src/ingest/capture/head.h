/* The head of an HTTP/1 or SIP request: its first line and its header fields. */
#pragma once

#include "model/imei.h"

typedef struct request_head {
    slice text;    /* up to and with the empty line */
    bool is_whole; /* otherwise the fields are those that are known to have ended */
    bool is_sip, is_register;
    slice host, agent; /* a folded value keeps its line breaks */
    slice call_id, call_sequence;
    imei instance; /* from a SIP Contact */
    uint64_t body_size;
} request_head;

typedef enum { START_NO, START_PERHAPS, START_YES } head_start;

/* Whether the bytes start with a method and a space, or are too few to tell. */
head_start head_starts(slice bytes);
/* False when the bytes are not the start of a request. */
bool head_parse(slice bytes, request_head *out);
/* Whether the bytes hold the empty line that ends a head. */
bool head_ends_in(slice bytes);
