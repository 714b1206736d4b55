/* Distinct handsets, without their serial numbers.
 *
 * A handset is kept only as a 15-bit code, which about 30 of a TAC's million serials share. The same handset
 * has the same code everywhere, so sets of codes merge in any order and can be intersected. A set holds every
 * code, not a sample: whoever chooses serials could fill a sample, but adds one code a serial to a set.
 * Repositories and partial results store codes: never change how they are made. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef uint16_t handset_code;

/* One handset in eight has SAMPLED_HANDSET added to its code. Those go on being counted when a device's
 * handsets have taken nearly every code. */
enum { HANDSET_CODES = 1 << 15, SAMPLED_HANDSET = HANDSET_CODES, NO_HANDSET = 0xFFFF };

/* From the first 14 digits of an IMEI; perhaps with SAMPLED_HANDSET. */
static inline handset_code handset_code_of(const char digits[14]) {
    uint64_t hash = XXH3_64bits(digits, 14);
    unsigned code = (unsigned)(hash >> 49);
    return (handset_code)(code | (unsigned)(!(hash & 7) & (code != HANDSET_CODES - 1)) << 15);
}

/* What a sighting keeps of a code. */
static inline handset_code handset_unsampled(handset_code code) {
    return code == NO_HANDSET ? code : code % HANDSET_CODES;
}

enum { HANDSETS_IN_PLACE = 4, LARGEST_HANDSET_ARRAY = 256 };

/* Starts as {0}. A copy borrows the original's memory. */
typedef struct handset_set {
    union {
        handset_code few[HANDSETS_IN_PLACE]; /* ascending */
        uint16_t *words;                     /* ascending codes, then a bitmap */
    };
    struct handset_set *sampled; /* the codes that came with SAMPLED_HANDSET, or NULL */
    uint32_t least;              /* so many handsets are known without their codes, as a host's are */
    uint16_t size;               /* codes held */
    uint16_t whole_below;        /* if not 0, a sketch went into it, and codes from here on may be missing */
} handset_set;

static inline const uint16_t *handset_set_words(const handset_set *self) {
    return self->size <= HANDSETS_IN_PLACE ? self->few : self->words;
}

/* The place of the first of the ascending codes that is not below `code`. */
static inline size_t handset_place(const handset_code *codes, size_t count, unsigned code) {
    size_t low = 0;
    for (size_t left = count; left > 1; left -= left / 2)
        low += codes[low + left / 2 - 1] < code ? left / 2 : 0;
    return low + (count && codes[low] < code);
}

/* For a code without SAMPLED_HANDSET. True for NO_HANDSET, which there is no need to add. */
static inline bool handset_set_has(const handset_set *self, handset_code code) {
    if (code == NO_HANDSET)
        return true;
    if (self->size > LARGEST_HANDSET_ARRAY)
        return self->words[code / 16] >> code % 16 & 1;
    const handset_code *codes = handset_set_words(self);
    size_t place = handset_place(codes, self->size, code);
    return place < self->size && codes[place] == code;
}

/* Whether it holds the code of every handset that it stands for. */
static inline bool handset_set_is_whole(const handset_set *self) {
    return !self->whole_below && !self->least;
}

/* These three are false when out of memory. The codes ascend, and have no SAMPLED_HANDSET. */
bool handset_set_add(handset_set *self, handset_code code);
bool handset_set_add_codes(handset_set *self, const handset_code *codes, size_t count);
bool handset_set_merge(handset_set *self, const handset_set *other);
/* The smallest code held that is `from` or more, or NO_HANDSET. */
handset_code handset_set_next(const handset_set *self, unsigned from);
/* Writes at most `most` ascending codes, one from each equal run of the set's codes below `end`, and returns
 * how many. Every code of the set, and `seed`, has a say in which. */
size_t handset_set_draw(const handset_set *self, unsigned end, uint64_t seed, size_t most, handset_code *out);
/* Handsets seen, allowing for shared codes: within 3% up to a million. */
uint64_t handset_set_estimate(const handset_set *self);
/* Of memory beside the struct. */
size_t handset_set_bytes(const handset_set *self);
/* Appends it as docs/partial-format.md says. A small set loses its sampled codes, which say more of a serial.
 */
void handset_set_encode(const handset_set *self, buffer *out);
/* Adds what handset_set_encode wrote, or a device's codes of version 1. False for other bytes, or when out of
 * memory. */
bool handset_set_decode(handset_set *self, slice bytes);
void handset_set_free(handset_set *self);

enum { SKETCH_SIZE = 24 };

/* The smallest codes seen, ascending, then NO_HANDSET. Until it is full it holds all of them. Version 1 of
 * the stored formats kept no more than this of an agent's handsets. */
typedef struct sketch {
    handset_code codes[SKETCH_SIZE];
} sketch;

static inline void sketch_clear(sketch *self) {
    memset(self->codes, 0xFF, sizeof self->codes);
}

sketch sketch_of(const handset_set *handsets);
/* False when out of memory. */
bool handset_set_add_sketch(handset_set *self, const sketch *added);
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
