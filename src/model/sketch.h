/* Distinct handsets, without their serial numbers.
 *
 * A handset is kept only as a 15-bit code, which about 30 of a TAC's million serials share. The same handset
 * has the same code everywhere, so sets of codes merge in any order and can be intersected. Repositories
 * and partial results store codes: never change how they are made. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef uint16_t handset_code;

enum { HANDSET_CODES = 1 << 15, NO_HANDSET = 0xFFFF, SKETCH_SIZE = 24 };

/* From the first 14 digits of an IMEI. */
static inline handset_code handset_code_of(const char digits[14]) {
    return (handset_code)(XXH3_64bits(digits, 14) >> 49);
}

/* The smallest codes seen, ascending, then NO_HANDSET. Until it is full it holds all of them. */
typedef struct sketch {
    handset_code codes[SKETCH_SIZE];
} sketch;

static inline void sketch_clear(sketch *self) {
    memset(self->codes, 0xFF, sizeof self->codes);
}

/* Without branches, so that it compiles to a few vector compares. */
static inline bool sketch_has(const sketch *self, handset_code code) {
    uint16_t found = 0;
    for (size_t index = 0; index < SKETCH_SIZE; index++)
        found |= self->codes[index] == code ? 0xFFFF : 0;
    return found;
}

void sketch_add(sketch *self, handset_code code);
void sketch_merge(sketch *self, const sketch *other);
/* Codes held. */
size_t sketch_size(const sketch *self);
/* Handsets seen: exact until it is full, then within about 21%. */
double sketch_estimate(const sketch *self);
/* Appends two bytes a code, low byte first. */
void sketch_encode(const sketch *self, buffer *out);
/* False unless the bytes are what sketch_encode writes. */
bool sketch_decode(sketch *self, slice bytes);

/* Every code seen: a sorted array, then a bitmap. Starts as {0}. */
typedef struct handset_set {
    uint16_t *words;
    uint32_t size; /* codes held */
} handset_set;

enum { LARGEST_HANDSET_ARRAY = 64 };

/* The place of the first code in the array that is not below `code`. */
static inline size_t handset_array_place(const handset_set *self, unsigned code) {
    size_t low = 0;
    for (size_t left = self->size; left > 1; left -= left / 2)
        low += self->words[low + left / 2 - 1] < code ? left / 2 : 0;
    return low + (self->size && self->words[low] < code);
}

/* True for NO_HANDSET, which there is no need to add. */
static inline bool handset_set_has(const handset_set *self, handset_code code) {
    if (code == NO_HANDSET)
        return true;
    if (self->size > LARGEST_HANDSET_ARRAY)
        return self->words[code / 16] >> code % 16 & 1;
    size_t place = handset_array_place(self, code);
    return place < self->size && self->words[place] == code;
}

/* These two are false when out of memory. */
bool handset_set_add(handset_set *self, handset_code code);
bool handset_set_merge(handset_set *self, const handset_set *other);
/* The smallest code held that is `from` or more, or NO_HANDSET. */
handset_code handset_set_next(const handset_set *self, unsigned from);
/* Handsets seen, allowing for shared codes: within about 1% up to 150,000, and at most 340,000. */
uint64_t handset_set_estimate(const handset_set *self);
size_t handset_set_bytes(const handset_set *self);
/* Appends two bytes a code, low byte first or, from 2,048 codes on, a bitmap of 4,096 bytes. */
void handset_set_encode(const handset_set *self, buffer *out);
/* Adds the encoded codes. False for other bytes, or when out of memory. */
bool handset_set_decode(handset_set *self, slice bytes);
void handset_set_free(handset_set *self);
