/* What a GTP-C, PFCP or RADIUS message says about a session, in terms that all four protocols share. */
#pragma once

#include "ingest/capture/address.h"
#include "model/imei.h"

typedef enum { GTPV1, GTPV2, PFCP, RADIUS } protocol;
typedef enum { ACTION_NONE, ACTION_CREATE, ACTION_UPDATE, ACTION_DELETE } session_action;
typedef enum { CAUSE_REFUSED, CAUSE_ACCEPTED, CAUSE_NO_SUCH_SESSION } response_cause;

enum { CELL_TEXT_SIZE = 20, APN_TEXT_SIZE = 64, MOST_TUNNELS = 16 };

/* Zeros and empty texts are unknown. */
typedef struct session_facts {
    client_address addresses[2]; /* IPv4, IPv6 */
    ip_address gateway;          /* the node that owns the address */
    uint64_t subscriber;         /* the IMSI, only ever compared */
    imei handset;
    char cell[CELL_TEXT_SIZE];
    char apn[APN_TEXT_SIZE];
} session_facts;

/* Where a gateway takes a session's uplink packets. */
typedef struct tunnel {
    ip_address gateway;
    uint32_t id;
    uint16_t bearer; /* or the PFCP rule */
} tunnel;

typedef struct message {
    protocol protocol;
    session_action action;
    bool is_response;
    response_cause cause;
    uint32_t sequence;
    uint64_t target;                /* the receiver's id for the session */
    uint64_t sender;                /* the sender's id for it */
    ip_address sender_addresses[2]; /* where the sender wants later messages */
    uint8_t bearer; /* the session's default one, as sessions may share their ids; 0 for any */
    bool bad_imei;
    uint64_t downlink_rules; /* PFCP: a bit for each rule, modulo 64, whose tunnel is not uplink */
    session_facts facts;
    size_t tunnel_count;
    tunnel tunnels[MOST_TUNNELS];
} message;

/* Each fills a zeroed message from the front of `rest`, and leaves there the next message, if one follows.
 * False when it is malformed. A message about something else has ACTION_NONE. */
typedef bool message_decoder(slice *rest, message *out);
message_decoder gtpv1_decode, gtpv2_decode, pfcp_decode, radius_decode;

/* Skips the header that GTPv1-C and GTP-U share, with its extensions. */
bool gtpv1_skip_header(slice *rest);

static inline bool same_handset(const imei *left, const imei *right) {
    return left->size && right->size && !memcmp(left->digits, right->digits, HANDSET_DIGITS);
}

static inline bool other_handset(const imei *left, const imei *right) {
    return left->size && right->size && !same_handset(left, right);
}

/* Fields that the protocols share. Each leaves a value that it cannot read unknown. */

typedef enum { CELL_IN_AREA, CELL_LTE, CELL_NR } cell_kind;

void read_tbcd_imei(message *out, slice value);
void read_text_imei(message *out, slice value);
void read_tbcd_imsi(message *out, slice value);
void read_text_imsi(message *out, slice value);
/* `value` starts with the network's three bytes. */
void read_cell(message *out, cell_kind kind, slice value);
/* DNS labels or dotted text. */
void read_apn(message *out, slice value);
void add_client(message *out, ip_address address);
void add_tunnel(message *out, tunnel added);
/* Takes an IPv4 and then an IPv6 address, each if it is said to be there. */
bool take_addresses(slice *rest, bool has_ipv4, bool has_ipv6, ip_address addresses[2]);
