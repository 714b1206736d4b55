/* One set, cut into shards by handset. Workers fill a tray for each shard, and empty it under the shard's
 * lock. */
#include "jobs/usage/members.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <pthread.h>
#include <sodium.h>
#include <stdatomic.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SHARDS = 256, TRAY_SIZE = 31, FIRST_SLOTS = 64 };

/* In a slot, `handset` is one more than its number, so that 0 is a free slot. */
typedef struct shard {
    pthread_mutex_t lock;
    member *slots;
    size_t count, slot_count;
} shard;

typedef struct tray {
    size_t count;
    member items[TRAY_SIZE];
} tray;

struct members {
    shard shards[SHARDS];
    tray *trays;
    unsigned threads;
    uint64_t seed;
    atomic_size_t bytes;
};

members *members_new(unsigned threads) {
    tray *trays = calloc((size_t)threads * SHARDS, sizeof *trays);
    if (!trays)
        return NULL;
    members *self = g_new0(members, 1);
    self->trays = trays;
    self->threads = threads;
    randombytes_buf(&self->seed, sizeof self->seed);
    for (size_t index = 0; index < SHARDS; index++)
        pthread_mutex_init(&self->shards[index].lock, NULL);
    return self;
}

static size_t home_of(const members *self, const shard *in, const member *item) {
    return (size_t)((XXH3_64bits_withSeed(item, sizeof *item, self->seed) >> 32) * in->slot_count >> 32);
}

static void insert(shard *into, size_t place, member item) {
    for (member *slot; (slot = &into->slots[place])->handset;
         place = place + 1 < into->slot_count ? place + 1 : 0)
        if (slot->handset == item.handset && slot->group == item.group)
            return;
    into->slots[place] = item;
    into->count++;
}

static bool grow(members *self, shard *full) {
    size_t old_count = full->slot_count, new_count = MAX(FIRST_SLOTS, old_count + old_count / 2);
    member *old = full->slots, *slots = calloc(new_count, sizeof *slots);
    if (!slots)
        return false;
    full->slots = slots;
    full->slot_count = new_count;
    full->count = 0;
    for (size_t index = 0; index < old_count; index++)
        if (old[index].handset)
            insert(full, home_of(self, full, &old[index]), old[index]);
    free(old);
    self->bytes += (new_count - old_count) * sizeof *slots;
    return true;
}

static bool empty_tray(members *self, tray *from, shard *into) {
    pthread_mutex_lock(&into->lock);
    bool ok = 5 * (into->count + from->count) <= 4 * into->slot_count || grow(self, into);
    size_t homes[TRAY_SIZE], count = ok ? from->count : 0;
    for (size_t index = 0; index < count; index++)
        __builtin_prefetch(&into->slots[homes[index] = home_of(self, into, &from->items[index])]);
    for (size_t index = 0; index < count; index++)
        insert(into, homes[index], from->items[index]);
    pthread_mutex_unlock(&into->lock);
    from->count = 0;
    return ok;
}

bool members_add(members *self, unsigned worker, member added) {
    added.handset++;
    size_t index = XXH3_64bits_withSeed(&added.handset, sizeof added.handset, self->seed) % SHARDS;
    tray *own = &self->trays[(size_t)worker * SHARDS + index];
    own->items[own->count++] = added;
    return own->count < TRAY_SIZE || empty_tray(self, own, &self->shards[index]);
}

size_t members_bytes(const members *self) {
    return self->bytes;
}

static int by_handset(const void *left_address, const void *right_address) {
    const member *left = left_address, *right = right_address;
    return (left->handset > right->handset) - (left->handset < right->handset);
}

static bool sort_shard(void *context, size_t index, unsigned worker G_GNUC_UNUSED,
                       tacit_error **error G_GNUC_UNUSED) {
    members *self = context;
    shard *each = &self->shards[index];
    for (size_t owner = 0; owner < self->threads; owner++)
        if (!empty_tray(self, &self->trays[owner * SHARDS + index], each))
            return false;
    for (size_t from = 0, to = 0; from < each->slot_count; from++)
        if (each->slots[from].handset)
            each->slots[to++] = each->slots[from];
    if (each->count)
        qsort(each->slots, each->count, sizeof *each->slots, by_handset);
    return true;
}

bool members_finish(members *self) {
    return parallel_for(self->threads, SHARDS, sort_shard, self, NULL);
}

/* A handset's members are now side by side, so it is new to a count unless it was that count's last. */
void members_count(const members *self, const uint32_t *into, headcount *counts) {
    for (const shard *each = self->shards; each < self->shards + SHARDS; each++)
        for (size_t index = 0; index < each->count; index++) {
            const member *item = &each->slots[index];
            headcount *count = &counts[into[item->group]];
            count->by_trait[item->trait] += count->last != item->handset;
            count->last = item->handset;
        }
}

void members_free(members *self) {
    if (!self)
        return;
    for (size_t index = 0; index < SHARDS; index++) {
        free(self->shards[index].slots);
        pthread_mutex_destroy(&self->shards[index].lock);
    }
    free(self->trays);
    g_free(self);
}
