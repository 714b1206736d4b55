#include "signalling.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_signalling(8805, data, size);
}
