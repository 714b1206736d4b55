/* IP addresses, and the part of one that belongs to a single handset. */
#pragma once

#include "ingest/capture/wire.h"

/* IPv4 is held as ::ffff:a.b.c.d. All zeros is no address. */
typedef struct ip_address {
    uint64_t high, low;
} ip_address;

/* An IPv4 address or an IPv6 /64, or 0 for none. */
typedef uint64_t client_address;

enum { IPV4_BYTES = 4, IPV6_BYTES = 16, ADDRESS_TEXT_SIZE = 48 };

#define IPV4_MARK ((uint64_t)0xFFFF << 32)

static inline ip_address ipv4_at(slice bytes, size_t offset) {
    return (ip_address){0, IPV4_MARK | be32(bytes, offset)};
}

static inline ip_address ipv6_at(slice bytes, size_t offset) {
    return (ip_address){be64(bytes, offset), be64(bytes, offset + 8)};
}

static inline bool address_is_ipv4(ip_address address) {
    return !address.high && address.low >> 32 == IPV4_MARK >> 32;
}

static inline bool address_is_set(ip_address address) {
    return address.high || (address.low && address.low != IPV4_MARK);
}

static inline bool address_equal(ip_address left, ip_address right) {
    return left.high == right.high && left.low == right.low;
}

static inline client_address client_of(ip_address address) {
    if (address_is_ipv4(address))
        return address_is_set(address) ? address.low : 0;
    return address.high >> 48 ? address.high : 0;
}

static inline bool client_is_ipv4(client_address client) {
    return !(client >> 48);
}

/* Reads an address as logs and tables spell it: also with a port, brackets or the length of a prefix that is
 * no wider than one handset's. */
bool address_parse(slice text, ip_address *out);

/* These write nothing for no address, and return `text`. */
const char *address_write(ip_address address, char text[ADDRESS_TEXT_SIZE]);
const char *client_write(client_address client, char text[ADDRESS_TEXT_SIZE]);
