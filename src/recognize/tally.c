#include "recognize/tally.h"

#include "base/digits.h"
#include "base/error.h"
#include "base/parallel.h"
#include "model/host.h"
#include "recognize/evidence_table.h"
#include "recognize/shard.h"
#include "recognize/text_hash.h"
#include "recognize/text_ids.h"

enum {
    SHARD_BITS = 7,
    SHARDS = 1 << SHARD_BITS,
    LONGEST_QUEUE = 16384,
    LARGEST_CACHE = 8 << 20,
    FIRST_MEMORY = 256 << 10, /* what queues and caches are sized for at first */
    FIRST_ROWS = 4096,        /* of one worker, after which they get their full size */
};

/* A key of eight digits is its own number. Others are numbered from here. */
enum { FIRST_OTHER_KEY = 100000000 };

typedef struct queues {
    packed_row *rows; /* SHARDS queues, one after another; NULL until the kind is met */
    int64_t *times;   /* likewise; NULL until an agent's record has a time */
    uint32_t counts[SHARDS];
} queues;

typedef struct worker_state {
    queues kinds[EVIDENCE_KINDS];
    size_t rows;        /* since the last flush */
    id_cache addresses; /* of agents in a source's dictionary */
    buffer shortened, folded, scrubbed;
    char apart[64];
} worker_state;

struct tally {
    size_t memory, sized_for, queue_size;
    unsigned worker_count;
    worker_state *workers;
    text_hasher hasher;
    bool has_caches;
    atomic_bool needs_room;
    text_ids texts[EVIDENCE_RADIO], keys; /* a radio type is its own id */
    atomic_size_t shard_bytes;
    pthread_mutex_t locks[SHARDS];
    shard shards[SHARDS];
};

static size_t queue_bytes(const tally *self) {
    return SHARDS * self->queue_size * sizeof(packed_row);
}

static void free_queues(tally *self) {
    for (worker_state *own = self->workers; own < self->workers + self->worker_count; own++) {
        for (queues *each = own->kinds; each < own->kinds + EVIDENCE_KINDS; each++) {
            pages_free(g_steal_pointer(&each->rows), queue_bytes(self));
            pages_free(g_steal_pointer(&each->times), queue_bytes(self));
        }
        id_cache_free(&own->addresses);
    }
}

/* The queues are empty. Pages that no row touches cost nothing. */
static void size_for(tally *self, size_t memory) {
    free_queues(self);
    self->sized_for = memory;
    /* An odd number of cache lines, so that the queues' ends don't compete for the same few. */
    self->queue_size =
        CLAMP(memory / 16 / self->worker_count / SHARDS / sizeof(packed_row), 16, LONGEST_QUEUE) / 16 * 16 +
        8;
    self->has_caches = id_cache_resize(&self->keys.cache, MIN(memory / 64, LARGEST_CACHE));
    for (evidence_kind kind = 0; kind < EVIDENCE_RADIO; kind++)
        self->has_caches &= id_cache_resize(&self->texts[kind].cache, MIN(memory / 16, LARGEST_CACHE) /
                                                                          (kind == EVIDENCE_HINT ? 4 : 1));
}

tally *tally_new(size_t memory, unsigned workers, simd_level simd) {
    tally *self = g_new0(tally, 1);
    self->memory = memory;
    text_hasher_init(&self->hasher, simd);
    self->worker_count = workers;
    self->workers = g_new0(worker_state, workers);
    for (evidence_kind kind = 0; kind < EVIDENCE_RADIO; kind++)
        text_ids_init(&self->texts[kind]);
    text_ids_init(&self->keys);
    for (size_t index = 0; index < SHARDS; index++)
        pthread_mutex_init(&self->locks[index], NULL);
    size_for(self, MIN(memory, FIRST_MEMORY));
    return self;
}

/* The flag spares every batch a look at counters that other workers write. */
static void check_room(tally *self) {
    size_t bytes = self->keys.bytes + self->shard_bytes;
    bool is_full = self->keys.is_full;
    for (const text_ids *each = self->texts; each < self->texts + EVIDENCE_RADIO; each++) {
        bytes += each->bytes;
        is_full |= each->is_full;
    }
    if (is_full || bytes > self->memory)
        self->needs_room = true;
}

static uint32_t store_text(tally *self, text_ids *ids, uint64_t hash, slice text) {
    uint32_t id = text_ids_add(ids, hash, text);
    check_room(self);
    return id;
}

/* Looks for a shorter form of a text that the cache lacks, and makes that the text. */
static uint32_t find_shorter(tally *self, evidence_kind kind, slice shorter, slice *text, uint64_t *hash) {
    if (shorter.data == text->data && shorter.size == text->size)
        return NO_ID;
    *text = shorter;
    *hash = text_hash(&self->hasher, shorter);
    return id_cache_find(&self->texts[kind].cache, *hash);
}

G_GNUC_NO_INLINE static uint32_t learn_text(tally *self, worker_state *own, evidence_kind kind, slice text,
                                            uint64_t hash) {
    /* An agent with a request id never comes again, nor does a URL, but what is left of them does. */
    own->shortened.size = own->folded.size = own->scrubbed.size = 0;
    slice shorter = kind == EVIDENCE_HOST   ? host_in(text)
                    : kind == EVIDENCE_HINT ? text
                                            : mask_long_hex(text, &own->shortened);
    uint32_t id = find_shorter(self, kind, shorter, &text, &hash);
    if (id == NO_ID && kind == EVIDENCE_AGENT)
        id = find_shorter(self, kind, mask_request_ids(text, &own->folded), &text, &hash);
    if (id != NO_ID)
        return id;
    (kind == EVIDENCE_HOST   ? scrub_host
     : kind == EVIDENCE_HINT ? scrub_hint
                             : scrub_folded_agent)(text, &own->scrubbed);
    bool failed = own->shortened.failed || own->folded.failed || own->scrubbed.failed;
    return failed ? NO_ID : store_text(self, &self->texts[kind], hash, buffer_text(&own->scrubbed));
}

static uint32_t number_key(tally *self, slice key) {
    if (G_LIKELY(key.size == TAC_DIGITS && are_eight_digits(key.data)))
        return eight_digits_value(key.data);
    uint64_t hash = text_hash(&self->hasher, key);
    uint32_t id = id_cache_find(&self->keys.cache, hash);
    return id != NO_ID || (id = store_text(self, &self->keys, hash, key)) != NO_ID ? FIRST_OTHER_KEY + id
                                                                                   : NO_ID;
}

G_GNUC_NO_INLINE static bool count_queue(tally *self, evidence_kind kind, queues *from, size_t index) {
    size_t start = index * self->queue_size;
    shard *counts = &self->shards[index];
    pthread_mutex_lock(&self->locks[index]);
    size_t before = shard_bytes(counts);
    bool ok = shard_add(counts, kind, from->rows + start, from->times ? from->times + start : NULL,
                        from->counts[index]);
    size_t grown = shard_bytes(counts) - before;
    pthread_mutex_unlock(&self->locks[index]);
    from->counts[index] = 0;
    if (grown) {
        self->shard_bytes += grown;
        check_room(self);
    }
    return ok;
}

static bool start_times(tally *self, queues *own) {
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

/* `records` are the rows' own, if the queues have times. */
static bool enqueue(tally *self, worker_state *worker, evidence_kind kind, const packed_row *packed,
                    const record *records, size_t count) {
    queues *own = &worker->kinds[kind];
    if (!own->rows && !(own->rows = pages_new(queue_bytes(self))))
        return false;
    const size_t size = self->queue_size;
    packed_row *rows = own->rows;
    int64_t *times = records ? own->times : NULL;
    uint8_t shards[BATCH_ROWS];
    for (size_t row = 0; row < count; row++)
        shards[row] = (uint8_t)shard_of(packed[row]);
    for (size_t row = 0; row < count; row++) {
        size_t index = shards[row], filled = own->counts[index]++, place = index * size + filled;
        rows[place] = packed[row];
        __builtin_prefetch(rows + place + 8, 1);
        if (times) {
            times[place] = records[row].time;
            __builtin_prefetch(times + place + 8, 1);
        }
        if (G_UNLIKELY(filled + 1 == size - 8) && !count_queue(self, kind, own, index))
            return false;
    }
    return true;
}

static void hash_texts(tally *self, evidence_kind kind, const slice *texts, size_t count, uint64_t *hashes) {
    text_hash_many(&self->hasher, texts, count, hashes);
    for (size_t row = 0; row < count; row++)
        __builtin_prefetch(id_cache_bucket(&self->texts[kind].cache, hashes[row]));
}

static bool find_texts(tally *self, worker_state *own, evidence_kind kind, const slice *texts,
                       const uint64_t *hashes, size_t count, uint32_t *ids) {
    const id_cache cache = self->texts[kind].cache;
    for (size_t row = 0; row < count; row++)
        if (G_UNLIKELY((ids[row] = id_cache_find(&cache, hashes[row])) == NO_ID) &&
            (ids[row] = learn_text(self, own, kind, texts[row], hashes[row])) == NO_ID)
            return false;
    return true;
}

static bool number_texts(tally *self, worker_state *own, evidence_kind kind, const slice *texts, size_t count,
                         uint32_t *ids) {
    uint64_t hashes[BATCH_ROWS];
    hash_texts(self, kind, texts, count, hashes);
    return find_texts(self, own, kind, texts, hashes, count, ids);
}

/* Within one dictionary an address stands for its text, which is then read and hashed only once. */
static bool number_by_address(tally *self, worker_state *own, uint64_t dictionary_number, const slice *agents,
                              size_t count, uint32_t *ids) {
    id_cache *cache = &own->addresses;
    if (!cache->ways &&
        !id_cache_resize(cache, MIN(self->sized_for / 16 / self->worker_count, LARGEST_CACHE / 4)))
        return false;
    uint64_t hashes[BATCH_ROWS], seed = text_hash(&self->hasher, (slice){(char *)&dictionary_number, 8});
    for (size_t row = 0; row < count; row++) {
        uint64_t hash =
            ((uintptr_t)agents[row].data ^ (uint64_t)agents[row].size << 48 ^ seed) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
        __builtin_prefetch(id_cache_bucket(cache, hashes[row] = hash ^ hash >> 32));
    }
    slice missed[BATCH_ROWS];
    uint32_t places[BATCH_ROWS], found[BATCH_ROWS], misses = 0;
    for (uint32_t row = 0; row < count; row++) {
        places[misses] = row;
        misses += (ids[row] = id_cache_find(cache, hashes[row])) == NO_ID;
    }
    for (size_t index = 0; index < misses; index++)
        missed[index] = agents[places[index]];
    if (misses && !number_texts(self, own, EVIDENCE_AGENT, missed, misses, found))
        return false;
    for (size_t index = 0; index < misses; index++)
        id_cache_put(cache, hashes[places[index]], ids[places[index]] = found[index]);
    return true;
}

/* `senders` are the records' words without a text. */
static bool add_others(tally *self, worker_state *own, evidence_kind kind, const record_batch *records,
                       const packed_row *senders) {
    slice texts[BATCH_ROWS];
    packed_row packed[BATCH_ROWS];
    uint32_t ids[BATCH_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < records->count; row++) {
        const record *each = &records->items[row];
        packed[count] = senders[row];
        if (kind == EVIDENCE_RADIO) {
            ids[count] = each->radio;
            count += each->radio != RADIO_UNKNOWN;
        } else {
            texts[count] = kind == EVIDENCE_HOST ? each->host : each->hint;
            count += texts[count].size > 0;
        }
    }
    if (count && kind != EVIDENCE_RADIO && !number_texts(self, own, kind, texts, count, ids))
        return false;
    for (size_t row = 0; row < count; row++)
        packed[row] |= row_pack(0, ids[row], 0);
    return !count || enqueue(self, own, kind, packed, NULL, count);
}

static bool add_records(tally *self, worker_state *own, const record_batch *records) {
    const size_t count = records->count;
    if (!count)
        return true;
    packed_row senders[BATCH_ROWS], packed[BATCH_ROWS];
    slice agents[BATCH_ROWS];
    uint32_t ids[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];
    for (size_t row = 0; row < count; row++)
        agents[row] = records->items[row].agent;
    /* The keys are read while the agents' buckets are on their way from memory. */
    if (!records->agent_dictionary)
        hash_texts(self, EVIDENCE_AGENT, agents, count, hashes);
    bool has_time = false;
    for (size_t row = 0; row < count; row++) {
        const record *each = &records->items[row];
        uint32_t number = number_key(self, each->key);
        if (number == NO_ID)
            return false;
        senders[row] = row_pack(number, 0, each->handset);

        has_time |= each->time != NO_TIME;
    }
    if (!(records->agent_dictionary
              ? number_by_address(self, own, records->agent_dictionary, agents, count, ids)
              : find_texts(self, own, EVIDENCE_AGENT, agents, hashes, count, ids)))
        return false;
    for (size_t row = 0; row < count; row++)
        packed[row] = senders[row] | row_pack(0, ids[row], 0);
    queues *timed = &own->kinds[EVIDENCE_AGENT];
    bool ok = (timed->times || !has_time || start_times(self, timed)) &&
              enqueue(self, own, EVIDENCE_AGENT, packed, records->items, count);
    for (evidence_kind kind = EVIDENCE_HINT; ok && kind < EVIDENCE_KINDS; kind++)
        ok = !batch_has(records, kind) || add_others(self, own, kind, records, senders);
    return ok;
}

bool tally_add(tally *self, unsigned worker, const record_batch *records, tacit_error **error) {
    worker_state *own = &self->workers[worker];
    own->rows += records->count;
    if (own->rows > FIRST_ROWS && self->sized_for < self->memory)
        self->needs_room = true;
    return (self->has_caches && add_records(self, own, records)) || fail_memory(error);
}

bool tally_needs_room(const tally *self) {
    return self->needs_room;
}

static bool for_each_shard(tally *self, parallel_step *step, void *context, tacit_error **error) {
    size_t rows = 0;
    for (worker_state *own = self->workers; own < self->workers + self->worker_count; own++)
        rows += own->rows;
    return parallel_for(rows > (size_t)4 * FIRST_ROWS ? self->worker_count : 1, SHARDS, step, context, error);
}

static bool count_leftovers(void *context, size_t index, unsigned worker G_GNUC_UNUSED, tacit_error **error) {
    tally *self = context;
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        for (worker_state *own = self->workers; own < self->workers + self->worker_count; own++)
            if (own->kinds[kind].counts[index] && !count_queue(self, kind, &own->kinds[kind], index))
                return fail_memory(error);
    return true;
}

/* No device is in two shards, so each has a place of its own in the new evidence. */
typedef struct emptying {
    tally *from;
    evidence *into;
    size_t first_devices[SHARDS], first_rows[SHARDS][EVIDENCE_KINDS];
    atomic_size_t handset_bytes[EVIDENCE_KINDS];
} emptying;

static bool add_keys(const shard *from, const dictionary *other_keys, evidence *into, tacit_error **error) {
    for (size_t index = 0; index < from->device_ids.count; index++) {
        uint32_t number = shard_device_number(from, index), rest = number;
        char digits[TAC_DIGITS];
        for (size_t place = TAC_DIGITS; place--; rest /= 10)
            digits[place] = (char)('0' + rest % 10);
        slice key = number < FIRST_OTHER_KEY ? (slice){digits, TAC_DIGITS}
                                             : other_keys->texts[number - FIRST_OTHER_KEY];
        if (evidence_device_id(into, key, error) == NO_ID)
            return false;
    }
    return true;
}

static bool lay_out(emptying *self, tacit_error **error) {
    dictionary other_keys = text_ids_take(&self->from->keys);
    bool ok = true;
    for (size_t index = 0; ok && index < SHARDS; index++) {
        self->first_devices[index] = self->into->keys.count;
        ok = add_keys(&self->from->shards[index], &other_keys, self->into, error);
    }
    dictionary_free(&other_keys);
    for (evidence_kind kind = 0; ok && kind < EVIDENCE_KINDS; kind++) {
        sighting_table *table = &self->into->tables[kind];
        size_t count = 0;
        for (size_t index = 0; index < SHARDS; index++) {
            self->first_rows[index][kind] = count;
            count += self->from->shards[index].kinds[kind].ids.count;
        }
        if (kind != EVIDENCE_RADIO)
            table->texts = text_ids_take(&self->from->texts[kind]);
        for (radio_type type = 0; kind == EVIDENCE_RADIO && count && type < RADIO_TYPES; type++)
            ok = ok && dictionary_add(&table->texts, radio_text(type)) != NO_ID;
        ok = (ok && sighting_table_reserve(table, count)) || fail_memory(error);
        if (ok && count)
            memset(table->rows, 0, (table->count = count) * sizeof *table->rows);
    }
    return ok;
}

static bool empty_shard(void *context, size_t index, unsigned worker G_GNUC_UNUSED, tacit_error **error) {
    emptying *self = context;
    shard *from = &self->from->shards[index];
    if (!from->device_ids.count)
        return true;
    bool ok = shard_list_devices(from, self->into->devices + self->first_devices[index]);
    for (evidence_kind kind = 0; ok && kind < EVIDENCE_KINDS; kind++) {
        if (!from->kinds[kind].ids.count)
            continue;
        sighting *rows = self->into->tables[kind].rows + self->first_rows[index][kind];
        ok = shard_list_sightings(from, kind, self->first_devices[index], rows);
        size_t bytes = 0;
        for (size_t row = 0; row < from->kinds[kind].ids.count; row++)
            bytes += handset_set_bytes(&rows[row].shown_by);
        self->handset_bytes[kind] += bytes;
    }
    shard_free(from);
    return ok || fail_memory(error);
}

static bool move_hosts(evidence *counted, evidence *calls, tacit_error **error) {
    if (!counted->tables[EVIDENCE_HOST].count)
        return true;
    evidence *hosts = evidence_new();
    hosts->tables[EVIDENCE_HOST] = counted->tables[EVIDENCE_HOST];
    counted->tables[EVIDENCE_HOST] = (sighting_table){0};
    bool ok = true;
    for (size_t id = 0; ok && id < counted->keys.count; id++)
        ok = evidence_device_id(hosts, counted->keys.texts[id], error) != NO_ID;
    ok = ok && evidence_absorb(calls, hosts, error);
    evidence_free(hosts);
    return ok;
}

bool tally_flush(tally *self, evidence *total, evidence *calls, tacit_error **error) {
    evidence *counted = evidence_new();
    emptying job = {.from = self, .into = counted};
    bool ok = for_each_shard(self, count_leftovers, self, error) && lay_out(&job, error) &&
              for_each_shard(self, empty_shard, &job, error);
    for (evidence_kind kind = 0; kind < EVIDENCE_KINDS; kind++)
        counted->tables[kind].handset_bytes = job.handset_bytes[kind];
    for (size_t id = 0; id < counted->keys.count; id++)
        counted->handset_bytes += handset_set_bytes(&counted->devices[id].handsets);
    for (worker_state *own = self->workers; own < self->workers + self->worker_count; own++) {
        own->rows = 0;
        id_cache_forget(&own->addresses);
    }
    self->shard_bytes = 0;
    self->needs_room = false;
    self->has_caches &= ok; /* after a failure the shards may hold ids of texts that are gone */
    ok = ok && move_hosts(counted, calls, error) && evidence_absorb(total, counted, error);
    evidence_free(counted);
    return ok;
}

bool tally_make_room(tally *self, evidence *total, evidence *calls, tacit_error **error) {
    if (self->sized_for == self->memory)
        return tally_flush(self, total, calls, error);
    if (!for_each_shard(self, count_leftovers, self, error))
        return false;
    size_for(self, self->memory);
    self->needs_room = false;
    check_room(self);
    return true;
}

void tally_free(tally *self) {
    if (!self)
        return;
    free_queues(self);
    for (worker_state *own = self->workers; own < self->workers + self->worker_count; own++) {
        buffer_free(&own->shortened);
        buffer_free(&own->folded);
        buffer_free(&own->scrubbed);
    }
    for (size_t index = 0; index < SHARDS; index++) {
        shard_free(&self->shards[index]);
        pthread_mutex_destroy(&self->locks[index]);
    }
    for (evidence_kind kind = 0; kind < EVIDENCE_RADIO; kind++)
        text_ids_free(&self->texts[kind]);
    text_ids_free(&self->keys);
    g_free(self->workers);
    g_free(self);
}
