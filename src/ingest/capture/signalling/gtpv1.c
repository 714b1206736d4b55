/* GTPv1-C, on Gn and Gp: 3GPP TS 29.060. */
#include "ingest/capture/signalling/message.h"

enum { HEADER_BYTES = 8, HAS_EXTENSION = 0x04, HAS_SEQUENCE = 0x02, HAS_OPTIONS = 0x07 };
enum { ECHO_REQUEST = 1, ECHO_RESPONSE = 2, CREATE_REQUEST = 16, DELETE_RESPONSE = 21 };
enum { FIRST_ACCEPTED = 128, LAST_ACCEPTED = 130, NON_EXISTENT = 192 };
enum { PDP_IPV4 = 0x21, PDP_IPV6 = 0x57, PDP_IPV4V6 = 0x8D };
enum { LOCATION_SAI = 1 };

enum {
    IE_CAUSE = 1,
    IE_IMSI = 2,
    IE_RECOVERY = 14,
    IE_TEID_DATA = 16,
    IE_TEID_CONTROL = 17,
    IE_TEARDOWN = 19,
    IE_NSAPI = 20,
    FIRST_WITH_LENGTH = 128,
    IE_END_USER_ADDRESS = 128,
    IE_APN = 131,
    IE_GSN_ADDRESS = 133,
    IE_MSISDN = 134,
    IE_RAT_TYPE = 151,
    IE_LOCATION = 152,
    IE_IMEI = 154,
};

static const uint8_t fixed_sizes[FIRST_WITH_LENGTH] = {
    [1] = 1,  [2] = 8,  [3] = 6,  [4] = 4,  [5] = 4,  [8] = 1,  [9] = 28, [11] = 1, [12] = 3,
    [13] = 1, [14] = 1, [15] = 1, [16] = 4, [17] = 4, [18] = 5, [19] = 1, [20] = 1, [21] = 1,
    [22] = 9, [23] = 1, [24] = 1, [25] = 2, [26] = 2, [27] = 2, [28] = 2, [29] = 1, [127] = 4};

/* Elements whose meaning depends on their order or on each other. */
typedef struct context {
    ip_address nodes[4]; /* control, user, and then the same in the other family */
    size_t node_count, nsapi_count;
    uint32_t data_id;
    bool has_data_id, teardown;
} context;

bool gtpv1_skip_header(slice *rest) {
    slice header, part;
    if (!take_bytes(rest, HEADER_BYTES, &header))
        return false;
    if (!(byte_at(header, 0) & HAS_OPTIONS))
        return true;
    if (!take_bytes(rest, 4, &part))
        return false;
    /* Each part ends with the type of the next. */
    while (byte_at(header, 0) & HAS_EXTENSION && byte_at(part, part.size - 1))
        if (!rest->size || !byte_at(*rest, 0) || !take_bytes(rest, byte_at(*rest, 0) * 4, &part))
            return false;
    return true;
}

static void read_end_user_address(message *out, slice value) {
    slice type;
    if (!take_bytes(&value, 2, &type))
        return;
    unsigned family = byte_at(type, 1);
    bool has_ipv4 = value.size == IPV4_BYTES || value.size == IPV4_BYTES + IPV6_BYTES;
    ip_address addresses[2];
    if ((family == PDP_IPV4 || family == PDP_IPV6 || family == PDP_IPV4V6) &&
        take_addresses(&value, has_ipv4, value.size >= IPV6_BYTES, addresses)) {
        add_client(out, addresses[0]);
        add_client(out, addresses[1]);
    }
}

static void read_element(message *out, context *seen, unsigned type, slice value) {
    switch (type) {
    case IE_CAUSE: {
        unsigned cause = byte_at(value, 0);
        out->cause = cause >= FIRST_ACCEPTED && cause <= LAST_ACCEPTED ? CAUSE_ACCEPTED
                     : cause == NON_EXISTENT                           ? CAUSE_NO_SUCH_SESSION
                                                                       : CAUSE_REFUSED;
        break;
    }
    case IE_IMSI:
        out->facts.who.imsi = tbcd_number(value);
        break;
    case IE_MSISDN: /* after the type of number */
        out->facts.who.msisdn = skip_bytes(&value, 1) ? tbcd_number(value) : 0;
        break;
    case IE_RECOVERY:
        out->recovery = RESTART_COUNTER(byte_at(value, 0));
        break;
    case IE_RAT_TYPE:
        if (value.size)
            read_radio(out, NUMBERS_GTPV1, byte_at(value, 0));
        break;
    case IE_TEID_DATA:
        seen->data_id = be32(value, 0);
        seen->has_data_id = true;
        break;
    case IE_TEID_CONTROL:
        out->sender = be32(value, 0);
        break;
    case IE_TEARDOWN:
        seen->teardown = byte_at(value, 0) & 1;
        break;
    case IE_NSAPI: /* A second one links a secondary context to its primary. */
        if (seen->nsapi_count++)
            out->added_bearer = out->bearer;
        out->bearer = byte_at(value, 0) & 0xF;
        break;
    case IE_END_USER_ADDRESS:
        read_end_user_address(out, value);
        break;
    case IE_APN:
        read_apn(out, value);
        break;
    case IE_GSN_ADDRESS:
        if (seen->node_count < G_N_ELEMENTS(seen->nodes) &&
            (value.size == IPV4_BYTES || value.size == IPV6_BYTES))
            seen->nodes[seen->node_count++] =
                value.size == IPV4_BYTES ? ipv4_at(value, 0) : ipv6_at(value, 0);
        break;
    case IE_LOCATION:
        if (value.size && byte_at(value, 0) <= LOCATION_SAI)
            read_cell(out, CELL_IN_AREA, slice_from(value, 1));
        break;
    case IE_IMEI:
        read_tbcd_imei(out, value);
        break;
    }
}

static void settle(message *out, const context *seen) {
    out->sender_addresses[0] = seen->nodes[0];
    out->sender_addresses[1] = seen->nodes[2];
    if (out->is_response && seen->has_data_id) {
        add_tunnel(out, (tunnel){seen->nodes[seen->node_count > 1], seen->data_id, 0});
        add_tunnel(out, (tunnel){seen->nodes[3], seen->data_id, 0});
    }
    if (out->action == ACTION_CREATE && seen->nsapi_count > 1)
        out->action = ACTION_UPDATE;
    if (seen->teardown)
        out->bearer = 0;
    out->direction = out->action == ACTION_CREATE ? TO_GATEWAY : EITHER_WAY;
}

static bool read_message(message *out, unsigned type, slice body) {
    out->action = type < CREATE_REQUEST ? ACTION_ECHO : ACTION_CREATE + (type - CREATE_REQUEST) / 2;
    if (body.size < HEADER_BYTES || body.size < HEADER_BYTES + be16(body, 2))
        return false;
    body.size = HEADER_BYTES + be16(body, 2);
    slice header = body, field, value;
    if (!(byte_at(header, 0) & HAS_SEQUENCE) || !gtpv1_skip_header(&body))
        return false;
    out->protocol = GTPV1;
    out->is_response = type % 2;
    out->target = be32(header, 4);
    out->sequence = be16(header, 8);

    context seen = {0};
    while (take_bytes(&body, 1, &field)) {
        unsigned element = byte_at(field, 0);
        bool whole = element < FIRST_WITH_LENGTH
                         ? fixed_sizes[element] && take_bytes(&body, fixed_sizes[element], &value)
                         : take_bytes(&body, 2, &field) && take_bytes(&body, be16(field, 0), &value);
        if (!whole)
            return false;
        read_element(out, &seen, element, value);
    }
    settle(out, &seen);
    return true;
}

bool gtpv1_decode(slice *rest, message *out) {
    slice body = *rest;
    rest->size = 0;
    unsigned type = body.size > 1 ? byte_at(body, 1) : 0;
    bool is_read =
        type == ECHO_REQUEST || type == ECHO_RESPONSE || (type >= CREATE_REQUEST && type <= DELETE_RESPONSE);
    return !is_read || read_message(out, type, body);
}
