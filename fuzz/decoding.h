/* Feeds frames to a decoder whose tables are small enough to fill. */
#pragma once

#include "ingest/capture/decoder.h"

#include <stdlib.h>

enum { LINK_ETHERNET = 1, LINK_RAW = 101, SMALL_MEMORY = 32 << 10 };

static void check_request(void *context, const moment *sent, const request *joined) {
    (void)context, (void)sent;
    if (request_gives_row(joined) && joined->handset.size < HANDSET_DIGITS)
        abort();
}

static void check_hold(void *context, const session_row *row) {
    (void)context;
    if (row->end != INT64_MIN && row->end < row->start)
        abort();
}

static inline decoder *start_decoding(bool lists_sessions) {
    decoder *self =
        decoder_new((decoder_plan){SMALL_MEMORY, true, true, lists_sessions ? NULL : check_request,
                                   lists_sessions ? check_hold : NULL, NULL});
    decoder_run(self)->now = (moment){"input", 0, SECONDS(1767225600)};
    return self;
}

/* The frame gets a block of its own, so that a read past its end is caught. */
static inline void decode(decoder *self, int link, slice headers, slice payload, bool is_cut) {
    moment *now = &decoder_run(self)->now;
    size_t size = headers.size + payload.size;
    char *bytes = malloc(size);
    memcpy(mempcpy(bytes, headers.data, headers.size), payload.data, payload.size);
    now->packet++;
    decoder_take(self, &(frame){{bytes, size}, is_cut, link, now->time + SECONDS(size % 5) - SECONDS(1)});
    free(bytes);
    while (decoder_release(self, false)) {
    }
}

/* From 192.0.2.200 to 192.0.2.1 or back. Its length is left at 0, as segmentation offload does. */
static inline void write_ip_header(uint8_t header[20], uint8_t protocol_number, bool is_back) {
    const uint8_t made[20] = {0x45, [9] = protocol_number, [12] = 192, 0, 2, is_back ? 1 : 200, 192, 0,
                              2,    is_back ? 200 : 1};
    memcpy(header, made, sizeof made);
}

static inline void finish_decoding(decoder *self) {
    decoder_abandon(self);
    while (decoder_release(self, true) || decoder_close_session(self)) {
    }
    decoder_free(self);
}
