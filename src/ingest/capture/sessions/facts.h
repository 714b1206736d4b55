/* What signalling says of a session. Zeros and empty texts are unknown. */
#pragma once

#include "ingest/capture/address.h"
#include "model/imei.h"

typedef enum { GTPV1, GTPV2, PFCP, RADIUS } protocol;

enum { CELL_TEXT_SIZE = 20 };

/* The two numbers are only ever compared. */
typedef struct subscriber_ids {
    uint64_t imsi, msisdn;
    imei handset;
} subscriber_ids;

typedef struct whereabouts {
    char cell[CELL_TEXT_SIZE];
    uint8_t radio;  /* a radio_type */
    bool has_radio; /* also for Wi-Fi, whose type is unknown */
} whereabouts;

typedef struct session_facts {
    client_address addresses[2]; /* IPv4, IPv6 */
    ip_address gateway;          /* the node that owns the address */
    const char *apn;             /* interned; NULL when unknown */
    subscriber_ids who;
    whereabouts place;
    bool apn_is_instance; /* it is a PFCP Network Instance, which names a pool, but in its own way */
} session_facts;

typedef struct listed_facts {
    imei handset;
    whereabouts place;
    const char *apn; /* or NULL */
    ip_address gateway;
} listed_facts;

/* A session's hold on one address, as one protocol signalled it. */
typedef struct session_row {
    client_address address; /* 0 when the signalling named none */
    int64_t start, end;     /* NO_TIME when it had not ended */
    protocol protocol;
    const listed_facts *facts;
} session_row;

typedef void session_lister(void *context, const session_row *row);

static inline bool same_handset(const imei *left, const imei *right) {
    return left->size && right->size && !memcmp(left->digits, right->digits, HANDSET_DIGITS);
}

/* Of two identities, either of these may hold, or neither. */
static inline bool is_someone_else(const subscriber_ids *left, const subscriber_ids *right) {
    return (left->imsi && right->imsi && left->imsi != right->imsi) ||
           (left->handset.size && right->handset.size && !same_handset(&left->handset, &right->handset));
}

static inline bool is_same_subscriber(const subscriber_ids *left, const subscriber_ids *right) {
    return !is_someone_else(left, right) &&
           ((left->imsi && right->imsi) || (left->handset.size && right->handset.size) ||
            (left->msisdn && left->msisdn == right->msisdn));
}
