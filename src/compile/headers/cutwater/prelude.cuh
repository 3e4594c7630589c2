#pragma once

// What nvcc gives every source, through the host's C library and compiler, and NVRTC does not.

// CUDA's headers define some of these macros again, for NVRTC.
#pragma nv_diag_suppress 47

#include <cutwater/whole_math.cuh>

typedef unsigned char u_char, u_int8_t, __uint8_t;
typedef unsigned short ushort, u_short, u_int16_t, __uint16_t;
typedef unsigned uint, u_int, u_int32_t, __uint32_t;
typedef unsigned long ulong, u_long;
typedef size_t u_int64_t, __uint64_t;  // On Windows, a long has 4 bytes.
typedef signed char int8_t, __int8_t;
typedef short int16_t, __int16_t;
typedef int int32_t, __int32_t;
typedef long long int64_t, time_t;  // As `cuda/std` has them.
typedef ptrdiff_t ssize_t, off_t, __int64_t;
typedef decltype(nullptr) nullptr_t;

struct FILE;

struct div_t {
  int quot, rem;
};

#define CLOCKS_PER_SEC 1000000L
#define EOF (-1)
#define EXIT_FAILURE 1
#define EXIT_SUCCESS 0
#define RAND_MAX 0x7fffffff
#define SSIZE_MAX 0x7fffffffffffffffL

// NVRTC refuses a function for the host alone. Taken as the device's, one that nothing calls is dropped.
#undef __host__
#define __host__

// GCC's extensions.
template <class _Tp>
struct __cutwater_value {
  using __type = _Tp;
};
template <class _Tp>
struct __cutwater_value<_Tp&> {
  using __type = _Tp;
};
#define __typeof__(...) typename __cutwater_value<decltype(__VA_ARGS__)>::__type
#define typeof(...) __typeof__(__VA_ARGS__)
#define __builtin_huge_val() HUGE_VAL
#define __builtin_huge_valf() HUGE_VALF
#define __builtin_inf() HUGE_VAL
#define __builtin_inff() HUGE_VALF
#define __builtin_nan(...) (__builtin_bit_cast(double, 0x7ff8000000000000))
#define __builtin_nanf(...) (__builtin_bit_cast(float, 0x7fc00000))
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) (__clzll((unsigned long)(x)) - 8 * (8 - int(sizeof(long))))
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ffs(x) __ffs(x)
#define __builtin_ffsl(x) __ffsll((unsigned long)(x))
#define __builtin_ffsll(x) __ffsll(x)
#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll((unsigned long)(x))
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzl(x) (__builtin_ffsl(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define __builtin_fabs(x) ::fabs(double(x))
#define __builtin_fabsf(x) ::fabsf(x)
#define __builtin_sqrt(x) ::sqrt(double(x))
#define __builtin_sqrtf(x) ::sqrtf(x)

__device__ __forceinline__ void* alloca(size_t __bytes) {
  void* __memory;
  asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(__memory) : "l"(__bytes));
  return __memory;
}

// nvcc works it out for a literal. As a template, it gives way to a source's own.
template <class _Tp>
__device__ constexpr size_t strlen(const _Tp* __text) {
  size_t __length = 0;
  while (__text[__length] != 0) ++__length;
  return __length;
}

namespace std {
using ::free;
using ::malloc;
using ::nullptr_t;
using ::ptrdiff_t;
using ::size_t;
}  // namespace std
