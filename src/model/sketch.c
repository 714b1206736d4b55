#include "model/sketch.h"

#include <math.h>

enum {
    BITMAP_BYTES = HANDSET_CODES / 8,
    BITMAP_WORDS = BITMAP_BYTES / 2,
    MOST_LISTED = BITMAP_WORDS - 1, /* codes that are encoded one by one */
    SAMPLING = 8,
    CROWD = HANDSET_CODES / 2, /* codes in a set whose sampled ones are stored */
    FEWEST_FREE_CODES = 1024,  /* with fewer, the sampled codes count better than all do */
};

/* The last byte of an encoding of odd size says which of these stand, in this order, after the codes. */
enum { HAS_SAMPLED = 1, HAS_WHOLE_BELOW = 2, HAS_LEAST = 4 };

/* How many handsets it takes, on average, to show this many distinct codes. */
static double handsets_behind(double codes) {
    return log1p(-fmin(codes, HANDSET_CODES - 1) / HANDSET_CODES) / log1p(-1.0 / HANDSET_CODES);
}

static double handsets_behind_smallest(size_t count, unsigned largest) {
    return fmax((double)count, handsets_behind(((double)count - 1) * HANDSET_CODES / largest));
}

static bool is_bitmap(const handset_set *self) {
    return self->size > LARGEST_HANDSET_ARRAY;
}

static size_t capacity_for(size_t size) {
    return size <= HANDSETS_IN_PLACE      ? 0
           : size > LARGEST_HANDSET_ARRAY ? BITMAP_WORDS
                                          : (size_t)1 << (64 - __builtin_clzll(size - 1));
}

static bool set_bit(uint16_t *bitmap, handset_code code) {
    bool added = !(bitmap[code / 16] >> code % 16 & 1);
    bitmap[code / 16] |= (uint16_t)(1U << code % 16);
    return added;
}

static size_t count_bits(const uint16_t *bitmap) {
    size_t count = 0;
    for (size_t index = 0; index < BITMAP_WORDS; index += 4) {
        uint64_t bits;
        memcpy(&bits, bitmap + index, sizeof bits);
        count += (size_t)__builtin_popcountll(bits);
    }
    return count;
}

/* Makes an array hold these ascending codes, which include its own, in their stead. */
static bool replace_array(handset_set *self, const handset_code *codes, size_t count) {
    if (count > HANDSETS_IN_PLACE && capacity_for(count) != capacity_for(self->size)) {
        uint16_t *words = malloc(capacity_for(count) * sizeof *words);
        if (!words)
            return false;
        if (self->size > HANDSETS_IN_PLACE)
            free(self->words);
        self->words = words;
    }
    self->size = (uint16_t)count;
    if (!is_bitmap(self)) {
        memcpy((void *)handset_set_words(self), codes, count * sizeof *codes);
        return true;
    }
    memset(self->words, 0, BITMAP_BYTES);
    for (size_t index = 0; index < count; index++)
        set_bit(self->words, codes[index]);
    return true;
}

static bool add_to_array(handset_set *self, const handset_code *codes, size_t count) {
    handset_code both[2 * LARGEST_HANDSET_ARRAY], *end = both;
    const handset_code *own = handset_set_words(self), *own_end = own + self->size, *last = codes + count;
    while (own < own_end && codes < last) {
        handset_code left = *own, right = *codes;
        *end++ = MIN(left, right);
        own += left <= right;
        codes += right <= left;
    }
    end = mempcpy(end, own, (size_t)(own_end - own) * sizeof *own);
    end = mempcpy(end, codes, (size_t)(last - codes) * sizeof *codes);
    return replace_array(self, both, (size_t)(end - both));
}

bool handset_set_add_codes(handset_set *self, const handset_code *codes, size_t count) {
    size_t done = 0;
    if (!self->size)
        return !count || replace_array(self, codes, count);
    for (size_t step; done < count && !is_bitmap(self); done += step)
        if (!add_to_array(self, codes + done, step = MIN(count - done, LARGEST_HANDSET_ARRAY)))
            return false;
    for (; done < count; done++)
        self->size += set_bit(self->words, codes[done]);
    return true;
}

static bool add_code(handset_set *self, handset_code code) {
    if (is_bitmap(self)) {
        self->size += set_bit(self->words, code);
        return true;
    }
    handset_code *codes = (handset_code *)handset_set_words(self);
    size_t place = handset_place(codes, self->size, code);
    if (place < self->size && codes[place] == code)
        return true;
    if (capacity_for(self->size + 1U) != capacity_for(self->size))
        return add_to_array(self, &code, 1);
    memmove(codes + place + 1, codes + place, (self->size++ - place) * sizeof *codes);
    codes[place] = code;
    return true;
}

static bool start_sampled(handset_set *self) {
    return self->sampled || (self->sampled = calloc(1, sizeof *self->sampled));
}

bool handset_set_add(handset_set *self, handset_code code) {
    return code == NO_HANDSET || (add_code(self, code % HANDSET_CODES) &&
                                  (code < SAMPLED_HANDSET ||
                                   (start_sampled(self) && add_code(self->sampled, code % HANDSET_CODES))));
}

/* The bitmap holds more codes than an array can. */
static bool add_bitmap(handset_set *self, const uint16_t *bitmap) {
    if (is_bitmap(self)) {
        for (size_t index = 0; index < BITMAP_WORDS; index++)
            self->words[index] |= bitmap[index];
    } else {
        uint16_t *words = malloc(BITMAP_BYTES);
        if (!words)
            return false;
        memcpy(words, bitmap, BITMAP_BYTES);
        for (size_t index = 0; index < self->size; index++)
            set_bit(words, handset_set_words(self)[index]);
        if (self->size > HANDSETS_IN_PLACE)
            free(self->words);
        self->words = words;
    }
    self->size = (uint16_t)count_bits(self->words);
    return true;
}

static bool merge_codes(handset_set *self, const handset_set *other) {
    /* Most sets hold a code or two. */
    if (other->size <= HANDSETS_IN_PLACE) {
        bool ok = true;
        if (!self->size) {
            memcpy(self->few, other->few, sizeof self->few);
            self->size = other->size;
            return true;
        }
        for (size_t index = 0; ok && index < other->size; index++)
            ok = add_code(self, other->few[index]);
        return ok;
    }
    return is_bitmap(other) ? add_bitmap(self, other->words)
                            : handset_set_add_codes(self, handset_set_words(other), other->size);
}

static void note_gap(handset_set *self, unsigned whole_below) {
    if (whole_below && (!self->whole_below || whole_below < self->whole_below))
        self->whole_below = (uint16_t)whole_below;
}

bool handset_set_merge(handset_set *self, const handset_set *other) {
    self->least = MAX(self->least, other->least);
    note_gap(self, other->whole_below);
    return merge_codes(self, other) &&
           (!other->sampled || (start_sampled(self) && merge_codes(self->sampled, other->sampled)));
}

handset_code handset_set_next(const handset_set *self, unsigned from) {
    if (!is_bitmap(self)) {
        const handset_code *codes = handset_set_words(self);
        size_t place = handset_place(codes, self->size, from);
        return place < self->size ? codes[place] : NO_HANDSET;
    }
    for (; from < HANDSET_CODES; from = (from | 15) + 1) {
        unsigned bits = (unsigned)self->words[from / 16] >> from % 16;
        if (bits)
            return (handset_code)(from + (unsigned)__builtin_ctz(bits));
    }
    return NO_HANDSET;
}

/* The codes in order: the set's own array, or `room`. */
static const handset_code *list_codes(const handset_set *self, handset_code *room) {
    if (!is_bitmap(self))
        return handset_set_words(self);
    handset_code *end = room;
    for (unsigned index = 0; index < BITMAP_WORDS; index += 4) {
        const uint16_t *words = self->words + index;
        uint64_t bits =
            words[0] | (uint64_t)words[1] << 16 | (uint64_t)words[2] << 32 | (uint64_t)words[3] << 48;
        for (; bits; bits &= bits - 1)
            *end++ = (handset_code)(16 * index + (unsigned)__builtin_ctzll(bits));
    }
    return room;
}

size_t handset_set_draw(const handset_set *self, unsigned end, uint64_t seed, size_t most,
                        handset_code *out) {
    handset_code room[HANDSET_CODES];
    const handset_code *codes = list_codes(self, room);
    size_t count = handset_place(codes, self->size, end), drawn = MIN(count, most);
    for (size_t index = 0; drawn < count && index < count; index++)
        seed = (seed ^ seed >> 32 ^ codes[index]) * 0x9E3779B97F4A7C15;
    for (size_t run = 0; run < drawn; run++) {
        size_t first = run * count / drawn, size = (run + 1) * count / drawn - first;
        seed = (seed ^ seed >> 32) * 0x9E3779B97F4A7C15 + 1;
        out[run] = codes[first + ((seed >> 32) * size >> 32)];
    }
    return drawn;
}

uint64_t handset_set_estimate(const handset_set *self) {
    /* So few codes stand for less than half a handset more. */
    if (self->size < 128 && !self->whole_below)
        return MAX(self->size, self->least);
    double handsets = handsets_behind(self->size), free_codes = HANDSET_CODES - self->size;
    if (self->sampled && free_codes < FEWEST_FREE_CODES) {
        /* Small pieces and version 1 bring no sampled codes, and then those fall short of the evident. */
        double by_sample = SAMPLING * handsets_behind(self->sampled->size);
        if (by_sample >= 0.97 * handsets_behind(self->size - 4 * sqrt(free_codes) - 8))
            handsets = by_sample;
    }
    if (self->whole_below) {
        size_t count = 0;
        for (unsigned code = 0; (code = handset_set_next(self, code)) < self->whole_below; code++)
            count++;
        handsets = fmax(handsets, handsets_behind_smallest(count, self->whole_below - 1U));
    }
    return MAX((uint64_t)llround(handsets), self->least);
}

size_t handset_set_bytes(const handset_set *self) {
    enum { OVERHEAD = 16 };
    size_t bytes = self->size > HANDSETS_IN_PLACE ? OVERHEAD + 2 * capacity_for(self->size) : 0;
    return bytes + (self->sampled ? OVERHEAD + sizeof *self + 2 * capacity_for(self->sampled->size) : 0);
}

static void encode_words(const uint16_t *words, size_t count, buffer *out) {
    char *room = buffer_room(out, 2 * count);
    for (size_t index = 0; room && index < count; index++)
        memcpy(room + 2 * index, &(uint16_t){GUINT16_TO_LE(words[index])}, 2);
    out->size += room ? 2 * count : 0;
}

static void decode_words(slice bytes, uint16_t *words) {
    for (size_t index = 0; index < bytes.size / 2; index++) {
        uint16_t word;
        memcpy(&word, bytes.data + 2 * index, 2);
        words[index] = GUINT16_FROM_LE(word);
    }
}

static void encode_codes(const handset_set *self, buffer *out) {
    handset_code room[MOST_LISTED];
    if (self->size > MOST_LISTED)
        encode_words(self->words, BITMAP_WORDS, out);
    else
        encode_words(list_codes(self, room), self->size, out);
}

void handset_set_encode(const handset_set *self, buffer *out) {
    encode_codes(self, out);
    unsigned parts = (self->sampled && self->size >= CROWD ? HAS_SAMPLED : 0) |
                     (self->whole_below ? HAS_WHOLE_BELOW : 0) | (self->least ? HAS_LEAST : 0);
    if (parts & HAS_SAMPLED)
        encode_codes(self->sampled, out);
    if (parts & HAS_WHOLE_BELOW)
        encode_words(&self->whole_below, 1, out);
    if (parts & HAS_LEAST)
        encode_words((const uint16_t[]){(uint16_t)self->least, (uint16_t)(self->least >> 16)}, 2, out);
    if (parts)
        buffer_add_char(out, (char)parts);
}

static bool are_ascending_codes(const handset_code *codes, size_t count) {
    bool ascend = !count || codes[count - 1] < HANDSET_CODES;
    for (size_t index = 1; index < count; index++)
        ascend &= codes[index - 1] < codes[index];
    return ascend;
}

static bool decode_codes(handset_set *self, slice bytes) {
    uint16_t words[BITMAP_WORDS];
    if (bytes.size > BITMAP_BYTES)
        return false;
    decode_words(bytes, words);
    if (bytes.size == BITMAP_BYTES)
        return count_bits(words) > MOST_LISTED && add_bitmap(self, words);
    return are_ascending_codes(words, bytes.size / 2) && handset_set_add_codes(self, words, bytes.size / 2);
}

static bool take_last_words(slice *bytes, uint16_t *words, size_t count) {
    if (bytes->size < 2 * count)
        return false;
    bytes->size -= 2 * count;
    decode_words((slice){slice_end(*bytes), 2 * count}, words);
    return true;
}

bool handset_set_decode(handset_set *self, slice bytes) {
    if (bytes.size % 2 == 0)
        return decode_codes(self, bytes);
    unsigned parts = (unsigned char)bytes.data[--bytes.size];
    uint16_t least[2] = {0}, whole_below = 0;
    if (!parts || parts >= 2 * HAS_LEAST || (parts & HAS_LEAST && !take_last_words(&bytes, least, 2)) ||
        (parts & HAS_WHOLE_BELOW && (!take_last_words(&bytes, &whole_below, 1) || whole_below < SKETCH_SIZE ||
                                     whole_below > HANDSET_CODES)))
        return false;
    self->least = MAX(self->least, least[0] | (uint32_t)least[1] << 16);
    note_gap(self, whole_below);
    if (!(parts & HAS_SAMPLED))
        return decode_codes(self, bytes);
    return bytes.size >= BITMAP_BYTES && decode_codes(self, (slice){bytes.data, BITMAP_BYTES}) &&
           start_sampled(self) && decode_codes(self->sampled, slice_from(bytes, BITMAP_BYTES));
}

static void free_codes(handset_set *self) {
    if (self && self->size > HANDSETS_IN_PLACE)
        free(self->words);
}

void handset_set_free(handset_set *self) {
    free_codes(self);
    free_codes(self->sampled);
    free(self->sampled);
    *self = (handset_set){0};
}

sketch sketch_of(const handset_set *handsets) {
    sketch made;
    sketch_clear(&made);
    if (!is_bitmap(handsets))
        memcpy(made.codes, handset_set_words(handsets),
               MIN(handsets->size, SKETCH_SIZE) * sizeof *made.codes);
    for (size_t index = 0; is_bitmap(handsets) && index < SKETCH_SIZE; index++)
        made.codes[index] = handset_set_next(handsets, index ? made.codes[index - 1] + 1U : 0);
    return made;
}

bool handset_set_add_sketch(handset_set *self, const sketch *added) {
    size_t size = sketch_size(added);
    note_gap(self, size == SKETCH_SIZE ? added->codes[size - 1] + 1U : 0);
    return handset_set_add_codes(self, added->codes, size);
}

/* Without branches, so that it compiles to a few vector compares. */
static bool sketch_has(const sketch *self, handset_code code) {
    uint16_t found = 0;
    for (size_t index = 0; index < SKETCH_SIZE; index++)
        found |= self->codes[index] == code ? 0xFFFF : 0;
    return found;
}

void sketch_add(sketch *self, handset_code code) {
    code = handset_unsampled(code);
    if (code >= self->codes[SKETCH_SIZE - 1] || sketch_has(self, code))
        return;
    /* Each place takes the middle one of its left neighbour, itself and the new code. */
    sketch old = *self;
    self->codes[0] = MIN(old.codes[0], code);
    for (size_t index = 1; index < SKETCH_SIZE; index++)
        self->codes[index] = MIN(old.codes[index], MAX(old.codes[index - 1], code));
}

void sketch_merge(sketch *self, const sketch *other) {
    for (size_t index = 0; index < SKETCH_SIZE && other->codes[index] < self->codes[SKETCH_SIZE - 1]; index++)
        sketch_add(self, other->codes[index]);
}

size_t sketch_size(const sketch *self) {
    return handset_place(self->codes, SKETCH_SIZE, NO_HANDSET);
}

double sketch_estimate(const sketch *self) {
    handset_code largest = self->codes[SKETCH_SIZE - 1];
    return largest == NO_HANDSET ? (double)sketch_size(self) : handsets_behind_smallest(SKETCH_SIZE, largest);
}

void sketch_encode(const sketch *self, buffer *out) {
    encode_words(self->codes, sketch_size(self), out);
}

bool sketch_decode(sketch *self, slice bytes) {
    if (bytes.size > sizeof self->codes || bytes.size % 2)
        return false;
    sketch_clear(self);
    decode_words(bytes, self->codes);
    return are_ascending_codes(self->codes, bytes.size / 2);
}
