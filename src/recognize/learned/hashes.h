/* Hashes that are the same in every run, and a table that numbers them. */
#pragma once

#include "base/dictionary.h"

static inline uint64_t hash_join(uint64_t left, uint64_t right) {
    uint64_t mixed = (left + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9 + right;
    mixed = (mixed ^ mixed >> 31) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 29;
}

/* The same in every run, since answers may depend on it. */
uint64_t hash_key(slice key);

/* Numbers distinct hashes 0, 1, 2... up to a fixed count. Clearing it takes no time. */
typedef struct hash_index {
    struct hash_cell {
        uint64_t hash;
        uint32_t id, era;
    } * cells;
    uint64_t secret; /* places the cells, since strangers choose the texts behind the hashes */
    uint32_t count, most, era, mask, shift;
} hash_index;

/* False when out of memory. */
bool hash_index_init(hash_index *self, size_t most);
void hash_index_clear(hash_index *self);
void hash_index_free(hash_index *self);

static inline struct hash_cell *hash_index_cell(const hash_index *self, uint64_t hash) {
    size_t place = hash * self->secret >> self->shift;
    while (self->cells[place].era == self->era && self->cells[place].hash != hash)
        place = (place + 1) & self->mask;
    return &self->cells[place];
}

static inline void hash_index_prefetch(const hash_index *self, uint64_t hash) {
    __builtin_prefetch(&self->cells[hash * self->secret >> self->shift]);
}

/* NO_ID when absent. */
static inline uint32_t hash_index_find(const hash_index *self, uint64_t hash) {
    const struct hash_cell *cell = hash_index_cell(self, hash);
    return cell->era == self->era ? cell->id : NO_ID;
}

/* The hash's number, new or old. NO_ID when the index is full. */
static inline uint32_t hash_index_add(hash_index *self, uint64_t hash) {
    struct hash_cell *cell = hash_index_cell(self, hash);
    if (cell->era != self->era) {
        if (self->count == self->most)
            return NO_ID;
        *cell = (struct hash_cell){hash, self->count++, self->era};
    }
    return cell->id;
}

/* For tables whose entry 0 stands for all that are not in the index: the hash's number plus one, or 0. */
static inline uint32_t hash_index_number(hash_index *self, bool may_add, uint64_t hash) {
    return (may_add ? hash_index_add(self, hash) : hash_index_find(self, hash)) + 1;
}
