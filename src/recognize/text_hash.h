/* A fast keyed hash of short texts, for caches. Its values differ between kernels and are never stored. */
#pragma once

#include "base/cpu.h"
#include "base/slice.h"

#include <stdint.h>

typedef struct text_hasher {
    simd_level simd;
    unsigned char secret[512];
} text_hasher;

void text_hasher_init(text_hasher *self, simd_level simd);
uint64_t text_hash(const text_hasher *self, slice text);
void text_hash_many(const text_hasher *self, const slice *texts, size_t count, uint64_t *hashes);
