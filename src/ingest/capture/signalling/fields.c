/* Identities, cells and names as 3GPP encodes them. */
#include "ingest/capture/signalling/message.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_DIGITS = 16, FILLER = 0xF };

/* Low nibble first. Empty unless it is digits and then only filler. */
static slice read_tbcd(slice value, char digits[MOST_DIGITS]) {
    size_t count = 0;
    for (size_t place = 0; place < value.size * 2; place++) {
        unsigned nibble = byte_at(value, place / 2) >> (place % 2 * 4) & 0xF;
        if (nibble == FILLER)
            continue;
        if (nibble > 9 || count < place || count == MOST_DIGITS)
            return SLICE("");
        digits[count++] = (char)('0' + nibble);
    }
    return (slice){digits, count};
}

void read_text_imei(message *out, slice value) {
    imei handset = {0};
    out->bad_imei = imei_parse(value, 0, &handset) || handset.size < HANDSET_DIGITS;
    if (!out->bad_imei)
        out->facts.who.handset = handset;
}

void read_tbcd_imei(message *out, slice value) {
    char digits[MOST_DIGITS];
    if (value.size)
        read_text_imei(out, read_tbcd(value, digits));
}

uint64_t text_number(slice value) {
    uint64_t number = 0;
    for (size_t index = 0; index < value.size; index++) {
        if (!g_ascii_isdigit(value.data[index]))
            return 0;
        number = number * 10 + (uint64_t)(value.data[index] - '0');
    }
    return number;
}

uint64_t tbcd_number(slice value) {
    char digits[MOST_DIGITS];
    return text_number(read_tbcd(value, digits));
}

void read_radio(message *out, radio_numbering numbering, unsigned number) {
    radio_type type;
    radio_of_number(numbering, number, &type);
    out->facts.place.radio = (uint8_t)type;
    out->facts.place.has_radio = true;
}

void read_cell(message *out, cell_kind kind, slice value) {
    if (value.size < (kind == CELL_NR ? 8 : 7))
        return;
    /* The country's three digits, the network's third or filler, then the network's first two. */
    static const uint8_t places[] = {0, 1, 2, 4, 5, 3};
    char *cell = out->facts.place.cell;
    size_t size = 0;
    for (size_t index = 0; index < sizeof places; index++) {
        unsigned nibble = byte_at(value, places[index] / 2) >> (places[index] % 2 * 4) & 0xF;
        if (index == 3)
            cell[size++] = '-';
        if (nibble != FILLER)
            cell[size++] = "0123456789abcde"[nibble];
    }
    /* Four spare bits come first, in an NCGI (TS 29.061, 16.4.7.2) as in an ECGI (TS 29.274, 8.21.5). */
    uint64_t identity = be32(value, 3) & 0x0FFFFFFF;
    if (kind == CELL_IN_AREA)
        (void)snprintf(cell + size, CELL_TEXT_SIZE - size, "-%u-%u", be16(value, 3), be16(value, 5));
    else
        (void)snprintf(cell + size, CELL_TEXT_SIZE - size, "-%" PRIu64,
                       kind == CELL_NR ? identity << 8 | byte_at(value, 7) : identity);
}

static bool is_labels(slice value) {
    size_t at = 0;
    while (at < value.size)
        at += byte_at(value, at) + 1;
    return at == value.size;
}

void read_apn(message *out, slice value) {
    char *apn = out->apn;
    size_t size = 0, next_label = is_labels(value) ? 0 : SIZE_MAX;
    for (size_t at = 0; at < value.size && size < APN_TEXT_SIZE - 1; at++) {
        char letter = g_ascii_tolower(value.data[at]);
        if (at == next_label) {
            next_label += byte_at(value, at) + 1;
            if (at && letter)
                apn[size++] = '.';
        } else {
            bool is_plain = g_ascii_isalnum(letter) || (size && (letter == '.' || letter == '-'));
            apn[size++] = is_plain ? letter : '_';
        }
    }
    apn[size] = '\0';
    /* Only some interfaces add the operator: internet.mnc001.mcc001.gprs. */
    char *operator_part = strstr(apn, ".mnc");
    if (operator_part && g_str_has_suffix(apn, ".gprs"))
        *operator_part = '\0';
}

void add_client(message *out, ip_address address) {
    client_address client = client_of(address);
    if (client)
        out->facts.addresses[!client_is_ipv4(client)] = client;
}

void add_tunnel(message *out, tunnel added) {
    for (const tunnel *each = out->tunnels; each < out->tunnels + out->tunnel_count; each++)
        if (each->id == added.id && address_equal(each->gateway, added.gateway))
            return;
    if (address_is_set(added.gateway) && out->tunnel_count < MOST_TUNNELS)
        out->tunnels[out->tunnel_count++] = added;
}

bool take_addresses(slice *rest, bool has_ipv4, bool has_ipv6, ip_address addresses[2]) {
    slice ipv4, ipv6;
    if (!take_bytes(rest, has_ipv4 ? IPV4_BYTES : 0, &ipv4) ||
        !take_bytes(rest, has_ipv6 ? IPV6_BYTES : 0, &ipv6))
        return false;
    addresses[0] = has_ipv4 ? ipv4_at(ipv4, 0) : (ip_address){0};
    addresses[1] = has_ipv6 ? ipv6_at(ipv6, 0) : (ip_address){0};
    return true;
}
