/* ClientHellos and DNS questions. Cutting one short may hide its name, but never changes it. */
#include "ingest/capture/traffic/names.h"

#include <stdint.h>
#include <stdlib.h>

static void check_cuts(name_status (*read)(slice, host_name *), slice bytes) {
    host_name whole, cut;
    name_status status = read(bytes, &whole);
    for (size_t kept = bytes.size; kept; kept -= 1 + kept / 8) {
        g_autofree char *own = g_memdup2(bytes.data, kept);
        if (read((slice){own, kept}, &cut) == NAME_FOUND &&
            (status != NAME_FOUND || !cut.size ||
             !slice_equal((slice){cut.text, cut.size}, (slice){whole.text, whole.size})))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    slice bytes = {(const char *)data, size};
    check_cuts(hello_server_name, bytes);
    check_cuts(dns_question_name, bytes);
    is_quic_initial(bytes);
    return 0;
}
