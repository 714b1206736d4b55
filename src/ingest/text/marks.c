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
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* One bit for each byte of the text, chunk by chunk from index 1. */
typedef struct bitmaps {
    size_t end;
    uint64_t marks[MOST_CHUNKS + 2], feeds[MOST_CHUNKS + 2];
    /* For MARK_UNQUOTED. */
    uint64_t quotes[MOST_CHUNKS + 2], returns[MOST_CHUNKS + 2], quotes_before[MOST_CHUNKS + 2];
    uint64_t unquoted[MOST_CHUNKS + 2], faults[MOST_CHUNKS + 2];
} bitmaps;

typedef struct chunk_totals {
    size_t lines, quotes;
} chunk_totals;

static ALWAYS_INLINE void map_chunk(mark_rule rule, equal_kernel *equal, bitmaps *out, size_t index,
                                    const char *chunk, char delimiter, chunk_totals *totals) {
    const uint64_t feeds = equal(chunk, '\n'), quotes = equal(chunk, '"'), returns = equal(chunk, '\r'),
                   others = rule == MARK_JSON ? quotes | equal(chunk, '\\') | equal(chunk, '\0')
                                              : equal(chunk, delimiter);
    out->feeds[index] = feeds;
    out->marks[index] = feeds | others;
    totals->lines += (size_t)__builtin_popcountll(feeds);
    if (rule == MARK_UNQUOTED) {
        out->quotes[index] = quotes;
        out->returns[index] = returns;
        out->quotes_before[index] = totals->quotes;
        totals->quotes += (size_t)__builtin_popcountll(quotes);
    }
}

/* Returns the number of quotes, for MARK_UNQUOTED. */
static ALWAYS_INLINE size_t map_text(mark_rule rule, equal_kernel *equal, bitmaps *out, slice text,
                                     char delimiter, size_t most_lines) {
    chunk_totals totals = {0};
    size_t index = 1;
    const char *chunk = text.data, *end = chunk + text.size / CHUNK_BYTES * CHUNK_BYTES;
    for (; chunk < end && totals.lines < most_lines; chunk += CHUNK_BYTES)
        map_chunk(rule, equal, out, index++, chunk, delimiter, &totals);
    if (chunk < slice_end(text) && totals.lines < most_lines) {
        char last[CHUNK_BYTES] = "";
        map_chunk(rule, equal, out, index++, memcpy(last, chunk, text.size % CHUNK_BYTES), delimiter,
                  &totals);
    }
    out->end = index;
    return totals.quotes;
}

/* A quote opens a cell right after a separator, closes it right before one, and is doubled between. Finds the
 * marks outside quotes, and drops the lines from the first that shows otherwise. No chunk waits for another,
 * so the first loop compiles to vectors. Returns whether any quote is doubled. */
static ALWAYS_INLINE bool follow_quotes(bitmaps *self) {
    const size_t end = self->end;
    uint64_t any_faults = 0, doubled = 0;
    self->quotes[0] = 0;
    self->marks[0] = self->feeds[end] = UINT64_MAX;
    for (size_t at = 1; at < end; at++) {
        const uint64_t quotes = self->quotes[at], starts_inside = -(self->quotes_before[at] & 1),
                       inside = running_parity(quotes) ^ starts_inside, edges = self->marks[at] | quotes,
                       after_edges = edges << 1 | (self->marks[at - 1] | self->quotes[at - 1]) >> 63,
                       after_closers =
                           (quotes & ~inside) << 1 | (self->quotes[at - 1] & ~starts_inside) >> 63,
                       endings = self->returns[at] & (self->feeds[at] >> 1 | self->feeds[at + 1] << 63);
        any_faults |= self->faults[at] =
            (inside & (self->feeds[at] | (quotes & ~after_edges))) | (after_closers & ~(edges | endings));
        doubled |= after_closers & quotes;
        self->unquoted[at] = self->marks[at] & ~inside;
    }
    for (size_t at = 1; any_faults && at < self->end; at++)
        if (self->faults[at]) {
            self->feeds[at] &= ~self->faults[at] & (self->faults[at] - 1);
            self->end = at + 1;
        }
    return doubled;
}

/* Many chunks lie within one long cell. Passing over them first spares both their work and a branch. */
static ALWAYS_INLINE void list_marks(list_kernel *list, const uint64_t *bits, const bitmaps *mapped,
                                     marks *out) {
    uint32_t filled[MOST_CHUNKS + 1], count = 1, lines = 0;
    size_t filled_count = 0;
#pragma GCC unroll 4
    for (size_t index = 1; index < mapped->end; index++) {
        filled[filled_count] = (uint32_t)index;
        filled_count += bits[index] != 0;
    }
    out->places[0] = UINT32_MAX;
    out->line_ends[0] = 0;
    for (const uint32_t *index = filled; index < filled + filled_count && count <= MOST_MARKS; index++) {
        uint64_t all = bits[*index], feeds = mapped->feeds[*index];
        do {
            out->line_ends[(size_t)lines + 1] =
                count + (uint32_t)__builtin_popcountll(all & ~feeds & (feeds - 1));
            lines += feeds != 0;
            feeds &= feeds - 1;
        } while (G_UNLIKELY(feeds));
        list(out->places + count, all, (*index - 1) * CHUNK_BYTES);
        count += (uint32_t)__builtin_popcountll(all);
    }
    out->line_count = lines;
}

/* The same steps for each rule and each pair of kernels. */
static ALWAYS_INLINE void find_by(mark_rule rule, equal_kernel *equal, list_kernel *list, marks *out,
                                  slice text, char delimiter, size_t most_lines) {
    bitmaps mapped;
    size_t quotes = map_text(rule, equal, &mapped, text, delimiter, most_lines);
    out->has_quote = rule == MARK_DELIMITERS
                         ? memchr(text.data, '"', MIN(text.size, (mapped.end - 1) * CHUNK_BYTES)) != NULL
                         : quotes > 0;
    out->has_doubled_quote = rule == MARK_UNQUOTED && follow_quotes(&mapped);
    list_marks(list, rule == MARK_UNQUOTED ? mapped.unquoted : mapped.marks, &mapped, out);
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
    text.size = MIN(text.size, MOST_CHUNKS * CHUNK_BYTES);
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
