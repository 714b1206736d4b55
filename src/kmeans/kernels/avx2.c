#include "kmeans/kernels/kernels.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX2
#define spread _mm256_set1_ps
#define multiply_add _mm256_fmadd_ps
#define lower _mm256_min_ps
#define higher _mm256_max_ps

enum { LANES = 8, ACCUMULATORS = 10 };
typedef __m256 vector;

TARGET static inline vector lowest(vector lanes) {
    lanes = lower(lanes, _mm256_permute2f128_ps(lanes, lanes, 1));
    lanes = lower(lanes, _mm256_permute_ps(lanes, _MM_SHUFFLE(1, 0, 3, 2)));
    return lower(lanes, _mm256_permute_ps(lanes, _MM_SHUFFLE(2, 3, 0, 1)));
}

#include "kmeans/kernels/template.h"

const kernels avx2_kernels = {LANES, find_distances, find_nearest, add_dense};
#endif
