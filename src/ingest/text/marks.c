#include "ingest/text/marks.h"

#include "base/digits.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>
#endif

/* One bit for each of the chunk's bytes that equals `byte`. */
typedef uint64_t equal_kernel(const char *chunk, char byte);
/* Stores the offsets of the set bits, and a few more, since a mispredicted loop costs more than spare stores.
 */
typedef void list_kernel(uint32_t *place, uint64_t bits, uint32_t offset);

#define ALWAYS_INLINE inline __attribute__((always_inline))

static ALWAYS_INLINE uint64_t equal_portable(const char *chunk, char byte) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t bits = 0;
    for (int offset = 0; offset < CHUNK_BYTES; offset += 8) {
        uint64_t differing = word_at(chunk + offset) ^ 0x0101010101010101 * (unsigned char)byte;
        uint64_t high_bits = ~(((differing & low_bits) + low_bits) | differing | low_bits);
        bits |= high_bits * 0x0002040810204081 >> 56 << offset;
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

/* Each bit becomes the parity of the bits up to it. */
static ALWAYS_INLINE uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
    for (int shift = 1; shift < CHUNK_BYTES; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* The last chunk's bits, whose highest carry into the next. */
typedef struct quoting {
    uint64_t inside; /* all ones or none */
    uint64_t may_open, closers, closing_returns;
    uint64_t doubled;
} quoting;

static ALWAYS_INLINE uint64_t one_later(uint64_t bits, uint64_t before) {
    return bits << 1 | before >> 63;
}

/* A quote opens a cell right after a separator, closes it right before one, and is doubled between. Returns
 * the bytes that show otherwise, and takes the quoted ones out of `separators`. */
static ALWAYS_INLINE uint64_t follow_quotes(quoting *last, uint64_t quotes, uint64_t feeds, uint64_t returns,
                                            uint64_t *separators) {
    const uint64_t inside = running_parity(quotes) ^ last->inside, may_open = *separators | quotes,
                   closers = quotes & ~inside, after_closers = one_later(closers, last->closers),
                   closing_returns = after_closers & returns;
    uint64_t faults = (feeds & inside) | (quotes & inside & ~one_later(may_open, last->may_open)) |
                      (after_closers & ~(may_open | returns)) |
                      (one_later(closing_returns, last->closing_returns) & ~feeds);
    *last = (quoting){-(inside >> 63), may_open, closers, closing_returns,
                      last->doubled | (after_closers & quotes)};
    *separators &= ~inside;
    return faults;
}

/* The same loop around each rule and each pair of kernels. */
static ALWAYS_INLINE void find_by(mark_rule rule, equal_kernel *equal, list_kernel *list, marks *out,
                                  slice text, char delimiter, size_t most_lines) {
    uint32_t count = 1, lines = 0;
    uint64_t any_quotes = 0;
    quoting state = {.may_open = UINT64_MAX};
    char last[CHUNK_BYTES];
    out->places[0] = UINT32_MAX;
    out->line_ends[0] = 0;
    for (uint32_t offset = 0; offset < text.size && lines < most_lines && count <= MOST_MARKS;
         offset += CHUNK_BYTES) {
        const char *chunk = text.data + offset;
        if (G_UNLIKELY(text.size - offset < CHUNK_BYTES))
            chunk = memcpy(memset(last, 0, sizeof last), chunk, text.size - offset);
        __builtin_prefetch(text.data + MIN(offset + 1024, text.size));
        uint64_t feeds = equal(chunk, '\n'), quotes = equal(chunk, '"');
        uint64_t all = feeds | (rule == MARK_JSON ? quotes | equal(chunk, '\\') | equal(chunk, '\0')
                                                  : equal(chunk, delimiter));
        any_quotes |= quotes;
        uint64_t faults =
            rule == MARK_UNQUOTED ? follow_quotes(&state, quotes, feeds, equal(chunk, '\r'), &all) : 0;
        if (G_UNLIKELY(faults)) {
            feeds &= ~faults & (faults - 1);
            most_lines = 0;
        }

        do {
            out->line_ends[lines + 1] = count + (uint32_t)__builtin_popcountll(all & ~feeds & (feeds - 1));
            lines += feeds != 0;
            feeds &= feeds - 1;
        } while (G_UNLIKELY(feeds));

        list(out->places + count, all, offset);
        count += (uint32_t)__builtin_popcountll(all);
    }
    out->line_count = lines;
    out->has_quote = rule != MARK_JSON && any_quotes;
    out->has_doubled_quote = state.doubled;
}

static ALWAYS_INLINE void find_with(equal_kernel *equal, list_kernel *list, marks *out, slice text,
                                    mark_rule rule, char delimiter, size_t most_lines) {
    if (rule == MARK_DELIMITERS)
        find_by(MARK_DELIMITERS, equal, list, out, text, delimiter, most_lines);
    else if (rule == MARK_UNQUOTED)
        find_by(MARK_UNQUOTED, equal, list, out, text, delimiter, most_lines);
    else
        find_by(MARK_JSON, equal, list, out, text, delimiter, most_lines);
}

#if HAVE_X86_KERNELS
TARGET_AVX2 static ALWAYS_INLINE uint64_t equal_avx2(const char *chunk, char byte) {
    const __m256i wanted = _mm256_set1_epi8(byte), *halves = (const __m256i *)chunk;
    uint64_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), wanted)),
             high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), wanted));
    return low | high << 32;
}

TARGET_AVX2 static ALWAYS_INLINE void list_avx2(uint32_t *place, uint64_t bits, uint32_t offset) {
    do {
#pragma GCC unroll 8
        for (int index = 0; index < 8; index++, bits = _blsr_u64(bits))
            *(volatile uint32_t *)place++ = offset + (uint32_t)_tzcnt_u64(bits);
    } while (bits);
}

TARGET_AVX2 static void find_avx2(marks *out, slice text, mark_rule rule, char delimiter, size_t most_lines) {
    find_with(equal_avx2, list_avx2, out, text, rule, delimiter, most_lines);
}

TARGET_AVX512 static ALWAYS_INLINE uint64_t equal_avx512(const char *chunk, char byte) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(chunk), _mm512_set1_epi8(byte));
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

TARGET_AVX512 static void find_avx512(marks *out, slice text, mark_rule rule, char delimiter,
                                      size_t most_lines) {
    find_with(equal_avx512, list_avx512, out, text, rule, delimiter, most_lines);
}
#endif

void marks_find(marks *out, slice text, mark_rule rule, char delimiter, size_t most_lines, simd_level simd) {
    text.size = MIN(text.size, LONGEST_LINE);
    switch (simd) {
#if HAVE_X86_KERNELS
    case SIMD_AVX512:
        find_avx512(out, text, rule, delimiter, most_lines);
        break;
    case SIMD_AVX2:
        find_avx2(out, text, rule, delimiter, most_lines);
        break;
#endif
    default:
        find_with(equal_portable, list_portable, out, text, rule, delimiter, most_lines);
    }
}
