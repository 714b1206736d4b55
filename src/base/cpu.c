#include "base/cpu.h"

#if HAVE_X86_KERNELS
#include <cpuid.h>

/* Clang's __builtin_cpu_supports does not know it. */
static int has_vector_aes(void) {
    unsigned unused, features;
    return __get_cpuid_count(7, 0, &unused, &unused, &features, &unused) && features & bit_VAES;
}
#endif

simd_level simd_supported(void) {
#if HAVE_X86_KERNELS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return SIMD_PORTABLE;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2") && has_vector_aes())
        return SIMD_AVX512;
    return SIMD_AVX2;
#else
    return SIMD_PORTABLE;
#endif
}
