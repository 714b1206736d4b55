#include "stream/kmeans/kernels/kernels.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
#define spread _mm256_set1_ps
#define multiply_add _mm256_fmadd_ps
#define root _mm256_sqrt_ps
#define lower _mm256_min_ps
#define higher _mm256_max_ps
#define multiply_pairs(left, right) _mm256_madd_epi16((__m256i)(left), (__m256i)(right))
#define signs _mm256_movemask_ps

enum { LANES = 8, ACCUMULATORS = 10 };
typedef __m256 vector;

/* A shuffle works within each half of a vector, so the middle quarters then change places. */
TARGET static inline vector in_order(vector lanes) {
    return (vector)_mm256_permute4x64_pd((__m256d)lanes, _MM_SHUFFLE(3, 1, 2, 0));
}

TARGET static inline vector evens(vector left, vector right) {
    return in_order(_mm256_shuffle_ps(left, right, _MM_SHUFFLE(2, 0, 2, 0)));
}

TARGET static inline vector odds(vector left, vector right) {
    return in_order(_mm256_shuffle_ps(left, right, _MM_SHUFFLE(3, 1, 3, 1)));
}

TARGET static inline vector add_across(const vector sums[LANES]) {
    vector low = _mm256_hadd_ps(_mm256_hadd_ps(sums[0], sums[1]), _mm256_hadd_ps(sums[2], sums[3])),
           high = _mm256_hadd_ps(_mm256_hadd_ps(sums[4], sums[5]), _mm256_hadd_ps(sums[6], sums[7]));
    return _mm256_blend_ps(low, high, 0xF0) + _mm256_permute2f128_ps(low, high, 0x21);
}

#include "stream/kmeans/kernels/estimates.h"

const kernels avx2_kernels = {LANES,         find_distances, estimate_distances, find_nearest,
                              spend_margins, add_dense,      add_binary};
#endif
