/* Sorting where qsort's calls and mispredicted branches would show in a profile. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Ascending. Each array has room for `count`; returns the one that holds the result. */
uint64_t *sort_words(uint64_t *words, uint64_t *spare, size_t count);

/* A word that sorts by a float that is not negative, greatest first, and then by `tie`. */
static inline uint64_t greatest_first(float number, uint32_t tie) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return (uint64_t)(~bits & INT32_MAX) << 32 | tie;
}
