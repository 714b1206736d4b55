/* Ethernet frames, each after its two-byte length and in a block of its own. libpcap's buffer would hide a
 * read past a frame's end. The length's top bit says that the snap length cut the frame. */
#include "decoding.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    decoder *self = start_decoding(false);
    slice rest = {(const char *)data, size}, length, bytes;
    while (take_bytes(&rest, 2, &length)) {
        take_bytes(&rest, MIN(be16(length, 0) & 0x7FFF, rest.size), &bytes);
        decode(self, LINK_ETHERNET, SLICE(""), bytes, byte_at(length, 0) >> 7);
    }
    finish_decoding(self);
    return 0;
}
