/* Tests of 64 bytes at once, in loops that any compiler vectorises. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Bit N of the result is flags[N], which is 0 or 1. */
static inline uint64_t bits_of(const uint8_t flags[64]) {
    uint64_t bits = 0;
    for (size_t index = 0; index < 64; index += 8) {
        uint64_t eight;
        memcpy(&eight, flags + index, 8);
        bits |= GUINT64_FROM_LE(eight) * 0x0102040810204080 >> 56 << index;
    }
    return bits;
}
