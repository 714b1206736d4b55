/* Finds pointers by a 64-bit key, with open addressing. Keys are secret digests (see DIGEST), so strangers
 * cannot crowd a stretch of slots. Several pointers may share a key. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A pointer's share of the slots, of which between a quarter and a half are in use. */
enum { REGISTRY_ENTRY_BYTES = 48 };

/* Starts as {0}. */
typedef struct registry {
    struct registry_slot {
        uint64_t key;
        void *item; /* NULL in a free slot */
    } * slots;
    size_t count, slot_count;
} registry;

/* False when out of memory. */
bool registry_add(registry *self, uint64_t key, void *item);
/* It must be there. */
void registry_remove(registry *self, uint64_t key, const void *item);
/* The next pointer with the key, or NULL. `cursor` starts as 0, and lasts until the registry changes. */
void *registry_find(const registry *self, uint64_t key, size_t *cursor);
/* Leaves what is pointed to alone. */
void registry_free(registry *self);

/* Starts to fetch the key's slot, so that several lookups wait for memory together. */
static inline void registry_prefetch(const registry *self, uint64_t key) {
    if (self->slots)
        __builtin_prefetch(&self->slots[key & (self->slot_count - 1)]);
}
