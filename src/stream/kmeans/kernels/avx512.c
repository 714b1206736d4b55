#include "stream/kmeans/kernels/kernels.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX512
#define spread _mm512_set1_ps
#define multiply_add _mm512_fmadd_ps
#define root _mm512_sqrt_ps
#define lower _mm512_min_ps
#define higher _mm512_max_ps
#define multiply_pairs(left, right) _mm512_madd_epi16((__m512i)(left), (__m512i)(right))
#define signs(lanes) _mm512_movepi32_mask((__m512i)(lanes))

enum { LANES = 16, ACCUMULATORS = 20 };
typedef __m512 vector;

TARGET static inline vector evens(vector left, vector right) {
    return _mm512_permutex2var_ps(
        left, _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30), right);
}

TARGET static inline vector odds(vector left, vector right) {
    return _mm512_permutex2var_ps(
        left, _mm512_setr_epi32(1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31), right);
}

TARGET static inline vector add_across(vector sums[LANES]) {
#pragma GCC unroll 4
    for (int left = LANES / 2; left; left /= 2)
#pragma GCC unroll 8
        for (int pair = 0; pair < left; pair++)
            sums[pair] = evens(sums[2 * pair], sums[2 * pair + 1]) + odds(sums[2 * pair], sums[2 * pair + 1]);
    return sums[0];
}

#include "stream/kmeans/kernels/estimates.h"

const kernels avx512_kernels = {LANES,         find_distances, estimate_distances, find_nearest,
                                spend_margins, add_dense,      add_binary};
#endif
