#pragma once

// What nvcc has of <math.h> beyond `math.cuh`. A source may have made its own up for the lack of it, so it is
// part of the prelude only.

#include <cutwater/math_functions.cuh>

// An integer argument, or a mixture of types, is computed in double.
namespace __cutwater_math {
template <class _Tp>
struct __kind {
  enum { __value = __is_enum(_Tp) ? 4 : 8 };
};
#define CUTWATER_KIND(type, value) \
  template <>                      \
  struct __kind<type> {            \
    enum { __value = value };      \
  };
CUTWATER_KIND(float, 1)
CUTWATER_KIND(double, 2)
CUTWATER_KIND(bool, 4)
CUTWATER_KIND(char, 4)
CUTWATER_KIND(signed char, 4)
CUTWATER_KIND(unsigned char, 4)
CUTWATER_KIND(short, 4)
CUTWATER_KIND(unsigned short, 4)
CUTWATER_KIND(int, 4)
CUTWATER_KIND(unsigned, 4)
CUTWATER_KIND(long, 4)
CUTWATER_KIND(unsigned long, 4)
CUTWATER_KIND(long long, 4)
CUTWATER_KIND(unsigned long long, 4)
#undef CUTWATER_KIND

template <int _Kinds, bool = (_Kinds >= 3 && _Kinds < 8)>
struct __promoted {};
template <int _Kinds>
struct __promoted<_Kinds, true> {
  using __type = double;
};

/// `double` for numbers that are not all float or all double. Otherwise it removes the overload.
template <class _Ap, class _Bp = _Ap, class _Cp = _Ap>
using __if_mixed = typename __promoted<int(__kind<_Ap>::__value) | int(__kind<_Bp>::__value) |
                                       int(__kind<_Cp>::__value)>::__type;
}  // namespace __cutwater_math

#define CUTWATER_PROMOTE_ONE(name)                                   \
  template <class _Ap, class _Dp = __cutwater_math::__if_mixed<_Ap>> \
  __device__ auto name(_Ap __a)->decltype(::name(0.0)) {             \
    return ::name(_Dp(__a));                                         \
  }
#define CUTWATER_PROMOTE_TWO(name)                                                   \
  template <class _Ap, class _Bp, class _Dp = __cutwater_math::__if_mixed<_Ap, _Bp>> \
  __device__ double name(_Ap __a, _Bp __b) {                                         \
    return ::name(_Dp(__a), _Dp(__b));                                               \
  }
#define CUTWATER_PROMOTE_FIRST(name, second)                         \
  template <class _Ap, class _Dp = __cutwater_math::__if_mixed<_Ap>> \
  __device__ double name(_Ap __a, second __b) {                      \
    return ::name(_Dp(__a), __b);                                    \
  }

CUTWATER_UNARY_FUNCTIONS(CUTWATER_PROMOTE_ONE)
CUTWATER_PREDICATES(CUTWATER_PROMOTE_ONE)
CUTWATER_BINARY_FUNCTIONS(CUTWATER_PROMOTE_TWO)
CUTWATER_PROMOTE_FIRST(frexp, int*)
CUTWATER_PROMOTE_FIRST(ldexp, int)
CUTWATER_PROMOTE_FIRST(scalbln, long)
CUTWATER_PROMOTE_FIRST(scalbn, int)

template <class _Ap, class _Bp, class _Cp, class _Dp = __cutwater_math::__if_mixed<_Ap, _Bp, _Cp>>
__device__ double fma(_Ap __a, _Bp __b, _Cp __c) {
  return ::fma(_Dp(__a), _Dp(__b), _Dp(__c));
}

#include <cutwater/math.cuh>

#define M_LOG10E 0.4342944819032518
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define HUGE_VALF (__builtin_bit_cast(float, 0x7f800000))
#define HUGE_VAL (__builtin_bit_cast(double, 0x7ff0000000000000))
#define HUGE_VALL HUGE_VAL
#define MAXFLOAT 0x1.fffffep127f
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)

// The GNU C library's constants for float, and for long double, which is double on a GPU.
#define M_Ef ((float)M_E)
#define M_El M_E
#define M_LOG2Ef ((float)M_LOG2E)
#define M_LOG2El M_LOG2E
#define M_LOG10Ef ((float)M_LOG10E)
#define M_LOG10El M_LOG10E
#define M_LN2f ((float)M_LN2)
#define M_LN2l M_LN2
#define M_LN10f ((float)M_LN10)
#define M_LN10l M_LN10
#define M_PIf ((float)M_PI)
#define M_PIl M_PI
#define M_PI_2f ((float)M_PI_2)
#define M_PI_2l M_PI_2
#define M_PI_4f ((float)M_PI_4)
#define M_PI_4l M_PI_4
#define M_1_PIf ((float)M_1_PI)
#define M_1_PIl M_1_PI
#define M_2_PIf ((float)M_2_PI)
#define M_2_PIl M_2_PI
#define M_2_SQRTPIf ((float)M_2_SQRTPI)
#define M_2_SQRTPIl M_2_SQRTPI
#define M_SQRT2f ((float)M_SQRT2)
#define M_SQRT2l M_SQRT2
#define M_SQRT1_2f ((float)M_SQRT1_2)
#define M_SQRT1_2l M_SQRT1_2

typedef float float_t;
typedef double double_t;

template <class _Tp>
__device__ int fpclassify(_Tp __x) {
  const double __size = ::fabs(double(__x));
  const double __least = __cutwater_math::__kind<_Tp>::__value == 1 ? 0x1p-126 : 0x1p-1022;
  if (__size != __size) return FP_NAN;
  return __size == HUGE_VAL ? FP_INFINITE
         : __size == 0      ? FP_ZERO
         : __size < __least ? FP_SUBNORMAL
                            : FP_NORMAL;
}

template <class _Tp>
__device__ bool isnormal(_Tp __x) {
  return ::fpclassify(__x) == FP_NORMAL;
}

template <class _Ap, class _Bp>
__device__ auto nexttoward(_Ap __from, _Bp __to) -> decltype(::fabs(__from)) {
  const decltype(::fabs(__from)) __start = __from,
                                 __end = double(__to) > double(__from) ? HUGE_VALF : -HUGE_VALF;
  return double(__from) < double(__to) || double(__from) > double(__to) ? ::nextafter(__start, __end)
         : __start != __start                                           ? __start
                                                                        : __to;
}

#define CUTWATER_COMPARISON(name, test)             \
  template <class _Ap, class _Bp>                   \
  __device__ bool name(_Ap __first, _Bp __second) { \
    const double __a = __first, __b = __second;     \
    return test;                                    \
  }                                                 \
  CUTWATER_IN_STD(name)
CUTWATER_COMPARISON(isgreater, __a > __b)
CUTWATER_COMPARISON(isgreaterequal, __a >= __b)
CUTWATER_COMPARISON(isless, __a < __b)
CUTWATER_COMPARISON(islessequal, __a <= __b)
CUTWATER_COMPARISON(islessgreater, __a<__b || __a> __b)
CUTWATER_COMPARISON(isunordered, __a != __a || __b != __b)
CUTWATER_IN_STD(fpclassify)
CUTWATER_IN_STD(isnormal)
CUTWATER_IN_STD(nexttoward)

namespace std {
using ::double_t;
using ::float_t;
}  // namespace std
