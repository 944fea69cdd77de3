#ifndef FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTORISED_H_
#define FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTORISED_H_

// Marks a hot loop: everything that it calls is inlined, and on x86-64 it is
// compiled three times, so that a portable binary uses AVX-512 or AVX2 where
// the processor has it. The choice is made at load time, before a sanitizer is
// ready for it.
#if defined(__x86_64__) && !defined(__clang__) && defined(__OPTIMIZE__) && \
    !defined(__SANITIZE_THREAD__)
#define FITMATRIX_VECTORISED \
  __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define FITMATRIX_VECTORISED __attribute__((flatten))
#endif

// Marks a loop over the lanes of one vector, which never read each other's
// results. It is then vectorised with no test for overlap, and not unrolled
// first.
#ifdef __clang__
#define FITMATRIX_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define FITMATRIX_KEEP_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

#endif  // FITMATRIX_ENGINE_ESTIMATE_SIMD_VECTORISED_H_
