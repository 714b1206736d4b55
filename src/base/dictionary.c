#include "base/dictionary.h"

#include <sodium.h>

struct dictionary_slot {
    uint32_t hash;
    uint32_t id_plus_one;
};

static uint32_t hash_text(const dictionary *self, slice text) {
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)(text.size ? text.data : ""), text.size,
                     self->secret);
    return (uint32_t)hash;
}

/* The text's slot, or the free one where it belongs. */
static struct dictionary_slot *probe(const dictionary *self, slice text, uint32_t hash) {
    for (size_t index = hash;; index++) {
        struct dictionary_slot *slot = &self->slots[index & (self->slot_count - 1)];
        if (!slot->id_plus_one ||
            (slot->hash == hash && slice_equal(self->texts[slot->id_plus_one - 1], text)))
            return slot;
    }
}

static bool grow(dictionary *self) {
    size_t slot_count = MAX(64, self->slot_count * 2);
    struct dictionary_slot *slots = slots_new(slot_count, sizeof *slots);
    if (!slots)
        return false;
    if (!self->slots)
        randombytes_buf(self->secret, sizeof self->secret);
    for (size_t old = 0; self->slots && old < self->slot_count; old++) {
        if (!self->slots[old].id_plus_one)
            continue;
        size_t index = self->slots[old].hash & (slot_count - 1);
        while (slots[index].id_plus_one)
            index = (index + 1) & (slot_count - 1);
        slots[index] = self->slots[old];
    }
    free(self->slots);
    self->slots = slots;
    self->slot_count = slot_count;
    return true;
}

uint32_t dictionary_add(dictionary *self, slice text) {
    if (self->count >= self->slot_count / 2 && (self->count >= INT32_MAX || !grow(self)))
        return NO_ID;
    uint32_t hash = hash_text(self, text);
    struct dictionary_slot *slot = probe(self, text, hash);
    if (!slot->id_plus_one) {
        const char *copy = arena_copy(&self->storage, text);
        if (!copy || !RESERVE(self->texts, self->capacity, self->count + 1))
            return NO_ID;
        self->texts[self->count++] = (slice){copy, text.size};
        *slot = (struct dictionary_slot){hash, (uint32_t)self->count};
    }
    return slot->id_plus_one - 1;
}

uint32_t dictionary_find(const dictionary *self, slice text) {
    return self->count ? probe(self, text, hash_text(self, text))->id_plus_one - 1 : NO_ID;
}

size_t dictionary_bytes(const dictionary *self) {
    return self->storage.bytes + self->capacity * sizeof *self->texts +
           self->slot_count * sizeof *self->slots;
}

void dictionary_clear(dictionary *self) {
    if (self->count)
        memset(self->slots, 0, self->slot_count * sizeof *self->slots);
    self->count = 0;
    arena_clear(&self->storage);
}

void dictionary_free(dictionary *self) {
    free(self->texts);
    free(self->slots);
    arena_free(&self->storage);
    *self = (dictionary){0};
}
