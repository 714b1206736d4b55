#include "ingest/capture/tables/registry.h"

#include "base/memory.h"

enum { FIRST_SLOTS = 256 };

typedef struct registry_slot slot;

static slot *slot_at(const registry *self, uint64_t place) {
    return &self->slots[place & (self->slot_count - 1)];
}

static void put(registry *self, slot added) {
    uint64_t place = added.key;
    while (slot_at(self, place)->item)
        place++;
    *slot_at(self, place) = added;
    self->count++;
}

static bool grow(registry *self) {
    registry grown = {.slot_count = self->slot_count ? self->slot_count * 2 : FIRST_SLOTS};
    grown.slots = pages_new(grown.slot_count * sizeof(slot));
    if (!grown.slots)
        return false;
    for (size_t index = 0; index < self->slot_count; index++)
        if (self->slots[index].item)
            put(&grown, self->slots[index]);
    registry_free(self);
    *self = grown;
    return true;
}

bool registry_add(registry *self, uint64_t key, void *item) {
    if (self->count >= self->slot_count / 2 && !grow(self))
        return false;
    put(self, (slot){key, item});
    return true;
}

void registry_remove(registry *self, uint64_t key, const void *item) {
    uint64_t hole = key, mask = self->slot_count - 1;
    while (slot_at(self, hole)->item != item || slot_at(self, hole)->key != key)
        hole++;
    /* Whatever had to pass the hole moves back into it, so that no marker is needed. */
    for (uint64_t place = hole + 1; slot_at(self, place)->item; place++)
        if (((place - slot_at(self, place)->key) & mask) >= place - hole) {
            *slot_at(self, hole) = *slot_at(self, place);
            hole = place;
        }
    slot_at(self, hole)->item = NULL;
    self->count--;
}

void *registry_find(const registry *self, uint64_t key, size_t *cursor) {
    for (const slot *each; self->count && (each = slot_at(self, key + (*cursor)++))->item;)
        if (each->key == key)
            return each->item;
    return NULL;
}

void registry_free(registry *self) {
    pages_free(self->slots, self->slot_count * sizeof(slot));
    *self = (registry){0};
}
