#include "recognize/text_hash.h"

#include <sodium.h>
#if HAVE_X86_KERNELS
#include <immintrin.h>
#endif

void text_hasher_init(text_hasher *self, simd_level simd) {
    self->simd = simd;
    randombytes_buf(self->secret, sizeof self->secret);
}

static inline uint64_t hash_portable(const text_hasher *self, slice text) {
    return XXH3_64bits_withSecret(text.data, text.size, self->secret, sizeof self->secret);
}

#if HAVE_X86_KERNELS
enum { VECTOR_BYTES = 64, VECTORS = 4 };

/* XXH3 branches on the size, which is a coin toss in a log. This has no such branch: each 16 bytes go through
 * four rounds of AES under a key of their own, and the results are added up. */
TARGET_AVX512 static inline uint64_t hash_avx512(const text_hasher *self, slice text) {
    if (G_UNLIKELY(text.size >= (size_t)VECTORS * VECTOR_BYTES))
        return hash_portable(self, text);
    const __m512i *keys = (const __m512i *)self->secret;
    __m512i sum = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (size_t index = 0; index < VECTORS; index++) {
        size_t start = MIN(index * VECTOR_BYTES, text.size);
        __m512i bytes = _mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, text.size - start), text.data + start);
        bytes = _mm512_xor_si512(bytes, _mm512_loadu_si512(keys + index));
#pragma GCC unroll 4
        for (size_t round = 0; round < 4; round++)
            bytes = _mm512_aesenc_epi128(bytes, _mm512_loadu_si512(keys + VECTORS + round));
        sum = _mm512_xor_si512(sum, bytes);
    }
    __m256i half = _mm256_xor_si256(_mm512_castsi512_si256(sum), _mm512_extracti64x4_epi64(sum, 1));
    __m128i quarter = _mm_xor_si128(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    return (uint64_t)_mm_cvtsi128_si64(quarter) + text.size * 0x9E3779B97F4A7C15;
}

TARGET_AVX512 static void hash_agents_avx512(const text_hasher *restrict self, const record *rows,
                                             size_t count, uint64_t *restrict hashes) {
    for (size_t row = 0; row < count; row++)
        hashes[row] = hash_avx512(self, rows[row].agent);
}
#endif

uint64_t text_hash(const text_hasher *self, slice text) {
#if HAVE_X86_KERNELS
    if (self->simd == SIMD_AVX512)
        return hash_avx512(self, text);
#endif
    return hash_portable(self, text);
}

void text_hash_agents(const text_hasher *self, const record *rows, size_t count, uint64_t *hashes) {
#if HAVE_X86_KERNELS
    if (self->simd == SIMD_AVX512) {
        hash_agents_avx512(self, rows, count, hashes);
        return;
    }
#endif
    for (size_t row = 0; row < count; row++)
        hashes[row] = hash_portable(self, rows[row].agent);
}
