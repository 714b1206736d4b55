/* Finds structs by a 64-bit key. Keys are secret digests (see DIGEST), so strangers cannot crowd a bucket.
 * Several entries may share a key. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of what is registered. */
typedef struct registry_entry {
    uint64_t key;
    struct registry_entry *next;
} registry_entry;

/* Starts as {0}. */
typedef struct registry {
    registry_entry **buckets;
    size_t count, bucket_count;
} registry;

/* False when out of memory. */
bool registry_add(registry *self, registry_entry *entry);
void registry_remove(registry *self, registry_entry *entry);
/* An entry with the key, and the next one with the same key; NULL when there is none. */
void *registry_find(const registry *self, uint64_t key);
void *registry_next(const registry_entry *entry);
/* Leaves the entries to their owners. */
void registry_free(registry *self);
