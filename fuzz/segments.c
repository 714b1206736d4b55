/* The segments of one TCP connection, each after its length, its flags and its two-byte sequence number. They
 * may overlap, contradict each other and come in any order. */
#include "decoding.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { PORT = 0x03, IS_SYN = 0x04, IS_CUT = 0x08 };
    static const uint16_t ports[] = {80, 5060, 443, 53};
    decoder *self = start_decoding(false);
    slice rest = {(const char *)data, size}, start, payload;
    while (take_bytes(&rest, 4, &start)) {
        take_bytes(&rest, MIN(byte_at(start, 0), rest.size), &payload);
        unsigned flags = byte_at(start, 1);
        uint8_t headers[40] = {[32] = 0x50, flags & IS_SYN ? 0x02 : 0x18};
        write_ip_header(headers, 6, false);
        memcpy(headers + 20, (const uint16_t[]){g_htons(40000), g_htons(ports[flags & PORT])}, 4);
        /* Some wrap around. */
        memcpy(headers + 24, &(uint32_t){g_htonl((be16(start, 2) << (flags >> 4)) - 100)}, 4);
        decode(self, LINK_RAW, (slice){(char *)headers, sizeof headers}, payload, flags & IS_CUT);
    }
    finish_decoding(self);
    return 0;
}
