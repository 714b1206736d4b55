#include "format/capture/registry.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64 };

static registry_entry **bucket_of(const registry *self, uint64_t key) {
    return &self->buckets[key & (self->bucket_count - 1)];
}

static void push(registry *self, registry_entry *entry) {
    registry_entry **bucket = bucket_of(self, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

static bool grow(registry *self) {
    registry grown = {NULL, self->count, self->bucket_count ? self->bucket_count * 2 : FIRST_BUCKETS};
    grown.buckets = calloc(grown.bucket_count, sizeof *grown.buckets);
    if (!grown.buckets)
        return false;
    for (size_t index = 0; index < self->bucket_count; index++)
        for (registry_entry *entry = self->buckets[index], *next; entry; entry = next) {
            next = entry->next;
            push(&grown, entry);
        }
    free(self->buckets);
    *self = grown;
    return true;
}

bool registry_add(registry *self, registry_entry *entry) {
    if (self->count >= self->bucket_count / 2 && !grow(self))
        return false;
    push(self, entry);
    self->count++;
    return true;
}

void registry_remove(registry *self, registry_entry *entry) {
    registry_entry **link = bucket_of(self, entry->key);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    self->count--;
}

static void *first_with(registry_entry *entry, uint64_t key) {
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

void *registry_find(const registry *self, uint64_t key) {
    return self->count ? first_with(*bucket_of(self, key), key) : NULL;
}

void *registry_next(const registry_entry *entry) {
    return first_with(entry->next, entry->key);
}

void registry_free(registry *self) {
    free(self->buckets);
    *self = (registry){0};
}
