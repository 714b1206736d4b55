/* GTPv2-C, on S11, S4, S5, S8, S2a and S2b: 3GPP TS 29.274. */
#include "ingest/capture/signalling/message.h"

enum { HAS_PIGGYBACK = 0x10, HAS_TEID = 0x08 };
enum { FIRST_ACCEPTED = 16, LAST_ACCEPTED = 19, CONTEXT_NOT_FOUND = 64 };
enum { PDN_IPV4 = 1, PDN_IPV6 = 2, PDN_IPV4V6 = 3 };
enum { CREATE_BEARER_REQUEST = 95, DELETE_BEARER_REQUEST = 99 };
enum { OPERATION_INDICATION = 0x08 };

enum {
    IE_IMSI = 1,
    IE_CAUSE = 2,
    IE_RECOVERY = 3,
    IE_APN = 71,
    IE_EBI = 73,
    IE_MEI = 75,
    IE_MSISDN = 76,
    IE_INDICATION = 77,
    IE_PAA = 79,
    IE_RAT_TYPE = 82,
    IE_ULI = 86,
    IE_F_TEID = 87,
    IE_BEARER_CONTEXT = 93,
};

/* F-TEID interface types, a bit each. */
#define BIT(type) ((uint64_t)1 << (type))
#define UPLINK_INTERFACES (BIT(1) | BIT(3) | BIT(5) | BIT(16) | BIT(33) | BIT(37) | BIT(39))
#define PGW_CONTROL_INTERFACES (BIT(7) | BIT(32) | BIT(36))
#define SGW_CONTROL_INTERFACE BIT(11)
/* Why an access is given up while the session goes on: for Wi-Fi, ISR's end, from Wi-Fi, for 5G. */
#define LEAVING_CAUSES (BIT(4) | BIT(5) | BIT(10) | BIT(15))

/* Each response's type follows its request's. */
static const struct {
    uint8_t request;
    session_action action;
} procedures[] = {
    {1, ACTION_ECHO},     /* Echo */
    {32, ACTION_CREATE},  /* Create Session */
    {34, ACTION_UPDATE},  /* Modify Bearer */
    {36, ACTION_DELETE},  /* Delete Session */
    {38, ACTION_UPDATE},  /* Change Notification */
    {95, ACTION_UPDATE},  /* Create Bearer */
    {99, ACTION_DELETE},  /* Delete Bearer */
    {211, ACTION_UPDATE}, /* Modify Access Bearers */
};

typedef struct element {
    unsigned type, instance;
    slice value;
} element;

typedef struct f_teid {
    uint64_t interface;
    uint32_t id;
    ip_address addresses[2];
} f_teid;

static bool take_element(slice *rest, element *out) {
    slice header;
    if (!take_bytes(rest, 4, &header))
        return false;
    out->type = byte_at(header, 0);
    out->instance = byte_at(header, 3) & 0xF;
    return take_bytes(rest, be16(header, 1), &out->value);
}

static bool read_f_teid(slice value, f_teid *out) {
    slice start;
    if (!take_bytes(&value, 5, &start))
        return false;
    unsigned flags = byte_at(start, 0);
    out->interface = BIT(flags & 0x3F);
    out->id = be32(start, 1);
    return take_addresses(&value, flags & 0x80, flags & 0x40, out->addresses);
}

static bool read_control_end(message *out, element field) {
    f_teid end;
    if (!read_f_teid(field.value, &end))
        return false;
    bool is_pgw = end.interface & PGW_CONTROL_INTERFACES;
    if (is_pgw) {
        out->facts.gateway = end.addresses[!address_is_set(end.addresses[0])];
        out->anchor = end.id;
    }
    out->is_serving |= (end.interface & SGW_CONTROL_INTERFACE) != 0;
    /* A PGW names itself only in instance 1. */
    if (!field.instance || (is_pgw && out->is_response && !out->sender)) {
        out->sender = end.id;
        memcpy(out->sender_addresses, end.addresses, sizeof end.addresses);
    }
    return true;
}

static bool read_bearer_context(message *out, slice rest) {
    size_t first = out->tunnel_count;
    uint8_t bearer = 0;
    bool refused = false;
    for (element field; rest.size;) {
        f_teid end = {0};
        if (!take_element(&rest, &field) || (field.type == IE_F_TEID && !read_f_teid(field.value, &end)))
            return false;
        if (field.type == IE_EBI && field.value.size)
            bearer = byte_at(field.value, 0) & 0xF;
        if (field.type == IE_CAUSE && field.value.size)
            refused = byte_at(field.value, 0) > LAST_ACCEPTED;
        for (size_t family = 0; family < 2 && end.interface & UPLINK_INTERFACES; family++)
            add_tunnel(out, (tunnel){end.addresses[family], end.id, 0});
    }
    if (refused)
        out->tunnel_count = first;
    for (size_t index = first; index < out->tunnel_count; index++)
        out->tunnels[index].bearer = bearer;
    if (out->action == ACTION_CREATE && !out->bearer)
        out->bearer = bearer;
    return true;
}

static bool read_paa(message *out, slice value) {
    slice field;
    if (!take_bytes(&value, 1, &field))
        return false;
    unsigned type = byte_at(field, 0) & 7;
    if (type == PDN_IPV6 || type == PDN_IPV4V6) {
        if (!take_bytes(&value, 1 + IPV6_BYTES, &field))
            return false;
        add_client(out, ipv6_at(field, 1));
    }
    if (type == PDN_IPV4 || type == PDN_IPV4V6) {
        if (!take_bytes(&value, IPV4_BYTES, &field))
            return false;
        add_client(out, ipv4_at(field, 0));
    }
    return true;
}

static void read_location(message *out, slice value) {
    enum { CGI, SAI, RAI, TAI, ECGI };
    static const uint8_t sizes[] = {[CGI] = 7, [SAI] = 7, [RAI] = 7, [TAI] = 5, [ECGI] = 7};
    slice flags, part;
    if (!take_bytes(&value, 1, &flags))
        return;
    for (unsigned kind = CGI; kind <= ECGI; kind++) {
        if (!(byte_at(flags, 0) >> kind & 1))
            continue;
        if (!take_bytes(&value, sizes[kind], &part))
            return;
        if (kind != RAI && kind != TAI)
            read_cell(out, kind == ECGI ? CELL_LTE : CELL_IN_AREA, part);
    }
}

static bool read_element(message *out, element field) {
    if (field.type == IE_F_TEID)
        return read_control_end(out, field);
    if (field.instance || !field.value.size)
        return true;
    unsigned first = byte_at(field.value, 0);
    switch (field.type) {
    case IE_IMSI:
        out->facts.who.imsi = tbcd_number(field.value);
        break;
    case IE_MSISDN:
        out->facts.who.msisdn = tbcd_number(field.value);
        break;
    case IE_RECOVERY:
        out->recovery = RESTART_COUNTER(first);
        break;
    case IE_RAT_TYPE:
        read_radio(out, NUMBERS_GTPV2, first);
        break;
    case IE_INDICATION:
        out->reach = MAX(out->reach, first & OPERATION_INDICATION ? REACH_SESSION : REACH_SERVING_GATEWAY);
        break;
    case IE_CAUSE:
        out->cause = first >= FIRST_ACCEPTED && first <= LAST_ACCEPTED ? CAUSE_ACCEPTED
                     : first == CONTEXT_NOT_FOUND                      ? CAUSE_NO_SUCH_SESSION
                                                                       : CAUSE_REFUSED;
        if (first < FIRST_ACCEPTED && LEAVING_CAUSES >> first & 1)
            out->reach = REACH_ACCESS;
        break;
    case IE_APN:
        read_apn(out, field.value);
        break;
    case IE_EBI:
        out->bearer = first & 0xF;
        break;
    case IE_MEI:
        read_tbcd_imei(out, field.value);
        break;
    case IE_ULI:
        read_location(out, field.value);
        break;
    case IE_PAA:
        return read_paa(out, field.value);
    case IE_BEARER_CONTEXT:
        return read_bearer_context(out, field.value);
    }
    return true;
}

bool gtpv2_decode(slice *rest, message *out) {
    unsigned type = rest->size > 1 ? byte_at(*rest, 1) : 0;
    for (size_t index = 0; index < G_N_ELEMENTS(procedures); index++)
        if (type - procedures[index].request < 2) {
            out->action = procedures[index].action;
            out->is_response = type != procedures[index].request;
        }
    slice body, header;
    if (!out->action) {
        rest->size = 0;
        return true;
    }
    bool has_teid = byte_at(*rest, 0) & HAS_TEID;
    if (rest->size < 4 || !take_bytes(rest, 4 + be16(*rest, 2), &body) ||
        !take_bytes(&body, has_teid ? 12 : 8, &header) || (!has_teid && out->action != ACTION_ECHO))
        return false;
    if (!(byte_at(header, 0) & HAS_PIGGYBACK))
        rest->size = 0;
    out->protocol = GTPV2;
    out->target = has_teid ? be32(header, 4) : 0;
    out->sequence = be24(header, header.size - 4);
    unsigned request = type - out->is_response;
    out->direction =
        request == CREATE_BEARER_REQUEST || request == DELETE_BEARER_REQUEST ? FROM_GATEWAY : TO_GATEWAY;
    for (element field; body.size;)
        if (!take_element(&body, &field) || !read_element(out, field))
            return false;
    /* Without the default bearer it deletes only dedicated ones, and the session goes on. */
    if (type == DELETE_BEARER_REQUEST && !out->bearer)
        out->action = ACTION_NONE;
    return true;
}
