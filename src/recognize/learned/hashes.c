#include "recognize/learned/hashes.h"

#include <sodium.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_key(slice key) {
    return XXH3_64bits(key.data, key.size);
}

bool hash_index_init(hash_index *self, size_t most) {
    unsigned bits = g_bit_storage(2 * MAX(most, 1) - 1);
    *self = (hash_index){.most = most, .era = 1, .mask = (1u << bits) - 1, .shift = 64 - bits};
    randombytes_buf(&self->secret, sizeof self->secret);
    self->secret |= 1;
    self->cells = slots_new((size_t)self->mask + 1, sizeof *self->cells);
    return self->cells;
}

void hash_index_clear(hash_index *self) {
    self->count = 0;
    self->era++;
}

void hash_index_free(hash_index *self) {
    free(self->cells);
    *self = (hash_index){0};
}
