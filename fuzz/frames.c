/* Ethernet frames, each after its two-byte length and in a block of its own. libpcap's buffer would hide a
 * read past a frame's end. The length's top bit says that the snap length cut the frame. */
#include "ingest/capture/state.h"

enum { ETHERNET = 1, SMALL_TABLE_BYTES = 2048 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    capture *self = capture_new(NULL);
    capture_list(self, (capture_listing){.all = true});
    self->sessions.most_bytes = self->dialogues.most_bytes = self->fragments.most_bytes =
        self->flows.most_bytes = self->recent.most_bytes = SMALL_TABLE_BYTES;
    slice rest = {(const char *)data, size}, length, frame;
    while (take_bytes(&rest, 2, &length)) {
        take_bytes(&rest, MIN(be16(length, 0) & 0x7FFF, rest.size), &frame);
        char *copy = malloc(frame.size);
        self->now += SECONDS(4);
        decode_frame(self, ETHERNET, (slice){memcpy(copy, frame.data, frame.size), frame.size},
                     byte_at(length, 0) >> 7);
        free(copy);
    }
    capture_free(self);
    return 0;
}
