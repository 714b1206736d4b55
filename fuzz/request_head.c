/* HTTP and SIP heads. Cutting one short may hide its agent, but never changes it. */
#include "ingest/capture/traffic/head.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice bytes = {(const char *)data, size};
    request_head whole, cut;
    if (!head_parse(bytes, &whole))
        return 0;
    for (size_t kept = size; kept; kept -= 1 + kept / 8)
        if (head_parse((slice){bytes.data, kept}, &cut) && cut.agent.size &&
            !slice_equal(cut.agent, whole.agent))
            abort();
    return 0;
}
