#include "kmeans/kernels/kernels.h"

#if HAVE_X86_KERNELS
#include <immintrin.h>

#define TARGET TARGET_AVX512
#define spread _mm512_set1_ps
#define multiply_add _mm512_fmadd_ps
#define lower _mm512_min_ps
#define higher _mm512_max_ps

enum { LANES = 16, ACCUMULATORS = 20 };
typedef __m512 vector;

TARGET static inline vector lowest(vector lanes) {
    lanes = lower(lanes, _mm512_shuffle_f32x4(lanes, lanes, _MM_SHUFFLE(1, 0, 3, 2)));
    lanes = lower(lanes, _mm512_shuffle_f32x4(lanes, lanes, _MM_SHUFFLE(2, 3, 0, 1)));
    lanes = lower(lanes, _mm512_permute_ps(lanes, _MM_SHUFFLE(1, 0, 3, 2)));
    return lower(lanes, _mm512_permute_ps(lanes, _MM_SHUFFLE(2, 3, 0, 1)));
}

#include "kmeans/kernels/template.h"

const kernels avx512_kernels = {LANES, find_distances, find_nearest, add_dense};
#endif
