/* Most rows repeat a handset that their pair of device and text has shown, so the tables of codes here are
 * made for asking: a code has one bucket, which a vector compare searches. A handset_set is the compact form.
 */
#include "recognize/shard.h"

#include "recognize/evidence_table.h"

enum { STRIDE = 64, BUCKET_SIZE = 16, MOST_BUCKET_BITS = 7, BITMAP_WORDS = (1 << 16) / 64 };

/* A code with SAMPLED_HANDSET as its lowest bit, so that these sort as the codes do. NO_HANDSET is itself. */
typedef uint16_t turned_code;

/* Ascending, and then at least one NO_HANDSET. */
typedef struct bucket {
    turned_code codes[BUCKET_SIZE];
} bucket;

/* One bucket; then twice as many whenever one fills, chosen by a code's top bits; then a bitmap. */
typedef struct code_table {
    bucket only;
    void *grown;
    uint32_t bucket_bits; /* 0 while `only` is in use, and again for a bitmap, when it is empty */
} code_table;

typedef struct shard_pair {
    code_table handsets;
    uint64_t records;
    uint32_t device, text;
} shard_pair;

typedef struct shard_device {
    code_table handsets;
    int64_t first_seen, last_seen;
    uint32_t number;
} shard_device;

static inline turned_code turn(packed_row row) {
    return (turned_code)((uint16_t)row << 1 | (uint16_t)row >> 15);
}

static void table_init(code_table *self) {
    *self = (code_table){0};
    memset(&self->only, 0xFF, sizeof self->only);
}

static inline bool is_bitmap(const code_table *self) {
    return self->grown && !self->bucket_bits;
}

static inline bucket *bucket_of(const code_table *self, turned_code code) {
    const bucket *first = self->bucket_bits ? self->grown : &self->only;
    return (bucket *)first + ((uint32_t)code << self->bucket_bits >> 16);
}

static inline bool bucket_has(const bucket *self, turned_code code) {
    typedef turned_code half __attribute__((vector_size(sizeof(bucket) / 2)));
    half halves[2];
    memcpy(halves, self, sizeof halves);
    half equal = (half)((halves[0] == code) | (halves[1] == code));
    uint64_t words[2];
    memcpy(words, &equal, sizeof words);
    return words[0] | words[1];
}

/* Each place takes the middle one of its left neighbour, itself and the new code. */
static inline void bucket_insert(bucket *self, turned_code code) {
    turned_code left[BUCKET_SIZE] = {0};
    memcpy(left + 1, self->codes, sizeof left - sizeof *left);
    for (size_t index = 0; index < BUCKET_SIZE; index++)
        self->codes[index] = MIN(self->codes[index], MAX(left[index], code));
}

static size_t table_bytes(const code_table *self) {
    return !self->grown      ? 0
           : is_bitmap(self) ? BITMAP_WORDS * sizeof(uint64_t)
                             : sizeof(bucket) << self->bucket_bits;
}

/* Writes the codes in order, and up to a bucket's worth of others after them. Returns their end. */
static turned_code *table_list(const code_table *self, turned_code *out) {
    if (is_bitmap(self)) {
        for (unsigned index = 0; index < BITMAP_WORDS; index++)
            for (uint64_t bits = ((const uint64_t *)self->grown)[index]; bits; bits &= bits - 1)
                *out++ = (turned_code)(64 * index + (unsigned)__builtin_ctzll(bits));
        return out;
    }
    const bucket *each = bucket_of(self, 0);
    for (const bucket *end = each + (1 << self->bucket_bits); each < end; each++) {
        memcpy(out, each, sizeof *each);
        out += handset_place(each->codes, BUCKET_SIZE, NO_HANDSET);
    }
    return out;
}

/* False if a bucket would fill. */
static bool deal(const turned_code *codes, size_t count, unsigned bucket_bits, bucket *out) {
    uint8_t sizes[1 << MOST_BUCKET_BITS] = {0};
    memset(out, 0xFF, sizeof *out << bucket_bits);
    for (size_t index = 0; index < count; index++) {
        size_t place = (uint32_t)codes[index] << bucket_bits >> 16;
        out[place].codes[sizes[place]++] = codes[index];
        if (sizes[place] == BUCKET_SIZE)
            return false;
    }
    return true;
}

G_GNUC_NO_INLINE static bool table_grow(shard *owner, code_table *self) {
    turned_code codes[(BUCKET_SIZE << MOST_BUCKET_BITS) + BUCKET_SIZE];
    size_t count = (size_t)(table_list(self, codes) - codes);
    unsigned bits = self->bucket_bits ? self->bucket_bits : 1;
    owner->code_bytes -= table_bytes(self);
    do {
        free(self->grown);
        table_init(self);
        self->bucket_bits = ++bits <= MOST_BUCKET_BITS ? bits : 0;
        self->grown =
            self->bucket_bits ? malloc(sizeof(bucket) << bits) : calloc(BITMAP_WORDS, sizeof(uint64_t));
        if (!self->grown) {
            table_init(self);
            return false;
        }
    } while (self->bucket_bits && !deal(codes, count, bits, self->grown));
    for (size_t index = 0; is_bitmap(self) && index < count; index++)
        ((uint64_t *)self->grown)[codes[index] / 64] |= (uint64_t)1 << codes[index] % 64;
    owner->code_bytes += table_bytes(self);
    return true;
}

typedef enum { CODE_KNOWN, CODE_ADDED, CODE_WITHOUT_MEMORY } addition;

static inline addition table_add(shard *owner, code_table *self, turned_code code) {
    if (is_bitmap(self)) {
        uint64_t *word = (uint64_t *)self->grown + code / 64, before = *word;
        *word |= (uint64_t)1 << code % 64;
        return *word != before;
    }
    bucket *home = bucket_of(self, code);
    if (bucket_has(home, code))
        return CODE_KNOWN;
    bucket_insert(home, code);
    return home->codes[BUCKET_SIZE - 1] == NO_HANDSET || table_grow(owner, self) ? CODE_ADDED
                                                                                 : CODE_WITHOUT_MEMORY;
}

static bool add_pair(shard *self, shard_pair *added, packed_row row) {
    numbering *ids = &self->device_ids;
    size_t known = ids->count;
    uint32_t number = (uint32_t)(row >> PACKED_DEVICE_SHIFT);
    table_init(&added->handsets);
    if (!numbering_reserve(ids, 1) || !RESERVE(self->devices, self->device_capacity, known + 1))
        return false;
    added->records = 0;
    added->device = numbering_add(ids, numbering_home(ids, number), number);
    added->text = (uint32_t)((row ^ (uint64_t)number << PACKED_DEVICE_SHIFT) >> PACKED_TEXT_SHIFT);
    if (added->device == known) {
        self->devices[known] = (shard_device){.first_seen = NO_TIME, .last_seen = NO_TIME, .number = number};
        table_init(&self->devices[known].handsets);
    }
    return true;
}

/* Several loops, so that each one's memory is on its way before the next needs it. */
static bool add_stride(shard *self, evidence_kind kind, const packed_row *rows, const int64_t *times,
                       size_t count) {
    shard_pairs *all = &self->kinds[kind];
    numbering *ids = &all->ids;
    if (!numbering_reserve(ids, count) || !RESERVE(all->items, all->capacity, ids->count + count))
        return false;
    numbering_slot *homes[STRIDE];
    shard_pair *pairs[STRIDE];
    const bucket *buckets[STRIDE];
    for (size_t row = 0; row < count; row++)
        __builtin_prefetch(homes[row] = numbering_home(ids, rows[row] >> PACKED_TEXT_SHIFT));
    for (size_t row = 0; row < count; row++) {
        size_t known = ids->count, id = numbering_add(ids, homes[row], rows[row] >> PACKED_TEXT_SHIFT);
        if (G_UNLIKELY(id == known) && !add_pair(self, &all->items[id], rows[row]))
            return false;
        __builtin_prefetch(pairs[row] = &all->items[id]);
        __builtin_prefetch(&pairs[row]->records);
    }
    for (size_t row = 0; row < count; row++) {
        pairs[row]->records++;
        __builtin_prefetch(buckets[row] = bucket_of(&pairs[row]->handsets, turn(rows[row])));
    }
    /* Which handsets are new is a coin toss, so they are noted without a branch. */
    uint64_t others = 0;
    for (size_t row = 0; row < count; row++)
        others |= (uint64_t)!bucket_has(buckets[row], turn(rows[row])) << row;
    for (; others; others &= others - 1) {
        shard_pair *pair = pairs[__builtin_ctzll(others)];
        turned_code code = turn(rows[__builtin_ctzll(others)]);
        addition result = table_add(self, &pair->handsets, code);
        if (result == CODE_ADDED && kind == EVIDENCE_AGENT)
            result = table_add(self, &self->devices[pair->device].handsets, code);
        if (result == CODE_WITHOUT_MEMORY)
            return false;
    }
    for (size_t row = 0; times && row < count; row++) {
        shard_device *owner = &self->devices[pairs[row]->device];
        widen_span(&owner->first_seen, &owner->last_seen, times[row]);
    }
    return true;
}

bool shard_add(shard *self, evidence_kind kind, const packed_row *rows, const int64_t *times, size_t count) {
    for (size_t done = 0; done < count; done += STRIDE)
        if (!add_stride(self, kind, rows + done, times ? times + done : NULL, MIN(STRIDE, count - done)))
            return false;
    return true;
}

size_t shard_bytes(const shard *self) {
    size_t bytes =
        numbering_bytes(&self->device_ids) + self->device_capacity * sizeof(shard_device) + self->code_bytes;
    for (const shard_pairs *each = self->kinds; each < self->kinds + EVIDENCE_KINDS; each++)
        bytes += numbering_bytes(&each->ids) + each->capacity * sizeof(shard_pair);
    return bytes;
}

uint32_t shard_device_number(const shard *self, size_t index) {
    return self->devices[index].number;
}

static bool table_to_set(const code_table *self, bool keeps_sampled, handset_set *out) {
    turned_code turned[1 << 16];
    const turned_code *end = table_list(self, turned);
    size_t count = 0;
    for (const turned_code *each = turned; keeps_sampled && each < end; each++)
        if (!handset_set_add(out, (handset_code)(*each >> 1 | *each << 15)))
            return false;
    handset_code last = NO_HANDSET;
    for (const turned_code *each = turned; !keeps_sampled && each < end; each++) {
        handset_code code = *each >> 1;
        turned[count] = code;
        count += code != last;
        last = code;
    }
    return handset_set_add_codes(out, turned, count);
}

bool shard_list_devices(const shard *self, device *out) {
    for (size_t index = 0; index < self->device_ids.count; index++) {
        out[index].first_seen = self->devices[index].first_seen;
        out[index].last_seen = self->devices[index].last_seen;
        if (!table_to_set(&self->devices[index].handsets, true, &out[index].handsets))
            return false;
    }
    const shard_pairs *agents = &self->kinds[EVIDENCE_AGENT];
    for (size_t index = 0; index < agents->ids.count; index++)
        out[agents->items[index].device].records += agents->items[index].records;
    return true;
}

bool shard_list_sightings(const shard *self, evidence_kind kind, size_t first_device, sighting *out) {
    const shard_pairs *all = &self->kinds[kind];
    for (size_t index = 0; index < all->ids.count; index++) {
        const shard_pair *each = &all->items[index];
        out[index] = (sighting){
            .device = each->device + (uint32_t)first_device, .text = each->text, .records = each->records};
        if (!table_to_set(&each->handsets, false, &out[index].shown_by))
            return false;
    }
    return true;
}

void shard_free(shard *self) {
    for (size_t id = 0; id < self->device_ids.count; id++)
        free(self->devices[id].handsets.grown);
    free(self->devices);
    numbering_free(&self->device_ids);
    for (shard_pairs *each = self->kinds; each < self->kinds + EVIDENCE_KINDS; each++) {
        for (size_t id = 0; id < each->ids.count; id++)
            free(each->items[id].handsets.grown);
        free(each->items);
        numbering_free(&each->ids);
    }
    *self = (shard){0};
}
