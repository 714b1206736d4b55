/* Numbers distinct 64-bit keys 0, 1, 2... in order of arrival, as dictionary.h does for texts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct numbering_slot {
    uint64_t key;
    uint32_t id_plus_one;
} numbering_slot;

/* Starts as {0}. */
typedef struct numbering {
    numbering_slot *slots;
    size_t slot_count, count;
    uint64_t multiplier; /* random and odd, so that nobody can choose keys that collide */
} numbering;

/* Makes room for `more` keys. False when out of memory. */
bool numbering_reserve(numbering *self, size_t more);
void numbering_free(numbering *self);

static inline size_t numbering_bytes(const numbering *self) {
    return self->slot_count * sizeof(numbering_slot);
}

/* Where the search for a key starts; valid until the next reserve. */
static inline numbering_slot *numbering_home(const numbering *self, uint64_t key) {
    uint64_t hash = key * self->multiplier;
    return &self->slots[(hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> 32 & (self->slot_count - 1)];
}

/* The key's id, new or old. There must be room. */
static inline uint32_t numbering_add(numbering *self, numbering_slot *slot, uint64_t key) {
    while (__builtin_expect(slot->key != key && slot->id_plus_one, 0))
        slot = slot + 1 < self->slots + self->slot_count ? slot + 1 : self->slots;
    if (__builtin_expect(!slot->id_plus_one, 0))
        *slot = (numbering_slot){key, (uint32_t)++self->count};
    return slot->id_plus_one - 1;
}
