/* What the server reads of a request itself: the Authorization header, and the body of a batch. */
#include "http/access.h"
#include "jobs/serve/batch.h"

#include <sodium.h>

static void count_entry(void *count, slice entry) {
    g_free(g_memdup2(entry.data, entry.size));
    ++*(size_t *)count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *header = g_strndup((const char *)data, size);
    /* No token has a digest of zeros. */
    if (sodium_init() < 0 || http_access_admits(&(http_access){.has_token = true}, header))
        abort();
    size_t count = 0;
    batch_outcome outcome = batch_read((slice){(const char *)data, size}, count_entry, &count);
    if (count > (outcome == BATCH_READ ? LARGEST_BATCH : 0))
        abort();
    return 0;
}
