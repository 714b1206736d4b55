/* The host names that encrypted traffic leaves readable: in a TLS ClientHello and in a DNS question. */
#pragma once

#include "base/slice.h"

enum { LONGEST_NAME = 253 };

typedef enum {
    NAME_FOUND,
    NAME_UNFINISHED, /* more bytes would tell */
    NAME_ABSENT,
    NAME_MALFORMED,
    NAME_OTHER_MESSAGE,
} name_status;

typedef struct host_name {
    size_t size;
    char text[LONGEST_NAME];
} host_name;

/* Whether the bytes start a ClientHello's first record, or are too few to tell. */
bool hello_may_start(slice bytes);
/* From the start of a TLS stream. It needs no more than the bytes up to the name's end. */
name_status hello_server_name(slice stream, host_name *out);
name_status dns_question_name(slice message, host_name *out);
/* Whether a UDP payload is a long-header packet that opens a QUIC connection, whose ClientHello is encrypted.
 */
bool is_quic_initial(slice payload);
