#include "model/job_name.h"

#include <glib.h>
#include <xxhash.h>

/* Letters, so that the hash is never masked in turn. They hold 16 bits, too few to give an identity back. */
enum { HASH_LETTERS = 4 };

char *job_name_mask(const char *name) {
    g_autoptr(GRegex) number = g_regex_new("[0-9](?:[-. _]?[0-9]){9,}", G_REGEX_RAW, 0, NULL);
    g_autofree char *masked = g_regex_replace_literal(number, name, -1, 0, "...", 0, NULL);
    if (!g_strcmp0(masked, name))
        return g_steal_pointer(&masked);
    char letters[HASH_LETTERS + 1] = {0};
    uint64_t hash = XXH3_64bits(name, strlen(name));
    for (size_t index = 0; index < HASH_LETTERS; index++, hash >>= 4)
        letters[index] = (char)('k' + (hash & 15));
    return g_strconcat(masked, " #", letters, NULL);
}
