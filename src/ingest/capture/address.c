#include "ingest/capture/address.h"

#include <arpa/inet.h>

/* Also 010.001.002.003, as fixed-width exports write it, which inet_pton refuses. */
static bool parse_ipv4(slice text, ip_address *out) {
    uint32_t address = 0, part = 0, digits = 0, dots = 0;
    for (size_t index = 0; index < text.size; index++) {
        if (text.data[index] == '.' && digits) {
            address = address << 8 | part;
            part = digits = 0;
            dots++;
            continue;
        }
        part = part * 10 + (uint32_t)(text.data[index] - '0');
        if (!g_ascii_isdigit(text.data[index]) || ++digits > 3 || part > 255)
            return false;
    }
    *out = (ip_address){0, IPV4_MARK | address << 8 | part};
    return dots == 3 && digits;
}

static bool parse_ipv6(slice text, ip_address *out) {
    char terminated[INET6_ADDRSTRLEN] = "", bytes[IPV6_BYTES];
    if (!text.size || text.size >= sizeof terminated)
        return false;
    memcpy(terminated, text.data, text.size);
    if (inet_pton(AF_INET6, terminated, bytes) != 1)
        return false;
    *out = ipv6_at((slice){bytes, sizeof bytes}, 0);
    return true;
}

bool address_parse(slice text, ip_address *out) {
    if (parse_ipv4(text, out))
        return true;
    slice length = slice_trim(text), host = slice_take(&length, '/'), port = host;
    if (parse_ipv4(slice_take(&port, ':'), out))
        return !length.size || slice_equal(length, SLICE("32"));
    if (slice_starts(host, SLICE("["))) {
        port = slice_from(host, 1);
        host = slice_take(&port, ']');
    }
    return parse_ipv6(host, out) &&
           (!length.size || slice_equal(length, SLICE("64")) || slice_equal(length, SLICE("128")));
}

const char *address_write(ip_address address, char text[ADDRESS_TEXT_SIZE]) {
    const uint64_t words[] = {GUINT64_TO_BE(address.high), GUINT64_TO_BE(address.low)};
    const char *bytes = (const char *)words;
    text[0] = '\0';
    if (address_is_set(address) && address_is_ipv4(address))
        inet_ntop(AF_INET, bytes + IPV6_BYTES - IPV4_BYTES, text, ADDRESS_TEXT_SIZE);
    else if (address_is_set(address))
        inet_ntop(AF_INET6, bytes, text, ADDRESS_TEXT_SIZE);
    return text;
}

const char *client_write(client_address client, char text[ADDRESS_TEXT_SIZE]) {
    if (client_is_ipv4(client))
        return address_write((ip_address){0, client}, text);
    address_write((ip_address){client, 0}, text);
    g_strlcat(text, "/64", ADDRESS_TEXT_SIZE);
    return text;
}
