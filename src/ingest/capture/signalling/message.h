/* What a GTP-C, PFCP or RADIUS message says about a session, in terms that all four protocols share. */
#pragma once

#include "ingest/capture/sessions/change.h"
#include "model/radio.h"

typedef enum {
    ACTION_NONE,
    ACTION_CREATE,
    ACTION_UPDATE,
    ACTION_DELETE,
    ACTION_ECHO,    /* only says when the sender started */
    ACTION_RESTART, /* ends all that the two nodes share */
} session_action;

typedef enum { CAUSE_REFUSED, CAUSE_ACCEPTED, CAUSE_NO_SUCH_SESSION } response_cause;

enum { APN_TEXT_SIZE = 64, MOST_TUNNELS = 16 };

/* Makes GTP's one-byte counter grow and wrap as PFCP's 32-bit time does, and never be 0. */
#define RESTART_COUNTER(byte) ((uint32_t)(byte) << 24 | 1)

typedef struct message {
    protocol protocol;
    session_action action;
    request_direction direction;
    bool is_response;
    response_cause cause;
    uint32_t sequence;
    uint32_t recovery;              /* grows when the sender restarts; 0 when it is not said */
    uint64_t target;                /* the receiver's id for the session */
    uint64_t sender;                /* the sender's id for it */
    ip_address sender_addresses[2]; /* where the sender wants later messages */
    uint32_t anchor;                /* the id of facts.gateway, a PGW, for it */
    bool is_serving;                /* the sender is a serving gateway */
    uint8_t bearer;       /* the session's default one, as sessions may share their ids; 0 for any */
    uint8_t added_bearer; /* a secondary GTPv1 context */
    deletion_reach reach;
    bool bad_imei;
    uint64_t downlink_rules; /* PFCP: a bit for each rule, modulo 64, whose tunnel is not uplink */
    struct {
        uint32_t delay, duration, timestamp; /* in seconds */
        uint64_t server_name;                /* a hash */
    } accounting;
    session_facts facts; /* without the APN, which follows */
    char apn[APN_TEXT_SIZE];
    size_t tunnel_count;
    tunnel tunnels[MOST_TUNNELS];
} message;

/* Each fills a zeroed message from the front of `rest`, and leaves there the next message, if one follows.
 * False when it is malformed. A message about something else has ACTION_NONE. */
typedef bool message_decoder(slice *rest, message *out);
message_decoder gtpv1_decode, gtpv2_decode, pfcp_decode, radius_decode;

/* The first byte of GTP with the protocol type set, which GTP' clears. */
static inline bool is_gtpv1(slice bytes) {
    return bytes.size >= 2 && byte_at(bytes, 0) >> 4 == 3;
}

/* Skips the header that GTPv1-C and GTP-U share, with its extensions. */
bool gtpv1_skip_header(slice *rest);

/* Fields that the protocols share. Each leaves a value that it cannot read unknown. */

typedef enum { CELL_IN_AREA, CELL_LTE, CELL_NR } cell_kind;

void read_tbcd_imei(message *out, slice value);
void read_text_imei(message *out, slice value);
/* An IMSI or a phone number, or 0. */
uint64_t tbcd_number(slice value);
uint64_t text_number(slice value);
void read_radio(message *out, radio_numbering numbering, unsigned number);
/* `value` starts with the network's three bytes. */
void read_cell(message *out, cell_kind kind, slice value);
/* DNS labels or dotted text. */
void read_apn(message *out, slice value);
void add_client(message *out, ip_address address);
void add_tunnel(message *out, tunnel added);
/* Takes an IPv4 and then an IPv6 address, each if it is said to be there. */
bool take_addresses(slice *rest, bool has_ipv4, bool has_ipv6, ip_address addresses[2]);
