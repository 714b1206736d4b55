/* What the headers around a TCP segment or a UDP datagram say. */
#pragma once

#include "ingest/capture/address.h"

/* Where a gateway takes a session's uplink packets. */
typedef struct tunnel {
    ip_address gateway;
    uint32_t id;
    uint16_t bearer; /* or the PFCP rule */
} tunnel;

typedef struct envelope {
    ip_address source, destination;
    tunnel tunnel;
    uint16_t source_port, destination_port;
    uint32_t sequence; /* TCP's */
    bool is_tcp, is_syn;
    bool is_cut;       /* the capture's snap length took its end */
    bool is_tunnelled; /* a subscriber sent or gets it, through GTP-U */
    unsigned depth;
} envelope;

/* For lists of numbers to hash. */
#define WORDS(address) (address).high, (address).low
#define PORTS(around) ((uint64_t)(around)->source_port << 16 | (around)->destination_port)
