#include "recognize/text_hash.h"

#include <sodium.h>
#define XXH_INLINE_ALL
#include <xxhash.h>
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
/* XXH3 branches on the size, which is a coin toss in a log. These kernels avoid that. */
enum { VECTOR_BYTES = 64, VECTORS = 4, HALF_BYTES = VECTOR_BYTES / 2 };

/* NH, as in UMAC, under two keys. */
typedef struct nh_sums {
    __m256i first, second;
} nh_sums;

TARGET_AVX2 static inline __m256i keyed_products(__m256i bytes, const __m256i *key) {
    __m256i keyed = _mm256_add_epi32(bytes, _mm256_loadu_si256(key));
    return _mm256_mul_epu32(keyed, _mm256_srli_epi64(keyed, 32));
}

TARGET_AVX2 static inline nh_sums nh_add(nh_sums sums, __m256i bytes, const text_hasher *self, size_t step) {
    const __m256i *keys = (const __m256i *)self->secret + 2 * step;
    return (nh_sums){_mm256_add_epi64(sums.first, keyed_products(bytes, keys)),
                     _mm256_add_epi64(sums.second, keyed_products(bytes, keys + 1))};
}

TARGET_AVX2 static inline uint64_t nh_finish(nh_sums sums, size_t size) {
    __m256i both = _mm256_add_epi64(_mm256_unpacklo_epi64(sums.first, sums.second),
                                    _mm256_unpackhi_epi64(sums.first, sums.second));
    __m128i pair = _mm_add_epi64(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
    unsigned long long high, low = _mulx_u64(_mm_cvtsi128_si64(pair), _mm_extract_epi64(pair, 1), &high);
    return (low ^ high) + size * 0x9E3779B97F4A7C15;
}

/* Fewer than HALF_BYTES: the whole groups of four, and three of the last bytes in the place left over. */
TARGET_AVX2 static inline uint64_t hash_short_avx2(const text_hasher *self, slice text) {
    const unsigned char *bytes = text.size ? (const unsigned char *)text.data : self->secret;
    const size_t last = text.size - (text.size > 0);
    int rest = bytes[last] | bytes[last - (last > 0)] << 8 | bytes[last & ~(size_t)3] << 16;
    __m256i whole =
        _mm256_cmpgt_epi32(_mm256_set1_epi32((int)text.size / 4), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256i all =
        _mm256_blend_epi32(_mm256_maskload_epi32((const int *)bytes, whole), _mm256_set1_epi32(rest), 0x80);
    return nh_finish(nh_add((nh_sums){0}, all, self, 0), text.size);
}

/* Loads that would pass the text's end take its last bytes again. */
TARGET_AVX2 static inline uint64_t hash_steps_avx2(const text_hasher *self, slice text, size_t steps) {
    nh_sums sums = {0};
#pragma GCC unroll 8
    for (size_t step = 0; step < steps; step++) {
        const char *bytes = text.data + MIN(step * HALF_BYTES, text.size - HALF_BYTES);
        sums = nh_add(sums, _mm256_loadu_si256((const __m256i *)bytes), self, step);
    }
    return nh_finish(sums, text.size);
}

TARGET_AVX2 static inline uint64_t hash_avx2(const text_hasher *self, slice text) {
    if (text.size < HALF_BYTES)
        return hash_short_avx2(self, text);
    if (text.size <= (size_t)4 * HALF_BYTES)
        return hash_steps_avx2(self, text, 4);
    return text.size <= (size_t)8 * HALF_BYTES ? hash_steps_avx2(self, text, 8) : hash_portable(self, text);
}

/* Short texts first, then middling, then long, so that the branches on size are foreseen. */
TARGET_AVX2 static void hash_many_avx2(const text_hasher *restrict self, const slice *texts, size_t count,
                                       uint64_t *restrict hashes) {
    for (size_t start = 0; start < count; start += 64) {
        uint64_t all = _bzhi_u64(UINT64_MAX, MIN(count - start, 64)), shorter = 0, longer = 0;
        for (size_t row = MIN(count, start + 64); row-- > start;) {
            shorter = 2 * shorter + (texts[row].size < HALF_BYTES);
            longer = 2 * longer + (texts[row].size > (size_t)4 * HALF_BYTES);
        }
        const uint64_t groups[] = {shorter, all & ~shorter & ~longer, longer};
#pragma GCC unroll 3
        for (size_t group = 0; group < G_N_ELEMENTS(groups); group++)
            for (uint64_t left = groups[group]; left; left = _blsr_u64(left)) {
                size_t row = start + _tzcnt_u64(left);
                hashes[row] = hash_avx2(self, texts[row]);
            }
    }
}

/* Each 16 bytes go through four rounds of AES under a key of their own, and the results are added up. */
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

TARGET_AVX512 static void hash_many_avx512(const text_hasher *restrict self, const slice *texts, size_t count,
                                           uint64_t *restrict hashes) {
    for (size_t row = 0; row < count; row++)
        hashes[row] = hash_avx512(self, texts[row]);
}
#endif

uint64_t text_hash(const text_hasher *self, slice text) {
#if HAVE_X86_KERNELS
    if (self->simd == SIMD_AVX512)
        return hash_avx512(self, text);
    if (self->simd == SIMD_AVX2)
        return hash_avx2(self, text);
#endif
    return hash_portable(self, text);
}

void text_hash_many(const text_hasher *self, const slice *texts, size_t count, uint64_t *hashes) {
#if HAVE_X86_KERNELS
    if (self->simd == SIMD_AVX512) {
        hash_many_avx512(self, texts, count, hashes);
        return;
    }
    if (self->simd == SIMD_AVX2) {
        hash_many_avx2(self, texts, count, hashes);
        return;
    }
#endif
    for (size_t row = 0; row < count; row++)
        hashes[row] = hash_portable(self, texts[row]);
}
