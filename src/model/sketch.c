#include "model/sketch.h"

#include <math.h>

enum { BITMAP_BYTES = HANDSET_CODES / 8, SMALLEST_ARRAY = 4 };

/* How many handsets it takes, on average, to show this many distinct codes. */
static double handsets_behind(double codes) {
    return log1p(-fmin(codes, HANDSET_CODES - 1) / HANDSET_CODES) / log1p(-1.0 / HANDSET_CODES);
}

static void encode_code(handset_code code, buffer *out) {
    buffer_add(out, (slice){(const char[]){(char)(code & 0xFF), (char)(code >> 8)}, 2});
}

static unsigned decode_code(slice bytes, size_t index) {
    return (unsigned char)bytes.data[2 * index] | (unsigned)(unsigned char)bytes.data[2 * index + 1] << 8;
}

static bool holds_ascending_codes(slice bytes) {
    for (size_t index = 0; index < bytes.size / 2; index++)
        if (decode_code(bytes, index) >= HANDSET_CODES ||
            (index && decode_code(bytes, index) <= decode_code(bytes, index - 1)))
            return false;
    return bytes.size % 2 == 0;
}

void sketch_add(sketch *self, handset_code code) {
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
    uint16_t size = 0;
    for (size_t index = 0; index < SKETCH_SIZE; index++)
        size += self->codes[index] != NO_HANDSET;
    return size;
}

double sketch_estimate(const sketch *self) {
    handset_code largest = self->codes[SKETCH_SIZE - 1];
    if (largest == NO_HANDSET)
        return (double)sketch_size(self);
    return fmax(SKETCH_SIZE, handsets_behind((SKETCH_SIZE - 1.0) * HANDSET_CODES / largest));
}

void sketch_encode(const sketch *self, buffer *out) {
    for (size_t index = 0; index < SKETCH_SIZE && self->codes[index] != NO_HANDSET; index++)
        encode_code(self->codes[index], out);
}

bool sketch_decode(sketch *self, slice bytes) {
    if (bytes.size > sizeof self->codes || !holds_ascending_codes(bytes))
        return false;
    sketch_clear(self);
    for (size_t index = 0; index < bytes.size / 2; index++)
        self->codes[index] = (handset_code)decode_code(bytes, index);
    return true;
}

static bool is_bitmap(const handset_set *self) {
    return self->size > LARGEST_HANDSET_ARRAY;
}

static bool set_bit(uint16_t *bitmap, handset_code code) {
    bool added = !(bitmap[code / 16] >> code % 16 & 1);
    bitmap[code / 16] |= (uint16_t)(1U << code % 16);
    return added;
}

static bool add_as_bitmap(handset_set *self, handset_code code) {
    uint16_t *bitmap = calloc(1, BITMAP_BYTES);
    if (!bitmap)
        return false;
    for (size_t index = 0; index < self->size; index++)
        set_bit(bitmap, self->words[index]);
    free(self->words);
    self->words = bitmap;
    self->size += set_bit(bitmap, code);
    return true;
}

bool handset_set_add(handset_set *self, handset_code code) {
    if (code == NO_HANDSET)
        return true;
    if (is_bitmap(self)) {
        self->size += set_bit(self->words, code);
        return true;
    }
    size_t place = handset_array_place(self, code);
    if (place < self->size && self->words[place] == code)
        return true;
    if (self->size == LARGEST_HANDSET_ARRAY)
        return add_as_bitmap(self, code);
    /* The array's capacity is the next power of two. */
    if (!self->size || (self->size >= SMALLEST_ARRAY && !(self->size & (self->size - 1)))) {
        uint16_t *words = realloc(self->words, MAX(SMALLEST_ARRAY, 2 * self->size) * sizeof *words);
        if (!words)
            return false;
        self->words = words;
    }
    memmove(self->words + place + 1, self->words + place, (self->size++ - place) * sizeof *self->words);
    self->words[place] = code;
    return true;
}

handset_code handset_set_next(const handset_set *self, unsigned from) {
    if (!is_bitmap(self)) {
        size_t place = handset_array_place(self, from);
        return place < self->size ? self->words[place] : NO_HANDSET;
    }
    for (; from < HANDSET_CODES; from = (from | 15) + 1) {
        unsigned bits = (unsigned)self->words[from / 16] >> from % 16;
        if (bits)
            return (handset_code)(from + (unsigned)__builtin_ctz(bits));
    }
    return NO_HANDSET;
}

bool handset_set_merge(handset_set *self, const handset_set *other) {
    for (handset_code code = handset_set_next(other, 0); code != NO_HANDSET;
         code = handset_set_next(other, code + 1U))
        if (!handset_set_add(self, code))
            return false;
    return true;
}

uint64_t handset_set_estimate(const handset_set *self) {
    return (uint64_t)llround(handsets_behind(self->size));
}

size_t handset_set_bytes(const handset_set *self) {
    return is_bitmap(self) ? BITMAP_BYTES : 2 * sizeof *self->words * self->size;
}

void handset_set_encode(const handset_set *self, buffer *out) {
    if (2 * self->size >= BITMAP_BYTES) {
        for (size_t index = 0; index < BITMAP_BYTES / 2; index++)
            encode_code(self->words[index], out);
        return;
    }
    for (handset_code code = handset_set_next(self, 0); code != NO_HANDSET;
         code = handset_set_next(self, code + 1U))
        encode_code(code, out);
}

bool handset_set_decode(handset_set *self, slice bytes) {
    if (bytes.size == BITMAP_BYTES) {
        for (unsigned code = 0; code < HANDSET_CODES; code++)
            if (decode_code(bytes, code / 16) >> code % 16 & 1 && !handset_set_add(self, (handset_code)code))
                return false;
        return true;
    }
    if (bytes.size > BITMAP_BYTES || !holds_ascending_codes(bytes))
        return false;
    for (size_t index = 0; index < bytes.size / 2; index++)
        if (!handset_set_add(self, (handset_code)decode_code(bytes, index)))
            return false;
    return true;
}

void handset_set_free(handset_set *self) {
    free(self->words);
    *self = (handset_set){0};
}
