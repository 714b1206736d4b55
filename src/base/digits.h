/* Eight decimal digits at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The first byte is the lowest. */
static inline uint64_t word_at(const char *text) {
    guint64 word;
    memcpy(&word, text, sizeof word);
    return GUINT64_FROM_LE(word);
}

static inline bool are_eight_digits(const char *text) {
    uint64_t word = word_at(text);
    return !(((word + 0x4646464646464646) | (word - 0x3030303030303030)) & 0x8080808080808080);
}

/* Each step joins neighbours: digits into pairs, those into fours, and those into the number. */
static inline uint32_t eight_digits_value(const char *text) {
    uint64_t word = word_at(text) - 0x3030303030303030;
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
    return (uint32_t)(word * 10000 + (word >> 32));
}
