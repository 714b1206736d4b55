#include "model/job_name.h"

#include "model/scrub.h"

#include <xxhash.h>

/* Letters, so that the hash never looks like an identity itself; too few of them to give one back. */
enum { HASH_LETTERS = 8 };

char *job_name_mask(const char *name) {
    size_t size = strlen(name);
    bool is_masked =
        size > HASH_LETTERS + 2 && strstr(name, ID_MASK) && !memcmp(name + size - HASH_LETTERS - 2, " #", 2);
    buffer masked = {0};
    char *result;
    if (is_masked || !mask_ids(slice_of(name), &masked)) {
        result = g_strdup(name);
    } else {
        char letters[HASH_LETTERS + 1] = {0};
        uint64_t hash = XXH3_64bits(name, size);
        for (size_t index = 0; index < HASH_LETTERS; index++, hash >>= 4)
            letters[index] = (char)('k' + (hash & 15));
        result = g_strdup_printf("%.*s #%s", (int)masked.size, buffer_text(&masked).data, letters);
    }
    buffer_free(&masked);
    return result;
}
