/* RADIUS accounting, on Gi and SGi: RFC 2866 and 3GPP TS 29.061. */
#include "ingest/capture/signalling/message.h"

#include <xxhash.h>

enum { ACCOUNTING_REQUEST = 4, HEADER_BYTES = 20, VENDOR_3GPP = 10415 };
enum { STATUS_START = 1, STATUS_STOP = 2, STATUS_INTERIM = 3, STATUS_ON = 7, STATUS_OFF = 8 };
enum {
    VENDOR_IMSI = 1,
    VENDOR_LAST_STOP = 11,
    VENDOR_IMEISV = 20,
    VENDOR_RAT_TYPE = 21,
    VENDOR_LOCATION = 22
};

enum {
    NAS_ADDRESS = 4,
    FRAMED_ADDRESS = 8,
    VENDOR_SPECIFIC = 26,
    CALLED_STATION = 30,
    CALLING_STATION = 31,
    NAS_NAME = 32,
    STATUS_TYPE = 40,
    DELAY_TIME = 41,
    SESSION_ID = 44,
    SESSION_TIME = 46,
    EVENT_TIMESTAMP = 55,
    NAS_IPV6_ADDRESS = 95,
    FRAMED_IPV6_PREFIX = 97,
    FRAMED_IPV6_ADDRESS = 168,
};

/* This address and the next ask someone else to choose one. */
#define UNCHOSEN_ADDRESS 0xFFFFFFFE

static bool take_attribute(slice *rest, unsigned *type, slice *value) {
    slice header;
    if (!take_bytes(rest, 2, &header) || byte_at(header, 1) < 2)
        return false;
    *type = byte_at(header, 0);
    return take_bytes(rest, byte_at(header, 1) - 2, value);
}

static void read_location(message *out, slice value) {
    static const struct {
        uint8_t type, offset;
        cell_kind kind;
    } forms[] = {{0, 1, CELL_IN_AREA}, {1, 1, CELL_IN_AREA}, {129, 1, CELL_LTE},
                 {130, 6, CELL_LTE},   {135, 1, CELL_NR},    {137, 7, CELL_NR}};
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++)
        if (value.size > forms[index].offset && byte_at(value, 0) == forms[index].type)
            read_cell(out, forms[index].kind, slice_from(value, forms[index].offset));
}

static bool read_3gpp_attributes(message *out, slice rest) {
    unsigned type;
    for (slice value; rest.size;) {
        if (!take_attribute(&rest, &type, &value))
            return false;
        if (type == VENDOR_IMSI)
            out->facts.who.imsi = text_number(first_bytes(value, count_digits(value)));
        if (type == VENDOR_LAST_STOP)
            out->reach = REACH_SESSION;
        if (type == VENDOR_RAT_TYPE && value.size) /* One byte, which some dictionaries make four. */
            read_radio(out, NUMBERS_RADIUS, byte_at(value, value.size - 1));
        if (type == VENDOR_IMEISV && value.size)
            read_text_imei(out, value);
        if (type == VENDOR_LOCATION)
            read_location(out, value);
    }
    return true;
}

/* A reserved byte, the length in bits, then only as many bytes as that needs. */
static void read_prefix(message *out, slice value) {
    char bytes[IPV6_BYTES] = {0};
    if (!skip_bytes(&value, 2))
        return;
    memcpy(bytes, value.data, MIN(value.size, sizeof bytes));
    add_client(out, ipv6_at((slice){bytes, sizeof bytes}, 0));
}

static bool read_attribute(message *out, unsigned type, slice value) {
    uint32_t number = value.size >= 4 ? be32(value, 0) : 0;
    if (type == STATUS_TYPE)
        out->action = number == STATUS_START                        ? ACTION_CREATE
                      : number == STATUS_INTERIM                    ? ACTION_UPDATE
                      : number == STATUS_STOP                       ? ACTION_DELETE
                      : number == STATUS_ON || number == STATUS_OFF ? ACTION_RESTART
                                                                    : ACTION_NONE;
    if (type == SESSION_ID)
        out->target = XXH3_64bits(value.data, value.size);
    if (type == DELAY_TIME)
        out->accounting.delay = number;
    if (type == EVENT_TIMESTAMP)
        out->accounting.timestamp = number;
    if (type == SESSION_TIME)
        out->accounting.duration = number;
    if (type == NAS_NAME)
        out->accounting.server_name = XXH3_64bits(value.data, value.size);
    if (type == CALLING_STATION)
        out->facts.who.msisdn = text_number(slice_from(value, slice_starts(value, SLICE("+"))));
    if (type == CALLED_STATION)
        read_apn(out, value);
    if (type == NAS_ADDRESS && value.size == IPV4_BYTES)
        out->facts.gateway = ipv4_at(value, 0);
    if (type == NAS_IPV6_ADDRESS && value.size == IPV6_BYTES)
        out->facts.gateway = ipv6_at(value, 0);
    if (type == FRAMED_ADDRESS && value.size == IPV4_BYTES && number < UNCHOSEN_ADDRESS)
        add_client(out, ipv4_at(value, 0));
    if (type == FRAMED_IPV6_ADDRESS && value.size == IPV6_BYTES)
        add_client(out, ipv6_at(value, 0));
    if (type == FRAMED_IPV6_PREFIX)
        read_prefix(out, value);
    return type != VENDOR_SPECIFIC || number != VENDOR_3GPP ||
           read_3gpp_attributes(out, slice_from(value, 4));
}

bool radius_decode(slice *rest, message *out) {
    slice body = *rest, value;
    rest->size = 0;
    if (!body.size || byte_at(body, 0) != ACCOUNTING_REQUEST)
        return true;
    if (body.size < HEADER_BYTES || be16(body, 2) < HEADER_BYTES || be16(body, 2) > body.size)
        return false;
    body = slice_from(first_bytes(body, be16(body, 2)), HEADER_BYTES);
    out->protocol = RADIUS;
    for (unsigned type; body.size;)
        if (!take_attribute(&body, &type, &value) || !read_attribute(out, type, value))
            return false;
    if (!out->target)
        out->target = out->facts.addresses[!out->facts.addresses[0]];
    return true;
}
