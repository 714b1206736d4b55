#include "recognize/tally.h"

#include "base/digits.h"
#include "base/error.h"
#include "base/parallel.h"
#include "model/scrub.h"
#include "recognize/evidence_table.h"
#include "recognize/shard.h"
#include "recognize/text_hash.h"
#include "recognize/text_ids.h"

enum {
    SHARD_BITS = 7,
    SHARDS = 1 << SHARD_BITS,
    STRIDE = 64,
    LONGEST_QUEUE = 16384,
    LARGEST_CACHE = 8 << 20
};

/* A key of eight digits is its own number. Others are numbered from here. */
enum { FIRST_OTHER_KEY = 100000000 };

typedef struct worker_queues {
    packed_row *rows; /* SHARDS queues, one after another */
    int64_t *times;   /* likewise; NULL until a record has a time */
    uint32_t counts[SHARDS];
    buffer shortened, scrubbed;
} worker_queues;

struct tally {
    size_t memory, queue_size;
    unsigned worker_count;
    worker_queues *workers;
    bool has_caches;
    text_hasher hasher;
    text_ids agents, keys;
    atomic_size_t shard_bytes;
    pthread_mutex_t locks[SHARDS];
    shard shards[SHARDS];
};

tally *tally_new(size_t memory, unsigned workers, simd_level simd) {
    tally *self = g_new0(tally, 1);
    self->memory = memory;
    text_hasher_init(&self->hasher, simd);
    /* An odd number of cache lines, so that the queues' ends don't compete for the same few. */
    self->queue_size =
        CLAMP(memory / 8 / workers / SHARDS / sizeof(packed_row), 16, LONGEST_QUEUE) / 16 * 16 + 8;
    self->worker_count = workers;
    self->workers = g_new0(worker_queues, workers);
    self->has_caches = text_ids_init(&self->agents, MIN(memory / 16, LARGEST_CACHE));
    self->has_caches = text_ids_init(&self->keys, MIN(memory / 64, LARGEST_CACHE)) && self->has_caches;
    for (size_t index = 0; index < SHARDS; index++)
        pthread_mutex_init(&self->locks[index], NULL);
    return self;
}

static size_t queue_bytes(const tally *self) {
    return SHARDS * self->queue_size * sizeof(packed_row);
}

static uint64_t with_hint(const tally *self, uint64_t agent_hash, slice hint) {
    return G_UNLIKELY(hint.size) ? agent_hash * 3 + text_hash(&self->hasher, hint) : agent_hash;
}

G_GNUC_NO_INLINE static uint32_t learn_agent(tally *self, worker_queues *own, const record *row,
                                             uint64_t hash) {
    /* An agent with a request id never comes again, but what is left without the id does. */
    own->shortened.size = own->scrubbed.size = 0;
    slice agent = mask_long_hex(row->agent, &own->shortened);
    if (agent.data != row->agent.data)
        hash = with_hint(self, text_hash(&self->hasher, agent), row->hint);
    uint32_t id = text_ids_find(&self->agents, hash);
    if (id != NO_ID)
        return id;
    scrub_agent(agent, &own->scrubbed);
    if (row->hint.size) {
        buffer_add(&own->scrubbed, SLICE(MODEL_HINT_MARK));
        scrub_agent(row->hint, &own->scrubbed);
    }
    bool failed = own->shortened.failed || own->scrubbed.failed;
    return failed ? NO_ID : text_ids_add(&self->agents, hash, buffer_text(&own->scrubbed));
}

static uint32_t number_key(tally *self, slice key) {
    if (G_LIKELY(key.size == TAC_DIGITS && are_eight_digits(key.data)))
        return eight_digits_value(key.data);
    uint64_t hash = text_hash(&self->hasher, key);
    uint32_t id = text_ids_find(&self->keys, hash);
    return id != NO_ID || (id = text_ids_add(&self->keys, hash, key)) != NO_ID ? FIRST_OTHER_KEY + id : NO_ID;
}

G_GNUC_NO_INLINE static bool count_queue(tally *self, worker_queues *own, size_t index) {
    size_t start = index * self->queue_size;
    shard *counts = &self->shards[index];
    pthread_mutex_lock(&self->locks[index]);
    size_t before = shard_bytes(counts);
    bool ok =
        shard_add(counts, own->rows + start, own->times ? own->times + start : NULL, own->counts[index]);
    self->shard_bytes += shard_bytes(counts) - before;
    pthread_mutex_unlock(&self->locks[index]);
    own->counts[index] = 0;
    return ok;
}

static bool start_times(tally *self, worker_queues *own) {
    if (!(own->times = pages_new(queue_bytes(self))))
        return false;
    for (size_t index = 0; index < SHARDS; index++)
        for (size_t place = 0; place < own->counts[index]; place++)
            own->times[index * self->queue_size + place] = NO_TIME;
    return true;
}

static size_t shard_of(packed_row row) {
    return (uint32_t)(row >> PACKED_DEVICE_SHIFT) * 0x9E3779B1U >> (32 - SHARD_BITS);
}

static bool enqueue(tally *self, worker_queues *own, const record *rows, const packed_row *packed,
                    size_t count) {
    const size_t size = self->queue_size;
    packed_row *queues = own->rows;
    int64_t *times = own->times;
    uint8_t shards[STRIDE];
    for (size_t row = 0; row < count; row++)
        shards[row] = (uint8_t)shard_of(packed[row]);
    for (size_t row = 0; row < count; row++) {
        size_t index = shards[row], filled = own->counts[index]++, place = index * size + filled;
        queues[place] = packed[row];
        __builtin_prefetch(queues + place + 8, 1);
        if (times) {
            times[place] = rows[row].time;
            __builtin_prefetch(times + place + 8, 1);
        }
        if (G_UNLIKELY(filled + 1 == size - 8) && !count_queue(self, own, index))
            return false;
    }
    return true;
}

/* The keys are read while the agents' buckets are on their way from memory. */
static bool add_stride(tally *self, worker_queues *own, const record *rows, size_t count) {
    uint64_t hashes[STRIDE];
    packed_row packed[STRIDE];
    bool has_time = false;
    text_hash_agents(&self->hasher, rows, count, hashes);
    for (size_t row = 0; row < count; row++) {
        hashes[row] = with_hint(self, hashes[row], rows[row].hint);
        __builtin_prefetch(text_ids_bucket(&self->agents, hashes[row]));
        uint32_t number = number_key(self, rows[row].key);
        if (number == NO_ID)
            return false;
        packed[row] = row_pack(number, 0, rows[row].handset);
        has_time |= rows[row].time != NO_TIME;
    }
    for (size_t row = 0; row < count; row++) {
        uint32_t agent = text_ids_find(&self->agents, hashes[row]);
        if (G_UNLIKELY(agent == NO_ID) && (agent = learn_agent(self, own, &rows[row], hashes[row])) == NO_ID)
            return false;
        packed[row] |= row_pack(0, agent, 0);
    }
    return (own->times || !has_time || start_times(self, own)) && enqueue(self, own, rows, packed, count);
}

bool tally_add(tally *self, unsigned worker, const record *records, size_t count, tacit_error **error) {
    worker_queues *own = &self->workers[worker];
    bool ok = self->has_caches && (own->rows || (own->rows = pages_new(queue_bytes(self))));
    for (size_t done = 0; ok && done < count; done += STRIDE)
        ok = add_stride(self, own, records + done, MIN(STRIDE, count - done));
    return ok || fail_memory(error);
}

bool tally_is_full(const tally *self) {
    return self->agents.is_full || self->keys.is_full ||
           self->agents.bytes + self->keys.bytes + self->shard_bytes > self->memory;
}

static bool count_leftovers(void *context, size_t index, unsigned worker G_GNUC_UNUSED, tacit_error **error) {
    tally *self = context;
    for (worker_queues *own = self->workers; own < self->workers + self->worker_count; own++)
        if (own->counts[index] && !count_queue(self, own, index))
            return fail_memory(error);
    return true;
}

/* No device is in two shards, so all that it holds is new to `into`. */
static bool move_shard(shard *from, const dictionary *other_keys, evidence *into, tacit_error **error) {
    size_t first = into->keys.count;
    for (size_t index = 0; index < from->device_ids.count; index++) {
        shard_device *each = &from->devices[index];
        char digits[16];
        g_snprintf(digits, sizeof digits, "%08u", each->number);
        slice key = each->number < FIRST_OTHER_KEY ? slice_of(digits)
                                                   : other_keys->texts[each->number - FIRST_OTHER_KEY];
        uint32_t id = evidence_device_id(into, key, error);
        if (id == NO_ID)
            return false;
        each->seen.key = into->devices[id].key;
        into->devices[id] = each->seen;
        each->seen.handsets = (handset_set){0};
    }
    into->handset_bytes += from->handset_bytes;
    for (size_t index = 0; index < from->pair_ids.count; index++) {
        sighting *moved = &into->sightings[into->sighting_count++];
        *moved = from->sightings[index];
        moved->device += (uint32_t)first;
        into->devices[moved->device].records += moved->records;
    }
    shard_free(from);
    return true;
}

bool tally_flush(tally *self, evidence *total, tacit_error **error) {
    if (!parallel_for(self->worker_count, SHARDS, count_leftovers, self, error))
        return false;
    size_t pairs = 0;
    for (size_t index = 0; index < SHARDS; index++)
        pairs += self->shards[index].pair_ids.count;
    evidence *counted = evidence_new(0);
    counted->agents = text_ids_take(&self->agents);
    dictionary other_keys = text_ids_take(&self->keys);
    bool ok = RESERVE(counted->sightings, counted->sighting_capacity, pairs) || fail_memory(error);
    for (size_t index = 0; ok && index < SHARDS; index++)
        ok = move_shard(&self->shards[index], &other_keys, counted, error);
    self->shard_bytes = 0;
    dictionary_free(&other_keys);
    ok = ok && evidence_absorb(total, counted, error);
    evidence_free(counted);
    return ok;
}

void tally_free(tally *self) {
    if (!self)
        return;
    for (worker_queues *own = self->workers; own < self->workers + self->worker_count; own++) {
        pages_free(own->rows, queue_bytes(self));
        pages_free(own->times, queue_bytes(self));
        buffer_free(&own->shortened);
        buffer_free(&own->scrubbed);
    }
    for (size_t index = 0; index < SHARDS; index++) {
        shard_free(&self->shards[index]);
        pthread_mutex_destroy(&self->locks[index]);
    }
    text_ids_free(&self->agents);
    text_ids_free(&self->keys);
    g_free(self->workers);
    g_free(self);
}
