/* A repository's evidence: whatever decodes is encoded, and decoded again. */
#include "recognize/evidence_codec.h"

static bool decode(void *decoder, const char *data, size_t size, tacit_error **error) {
    return evidence_decode(decoder, (slice){data, size}, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    evidence *first = evidence_new(), *second = evidence_new();
    evidence_decoder *decoder = evidence_decoder_new(first, size % 2 ? SLICE("k") : SLICE(""));
    bool is_sound = decode(decoder, (const char *)data, size, NULL);
    evidence_decoder_free(decoder);
    decoder = evidence_decoder_new(second, SLICE(""));
    if (is_sound)
        evidence_encode(first, decode, decoder, NULL);
    evidence_decoder_free(decoder);
    evidence_free(first);
    evidence_free(second);
    return 0;
}
