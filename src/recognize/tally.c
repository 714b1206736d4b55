#include "recognize/tally.h"

#include "base/error.h"
#include "base/scrub.h"
#include "recognize/evidence_table.h"

#include <sodium.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { WAYS = 4, FEWEST_BUCKETS = 256, MOST_BUCKETS = 1 << 17, DEVICE_CACHE_BITS = 15, STRIDE = 64 };

/* Raw agents are told apart by size and a 64-bit hash under a random secret, without reading the stored
 * text: that would be a second cache miss for every row. */
typedef struct cached_agent {
    uint64_t hash;
    uint32_t size_plus_one, id;
} cached_agent;

typedef struct bucket {
    cached_agent ways[WAYS];
} bucket;

typedef struct cached_device {
    uint64_t key; /* of exactly eight bytes, as a TAC is */
    uint32_t id_plus_one;
} cached_device;

struct tally {
    evidence *counted;
    size_t memory;
    bucket *buckets;
    size_t bucket_count, misses;
    cached_device *devices;
    buffer scrubbed;
    unsigned char secret[XXH3_SECRET_DEFAULT_SIZE];
};

#define DEVICE_CACHE_BYTES (sizeof(cached_device) << DEVICE_CACHE_BITS)

tally *tally_new(size_t memory) {
    tally *self = g_new0(tally, 1);
    self->counted = evidence_new(0);
    self->memory = memory;
    randombytes_buf(self->secret, sizeof self->secret);
    return self;
}

static void drop_caches(tally *self) {
    pages_free(g_steal_pointer(&self->buckets), self->bucket_count * sizeof(bucket));
    pages_free(g_steal_pointer(&self->devices), DEVICE_CACHE_BYTES);
    self->bucket_count = self->misses = 0;
}

/* The agent cache starts small, so that a small input stays quick, and grows as it misses. */
static bool size_caches(tally *self, tacit_error **error) {
    if (!self->devices && !(self->devices = pages_new(DEVICE_CACHE_BYTES)))
        return fail_memory(error);
    size_t old_count = self->bucket_count, count = MAX(FEWEST_BUCKETS, old_count * 8);
    if (old_count &&
        (self->misses < old_count || count > MOST_BUCKETS || count * sizeof(bucket) > self->memory / 4))
        return true;
    bucket *buckets = pages_new(count * sizeof *buckets);
    if (!buckets)
        return fail_memory(error);
    for (size_t index = 0; index < old_count; index++)
        for (size_t way = 0; way < WAYS; way++) {
            const cached_agent *each = &self->buckets[index].ways[way];
            if (each->size_plus_one)
                buckets[each->hash & (count - 1)].ways[way] = *each;
        }
    pages_free(self->buckets, old_count * sizeof *buckets);
    self->buckets = buckets;
    self->bucket_count = count;
    return true;
}

static uint64_t hash_agent(const tally *self, const record *row) {
    uint64_t hash =
        XXH3_64bits_withSecret(row->agent.data, row->agent.size, self->secret, sizeof self->secret);
    if (row->hint.size)
        hash = hash * 3 +
               XXH3_64bits_withSecret(row->hint.data, row->hint.size, self->secret, sizeof self->secret);
    return hash;
}

G_GNUC_NO_INLINE static uint32_t learn_agent(tally *self, const record *row, bucket *home, uint64_t hash) {
    self->misses++;
    self->scrubbed.size = 0;
    bool had_id = scrub_agent(row->agent, &self->scrubbed);
    if (row->hint.size) {
        buffer_add(&self->scrubbed, SLICE(MODEL_HINT_MARK));
        scrub_agent(row->hint, &self->scrubbed);
    }
    uint32_t id =
        self->scrubbed.failed ? NO_ID : dictionary_add(&self->counted->agents, buffer_text(&self->scrubbed));
    /* An agent with an id may never come again, so it takes the last way and pushes no others along. */
    if (!had_id)
        memmove(home->ways + 1, home->ways, (WAYS - 1) * sizeof *home->ways);
    home->ways[had_id ? WAYS - 1 : 0] = (cached_agent){hash, (uint32_t)row->agent.size + 1, id};
    return id;
}

static uint32_t find_agent(tally *self, const record *row, uint64_t hash) {
    bucket *home = &self->buckets[hash & (self->bucket_count - 1)];
    /* Which way holds it is a coin toss, so pick without a branch. */
    size_t way =
        (home->ways[1].hash == hash) | (home->ways[2].hash == hash) * 2U | (home->ways[3].hash == hash) * 3U;
    const cached_agent *found = &home->ways[way];
    if (found->hash == hash && found->size_plus_one == row->agent.size + 1)
        return found->id;
    return learn_agent(self, row, home, hash);
}

static uint32_t find_device(tally *self, slice key, tacit_error **error) {
    uint64_t word;
    if (key.size != sizeof word)
        return evidence_device_id(self->counted, key, error);
    memcpy(&word, key.data, sizeof word);
    cached_device *pair =
        &self->devices[word * 0x9E3779B97F4A7C15 >> (64 - DEVICE_CACHE_BITS) & ~(uint64_t)1];
    cached_device *found = pair + (pair[1].key == word);
    if (found->key != word || !found->id_plus_one) {
        pair[1] = pair[0];
        *(found = pair) = (cached_device){word, evidence_device_id(self->counted, key, error) + 1};
    }
    return found->id_plus_one - 1;
}

static bool add_handset(evidence *counted, device *owner, sighting *pair, handset_code code) {
    sketch_add(&pair->handsets, code);
    size_t before = handset_set_bytes(&owner->handsets);
    bool added = handset_set_add(&owner->handsets, code);
    counted->handset_bytes += handset_set_bytes(&owner->handsets) - before;
    return added;
}

/* Three loops, so that each one's memory is on its way before the next needs it. */
static bool add_stride(tally *self, const record *rows, size_t count, tacit_error **error) {
    evidence *counted = self->counted;
    uint64_t hashes[STRIDE];
    uint32_t device_ids[STRIDE], agent_ids[STRIDE];
    sighting *homes[STRIDE];
    for (size_t row = 0; row < count; row++) {
        hashes[row] = hash_agent(self, &rows[row]);
        __builtin_prefetch(&self->buckets[hashes[row] & (self->bucket_count - 1)]);
        if ((device_ids[row] = find_device(self, rows[row].key, error)) == NO_ID)
            return false;
    }
    for (size_t row = 0; row < count; row++) {
        if ((agent_ids[row] = find_agent(self, &rows[row], hashes[row])) == NO_ID)
            return fail_memory(error);
        homes[row] = evidence_home_slot(counted, device_ids[row], agent_ids[row]);
        __builtin_prefetch(homes[row], 1);
        __builtin_prefetch(&counted->devices[device_ids[row]], 1);
    }
    for (size_t row = 0; row < count; row++) {
        device *owner = &counted->devices[device_ids[row]];
        sighting *pair = evidence_claim(counted, homes[row], device_ids[row], agent_ids[row]);
        pair->records++;
        owner->records++;
        device_seen_at(owner, rows[row].time);
        /* A handset in the pair's sketch is already in the device's set. */
        if (!sketch_has(&pair->handsets, rows[row].handset) &&
            !add_handset(counted, owner, pair, rows[row].handset))
            return fail_memory(error);
    }
    return true;
}

bool tally_add(tally *self, const record *records, size_t count, tacit_error **error) {
    if (!size_caches(self, error) || !evidence_reserve(self->counted, count, error))
        return false;
    for (size_t done = 0; done < count; done += STRIDE)
        if (!add_stride(self, records + done, MIN(STRIDE, count - done), error))
            return false;
    return true;
}

bool tally_is_full(const tally *self) {
    return evidence_bytes(self->counted) + self->bucket_count * sizeof(bucket) > self->memory;
}

bool tally_flush(tally *self, evidence *total, tacit_error **error) {
    drop_caches(self);
    return evidence_absorb(total, self->counted, error);
}

void tally_free(tally *self) {
    if (!self)
        return;
    drop_caches(self);
    evidence_free(self->counted);
    buffer_free(&self->scrubbed);
    g_free(self);
}
