/* Eight digits at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The first byte is the lowest. */
static inline uint64_t word_at(const char *text) {
    guint64 bytes;
    memcpy(&bytes, text, sizeof bytes);
    return GUINT64_FROM_LE(bytes);
}

static inline bool are_eight_digits(const char *text) {
    uint64_t bytes = word_at(text);
    return !(((bytes + 0x4646464646464646) | (bytes - 0x3030303030303030)) & 0x8080808080808080);
}

static inline bool are_eight_hex_digits(const char *text) {
    const uint64_t ones = 0x0101010101010101, bytes = word_at(text), low = bytes & 0x7F * ones,
                   lower = low | 0x20 * ones;
    /* Adding 0x80 - N sets the top bit of a byte that is N or more. */
    uint64_t digits = (low + (0x80 - '0') * ones) & ~(low + (0x7F - '9') * ones),
             letters = (lower + (0x80 - 'a') * ones) & ~(lower + (0x7F - 'f') * ones);
    return ((digits | letters) & ~bytes & 0x80 * ones) == 0x80 * ones;
}

/* Each step joins neighbours: digits into pairs, those into fours, and those into the number. */
static inline uint32_t eight_digits_value(const char *text) {
    uint64_t bytes = word_at(text) - 0x3030303030303030;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    return (uint32_t)(bytes * 10000 + (bytes >> 32));
}
