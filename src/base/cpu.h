/* Which vector kernels this processor runs. Each kernel has a portable twin. */
#pragma once

typedef enum { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512 } simd_level;

#if defined(__x86_64__)
#define HAVE_X86_KERNELS 1
#define TARGET_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define TARGET_AVX512                                                                                        \
    __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx512vbmi2,vaes,avx2,fma,bmi,bmi2,popcnt")))
#else
#define HAVE_X86_KERNELS 0
#endif

simd_level simd_supported(void);
