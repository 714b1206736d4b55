/* The body of each signalling protocol's target. The input is UDP payloads, each after its two-byte length.
 * They go to and from a gateway in turn, so that requests pair with responses and sessions open and close. */
#pragma once

#include "decoding.h"

static int fuzz_signalling(unsigned port, const uint8_t *data, size_t size) {
    decoder *self = start_decoding(true);
    slice rest = {(const char *)data, size}, length, payload;
    for (size_t turn = 0; take_bytes(&rest, 2, &length); turn++) {
        take_bytes(&rest, MIN(be16(length, 0), rest.size), &payload);
        uint8_t headers[28];
        write_ip_header(headers, 17, turn % 2);
        memcpy(headers + 20, (const uint16_t[]){g_htons(port), g_htons(port), g_htons(8 + payload.size), 0},
               8);
        decode(self, LINK_RAW, (slice){(char *)headers, sizeof headers}, payload, false);
    }
    finish_decoding(self);
    return 0;
}
