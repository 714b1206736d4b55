/* The body of each signalling protocol's target. The input is UDP payloads, each after its two-byte length.
 * They go to and from a gateway in turn, so that requests pair with responses and sessions open and close. */
#pragma once

#include "ingest/capture/state.h"

static int fuzz_signalling(unsigned port, const uint8_t *data, size_t size) {
    capture *self = capture_new(NULL);
    capture_list(self, (capture_listing){.sessions = true, .all = true});
    const ip_address ends[] = {{0, IPV4_MARK | 0xC00002C8}, {0, IPV4_MARK | 0xC0000201}};
    slice rest = {(const char *)data, size}, length, payload;
    for (size_t turn = 0; take_bytes(&rest, 2, &length); turn++) {
        take_bytes(&rest, MIN(be16(length, 0), rest.size), &payload);
        /* A block of its own, so that a read past its end is caught. */
        size_t total = 8 + payload.size;
        const uint16_t header[] = {g_htons(port), g_htons(port), g_htons(total), 0};
        g_autofree char *datagram = g_malloc(total);
        memcpy(datagram, header, 8);
        memcpy(datagram + 8, payload.data, payload.size);
        self->now += SECONDS(1);
        decode_udp(self, &(packet){.source = ends[turn % 2], .destination = ends[!(turn % 2)]},
                   (slice){datagram, total});
    }
    capture_list_rest(self, SIZE_MAX, &rest);
    capture_free(self);
    return 0;
}
