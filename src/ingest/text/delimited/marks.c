#include "ingest/text/delimited/marks.h"

#include "base/digits.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>
#endif

typedef struct chunk_bits {
    uint64_t delimiters, line_feeds; /* one bit for each byte */
    uint64_t quotes;                 /* 0 if there is none */
} chunk_bits;

typedef chunk_bits chunk_kernel(const char *chunk, char delimiter);

/* Stores the offsets of the set bits, and a few more, since a mispredicted loop costs more than spare stores.
 */
typedef void list_kernel(uint32_t *place, uint64_t bits, uint32_t offset);

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* One bit for each of the word's eight bytes that equals `byte`. */
static ALWAYS_INLINE uint64_t equal_bytes(uint64_t word, char byte) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F, differing = word ^ 0x0101010101010101 * (unsigned char)byte;
    uint64_t high_bits = ~(((differing & low_bits) + low_bits) | differing | low_bits);
    return high_bits * 0x0002040810204081 >> 56;
}

static ALWAYS_INLINE chunk_bits compare_portable(const char *chunk, char delimiter) {
    chunk_bits bits = {0};
    for (int offset = 0; offset < CHUNK_BYTES; offset += 8) {
        uint64_t word = word_at(chunk + offset);
        bits.delimiters |= equal_bytes(word, delimiter) << offset;
        bits.line_feeds |= equal_bytes(word, '\n') << offset;
        bits.quotes |= equal_bytes(word, '"') << offset;
    }
    return bits;
}

/* The top bit stands in when none is left. Volatile keeps the stores from being slowly packed into vectors.
 */
static ALWAYS_INLINE void list_portable(uint32_t *place, uint64_t bits, uint32_t offset) {
    do {
#pragma GCC unroll 8
        for (int index = 0; index < 8; index++, bits &= bits - 1)
            *(volatile uint32_t *)place++ = offset + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
    } while (bits);
}

/* The same loop around each pair of kernels. */
static ALWAYS_INLINE void find_with(chunk_kernel *compare, list_kernel *list, marks *out, slice text,
                                    char delimiter, size_t most_lines) {
    uint32_t count = 1, lines = 0;
    uint64_t quotes = 0;
    char last[CHUNK_BYTES];
    out->places[0] = UINT32_MAX;
    out->line_ends[0] = 0;
    for (uint32_t offset = 0; offset < text.size && lines < most_lines && count <= MOST_MARKS;
         offset += CHUNK_BYTES) {
        const char *chunk = text.data + offset;
        if (G_UNLIKELY(text.size - offset < CHUNK_BYTES))
            chunk = memcpy(memset(last, 0, sizeof last), chunk, text.size - offset);
        __builtin_prefetch(text.data + MIN(offset + 1024, text.size));
        chunk_bits bits = compare(chunk, delimiter);
        uint64_t all = bits.delimiters | bits.line_feeds, feeds = bits.line_feeds;
        quotes |= bits.quotes;

        do {
            out->line_ends[lines + 1] = count + (uint32_t)__builtin_popcountll(all & ~feeds & (feeds - 1));
            lines += feeds != 0;
            feeds &= feeds - 1;
        } while (G_UNLIKELY(feeds));

        list(out->places + count, all, offset);
        count += (uint32_t)__builtin_popcountll(all);
    }
    out->line_count = lines;
    out->has_quote = quotes != 0;
}

#if HAVE_X86_KERNELS
TARGET_AVX2 static ALWAYS_INLINE uint64_t equal_avx2(__m256i bytes, char byte) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte)));
}

TARGET_AVX2 static ALWAYS_INLINE chunk_bits compare_avx2(const char *chunk, char delimiter) {
    const __m256i low = _mm256_loadu_si256((const __m256i *)chunk),
                  high = _mm256_loadu_si256((const __m256i *)chunk + 1), quote = _mm256_set1_epi8('"');
    __m256i quotes = _mm256_or_si256(_mm256_cmpeq_epi8(low, quote), _mm256_cmpeq_epi8(high, quote));
    return (chunk_bits){equal_avx2(low, delimiter) | equal_avx2(high, delimiter) << 32,
                        equal_avx2(low, '\n') | equal_avx2(high, '\n') << 32,
                        (uint32_t)_mm256_movemask_epi8(quotes)};
}

TARGET_AVX2 static ALWAYS_INLINE void list_avx2(uint32_t *place, uint64_t bits, uint32_t offset) {
    do {
#pragma GCC unroll 8
        for (int index = 0; index < 8; index++, bits = _blsr_u64(bits))
            *(volatile uint32_t *)place++ = offset + (uint32_t)_tzcnt_u64(bits);
    } while (bits);
}

TARGET_AVX2 static void find_avx2(marks *out, slice text, char delimiter, size_t most_lines) {
    find_with(compare_avx2, list_avx2, out, text, delimiter, most_lines);
}

TARGET_AVX512 static ALWAYS_INLINE chunk_bits compare_avx512(const char *chunk, char delimiter) {
    __m512i bytes = _mm512_loadu_si512(chunk);
    return (chunk_bits){_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(delimiter)),
                        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n')),
                        _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"'))};
}

TARGET_AVX512 static ALWAYS_INLINE void list_avx512(uint32_t *place, uint64_t bits, uint32_t offset) {
    const __m512i byte_numbers =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i numbers = _mm512_maskz_compress_epi8(bits, byte_numbers);
    int left = __builtin_popcountll(bits);
    do {
        __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(numbers));
        _mm512_storeu_si512(place, _mm512_add_epi32(widened, _mm512_set1_epi32((int)offset)));
        numbers = _mm512_alignr_epi32(numbers, numbers, 4);
        place += 16;
    } while ((left -= 16) > 0);
}

TARGET_AVX512 static void find_avx512(marks *out, slice text, char delimiter, size_t most_lines) {
    find_with(compare_avx512, list_avx512, out, text, delimiter, most_lines);
}
#endif

void marks_find(marks *out, slice text, char delimiter, size_t most_lines, simd_level simd) {
    text.size = MIN(text.size, LONGEST_LINE);
    switch (simd) {
#if HAVE_X86_KERNELS
    case SIMD_AVX512:
        find_avx512(out, text, delimiter, most_lines);
        break;
    case SIMD_AVX2:
        find_avx2(out, text, delimiter, most_lines);
        break;
#endif
    default:
        find_with(compare_portable, list_portable, out, text, delimiter, most_lines);
    }
}
