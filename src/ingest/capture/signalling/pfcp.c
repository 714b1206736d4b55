/* PFCP, on Sx and N4: 3GPP TS 29.244. */
#include "ingest/capture/signalling/message.h"

enum { VERSION = 1, FOLLOW_ON = 0x04, HAS_SEID = 0x01 };
enum {
    HEARTBEAT_REQUEST = 1,
    HEARTBEAT_RESPONSE = 2,
    SETUP_REQUEST = 5,
    SETUP_RESPONSE = 6,
    RELEASE_REQUEST = 9
};
enum { ESTABLISHMENT_REQUEST = 50, DELETION_RESPONSE = 55 };
/* TS 29.244, 8.2.1: causes from 1 to 63 accept. */
enum { FIRST_REFUSAL = 64, CONTEXT_NOT_FOUND = 65 };
enum { FROM_ACCESS = 0 };

enum {
    IE_CREATE_PDR = 1,
    IE_PDI = 2,
    IE_CREATED_PDR = 8,
    IE_UPDATE_PDR = 9,
    IE_CAUSE = 19,
    IE_SOURCE_INTERFACE = 20,
    IE_F_TEID = 21,
    IE_NETWORK_INSTANCE = 22,
    IE_PDR_ID = 56,
    IE_F_SEID = 57,
    IE_UE_ADDRESS = 93,
    IE_RECOVERY = 96,
    IE_CREATE_ENDPOINT = 127,
    IE_CREATED_ENDPOINT = 128,
    IE_UPDATE_ENDPOINT = 129,
    IE_USER_ID = 141,
    IE_DNN = 159,
    IE_UPDATED_PDR = 256,
    IE_RAT_TYPE = 275,
};

/* A packet detection rule or a traffic endpoint. */
typedef struct rule {
    uint16_t id;
    bool is_downlink;
    uint32_t tunnel_id;
    ip_address gateways[2];
    slice network;
} rule;

static bool take_element(slice *rest, unsigned *type, slice *value) {
    slice header;
    if (!take_bytes(rest, 4, &header))
        return false;
    *type = be16(header, 0);
    return take_bytes(rest, be16(header, 2), value);
}

static bool read_f_teid(rule *out, unsigned flags, slice value) {
    enum { V4 = 0x01, V6 = 0x02, CHOOSE = 0x04 };
    slice id;
    if (flags & CHOOSE)
        return true;
    if (!take_bytes(&value, 4, &id))
        return false;
    out->tunnel_id = be32(id, 0);
    return take_addresses(&value, flags & V4, flags & V6, out->gateways);
}

static bool read_ue_address(message *out, unsigned flags, slice value) {
    enum { V6 = 0x01, V4 = 0x02, CHOOSE_V4 = 0x10, CHOOSE_V6 = 0x20 };
    ip_address addresses[2];
    if (!take_addresses(&value, (flags & (V4 | CHOOSE_V4)) == V4, (flags & (V6 | CHOOSE_V6)) == V6,
                        addresses))
        return false;
    add_client(out, addresses[0]);
    add_client(out, addresses[1]);
    return true;
}

static bool read_rule_part(message *out, rule *found, unsigned type, slice value) {
    if (!value.size)
        return true;
    unsigned first = byte_at(value, 0);
    if (type == IE_PDR_ID && value.size >= 2)
        found->id = (uint16_t)be16(value, 0);
    if (type == IE_SOURCE_INTERFACE)
        found->is_downlink = (first & 0xF) != FROM_ACCESS;
    if (type == IE_NETWORK_INSTANCE)
        found->network = value;
    if (type == IE_F_TEID)
        return read_f_teid(found, first, slice_from(value, 1));
    return type != IE_UE_ADDRESS || read_ue_address(out, first, slice_from(value, 1));
}

/* `network` gets the name of the data network, which stands for the pool when there is no DNN. */
static bool read_rule(message *out, slice rest, slice *network) {
    rule found = {0};
    unsigned type, inner_type;
    for (slice value, inner; rest.size;) {
        if (!take_element(&rest, &type, &value) || !read_rule_part(out, &found, type, value))
            return false;
        while (type == IE_PDI && value.size)
            if (!take_element(&value, &inner_type, &inner) || !read_rule_part(out, &found, inner_type, inner))
                return false;
    }
    if (found.network.size && (found.is_downlink || !network->size))
        *network = found.network;
    if (found.is_downlink && found.id)
        out->downlink_rules |= (uint64_t)1 << found.id % 64;
    for (size_t family = 0; family < 2 && !found.is_downlink; family++)
        add_tunnel(out, (tunnel){found.gateways[family], found.tunnel_id, found.id});
    return true;
}

static bool read_f_seid(message *out, slice value) {
    enum { V6 = 0x01, V4 = 0x02 };
    slice start;
    if (!take_bytes(&value, 9, &start))
        return false;
    out->sender = be64(start, 1);
    return take_addresses(&value, byte_at(start, 0) & V4, byte_at(start, 0) & V6, out->sender_addresses);
}

static bool read_user_id(message *out, slice value) {
    enum { IMSI, IMEI, MSISDN, NAI, SUPI, GPSI, PEI };
    slice flags, length, part;
    if (!take_bytes(&value, 1, &flags))
        return false;
    for (unsigned kind = IMSI; kind <= PEI; kind++) {
        if (!(byte_at(flags, 0) >> kind & 1))
            continue;
        if (!take_bytes(&value, 1, &length) || !take_bytes(&value, byte_at(length, 0), &part))
            return false;
        if (kind == IMSI)
            out->facts.who.imsi = tbcd_number(part);
        if (kind == MSISDN)
            out->facts.who.msisdn = tbcd_number(part);
        if (kind == SUPI && !out->facts.who.imsi && slice_starts(part, SLICE("imsi-")))
            out->facts.who.imsi = text_number(slice_from(part, 5));
        if (kind == IMEI)
            read_tbcd_imei(out, part);
        if (kind == PEI && !out->facts.who.handset.size && slice_starts(part, SLICE("imei")))
            read_text_imei(out, part);
    }
    return true;
}

static bool read_element(message *out, unsigned type, slice value, slice *network) {
    switch (type) {
    case IE_CAUSE:
        if (value.size)
            out->cause = byte_at(value, 0) && byte_at(value, 0) < FIRST_REFUSAL ? CAUSE_ACCEPTED
                         : byte_at(value, 0) == CONTEXT_NOT_FOUND               ? CAUSE_NO_SUCH_SESSION
                                                                                : CAUSE_REFUSED;
        break;
    case IE_RECOVERY:
        out->recovery = value.size >= 4 ? be32(value, 0) : 0;
        break;
    case IE_RAT_TYPE:
        if (value.size)
            read_radio(out, NUMBERS_GTPV2, byte_at(value, 0));
        break;
    case IE_DNN:
        read_apn(out, value);
        break;
    case IE_F_SEID:
        return read_f_seid(out, value);
    case IE_USER_ID:
        return read_user_id(out, value);
    case IE_CREATE_PDR:
    case IE_CREATED_PDR:
    case IE_UPDATE_PDR:
    case IE_UPDATED_PDR:
    case IE_CREATE_ENDPOINT:
    case IE_CREATED_ENDPOINT:
    case IE_UPDATE_ENDPOINT:
        return read_rule(out, value, network);
    }
    return true;
}

static session_action node_action(unsigned type) {
    bool tells_start = type == HEARTBEAT_REQUEST || type == HEARTBEAT_RESPONSE || type == SETUP_REQUEST ||
                       type == SETUP_RESPONSE;
    return tells_start ? ACTION_ECHO : type == RELEASE_REQUEST ? ACTION_RESTART : ACTION_NONE;
}

bool pfcp_decode(slice *rest, message *out) {
    slice body, header, value, network = {0};
    bool has_seid = rest->size && byte_at(*rest, 0) & HAS_SEID;
    if (rest->size < 4 || byte_at(*rest, 0) >> 5 != VERSION ||
        (!has_seid && !node_action(byte_at(*rest, 1)))) {
        rest->size = 0;
        return true;
    }
    out->action = has_seid ? ACTION_NONE : node_action(byte_at(*rest, 1));
    if (!take_bytes(rest, 4 + be16(*rest, 2), &body) || !take_bytes(&body, has_seid ? 16 : 8, &header))
        return false;
    if (!(byte_at(header, 0) & FOLLOW_ON))
        rest->size = 0;
    unsigned type = byte_at(header, 1), element;
    if (has_seid && (type < ESTABLISHMENT_REQUEST || type > DELETION_RESPONSE))
        return true;
    out->protocol = PFCP;
    if (has_seid)
        out->action = ACTION_CREATE + (type - ESTABLISHMENT_REQUEST) / 2;
    out->is_response = has_seid && type % 2;
    out->target = has_seid ? be64(header, 4) : 0;
    out->sequence = be24(header, header.size - 4);
    while (body.size)
        if (!take_element(&body, &element, &value) || !read_element(out, element, value, &network))
            return false;
    out->facts.apn_is_instance = !out->apn[0];
    if (!out->apn[0] && out->action == ACTION_CREATE)
        read_apn(out, network);
    return true;
}
