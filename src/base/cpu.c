#include "base/cpu.h"

simd_level simd_supported(void) {
#if HAVE_X86_KERNELS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return SIMD_PORTABLE;
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2"))
        return SIMD_AVX512;
    return SIMD_AVX2;
#else
    return SIMD_PORTABLE;
#endif
}
