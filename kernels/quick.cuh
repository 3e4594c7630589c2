#pragma once

// Exact quotients, roots and remainders without a branch for each.
//
// CUDA's own take a few fused steps, and then test and branch in case an operand was extreme. Those branches
// keep a thread's elements from overlapping, which costs a kernel that waits for arithmetic (`P::quick`) up
// to half its speed. So such a kernel first computes all of a word's lanes with the steps alone, each of
// which notes whether its result is sure. The lanes in doubt are then computed again in the ordinary way, by
// one more copy of the expression. A sure result has the bits of the ordinary one.

#include "operations.cuh"
#include "words.cuh"

namespace cutwater::kernels {

/// An element on its first attempt.
template <class P>
struct QuickElement : Element<P> {
  bool& sure;
};

/// An element whose lane is not known when compiling. Registers cannot be indexed, so it looks at each.
template <class P>
struct AnyElement : Element<P> {};

/// It takes values, since the compiler turns a choice between two places into an index.
template <class T>
CUTWATER_INLINE T either(bool is_first, T first, T second) {
  Pieces<T> result(second);
  const Pieces<T> other(first);
#pragma unroll
  for (int k = 0; k < result.count; ++k) result.bits[k] ^= (result.bits[k] ^ other.bits[k]) & -u32{is_first};
  return result.state();
}

template <class T, int i, class P>
CUTWATER_INLINE T get(const AnyElement<P>& x) {
  T value = x.words.template get<T, i>(0);
#pragma unroll
  for (int j = 1; j < P::width; ++j) value = either(x.lane == j, x.words.template get<T, i>(j), value);
  return value;
}

template <int i, class P, class T>
CUTWATER_INLINE void put(const AnyElement<P>& x, T value) {
  u32 bits[4];
  split(value, bits);
#pragma unroll
  for (int j = 0; j < P::width; ++j) {
    u32* output = x.words.template output<i>(j);
#pragma unroll
    for (int k = 0; 4 * k < sizeof(T); ++k) output[k] = either(x.lane == j, bits[k], output[k]);
  }
}

/// Computes the `live` lanes of a word. Their values go to `results`, if the expression has any.
template <class P, class Expression, class... Result>
CUTWATER_INLINE void compute_quickly(Words<P>& words, Mask live, const Expression& expression,
                                     Result*... results) {
  bool sure[P::width];
  bool all_sure = true;
#pragma unroll
  for (int j = 0; j < P::width; ++j) {
    sure[j] = true;
    (results[j] = ... = expression(QuickElement<P>{{words, j}, sure[j]}));
    all_sure &= sure[j];
  }
  if (__builtin_expect(all_sure, 1)) return;
  Mask doubts = 0;
#pragma unroll
  for (int j = 0; j < P::width; ++j) doubts |= sure[j] ? 0 : 1U << j;
#pragma unroll 1
  for (doubts &= live; doubts != 0; doubts &= doubts - 1) {
    const AnyElement<P> x{{words, __ffs(doubts) - 1}};
    if constexpr (sizeof...(results) == 0) {
      expression(x);
    } else {
      const auto value = expression(x);
#pragma unroll
      for (int j = 0; j < P::width; ++j) ((results[j] = either(x.lane == j, value, results[j])), ...);
    }
  }
}

namespace quick {

/// Whether a number is so large that what a quotient leaves of it cannot underflow. NaN is not. A double's
/// upper half, taken as a float, keeps its order.
CUTWATER_INLINE bool is_ample(float x) { return ::fabsf(x) >= 0x1p-100F; }
CUTWATER_INLINE bool is_ample(double x) { return is_ample(__int_as_float(__double2hiint(x))); }

/// 1 / y by the steps of `div.rn.f32`, which round it correctly. It is NaN where `y` is not a normal number,
/// and zero where the inverse is not.
CUTWATER_INLINE float near_inverse(float y) {
  float rough;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(y));
  return ::fmaf(::fmaf(-y, rough, 1), rough, rough);
}

/// Likewise, but its last bit may be wrong.
CUTWATER_INLINE double near_inverse(double y) {
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(y));
  const double error = ::fma(-y, rough, 1.0);
  return ::fma(::fma(error, error, error), rough, rough);
}

/// With a correctly rounded inverse, one correction gives the correctly rounded quotient: Markstein,
/// "Computation of elementary functions on the IBM RISC System/6000 processor" (1990). An overflow on the way
/// leaves NaN. The compiler works out one inverse for the lanes that share `y`.
template <class P, class T>
CUTWATER_INLINE T divide(const QuickElement<P>& element, T x, T y) {
  T inverse;
  if constexpr (is_same<T, float>) {
    inverse = near_inverse(y);
  } else {
    inverse = __drcp_rn(y);
    element.sure &= is_ample(inverse);
  }
  const T rough = x * inverse;
  const T quotient = ::fma(::fma(-y, rough, x), inverse, rough);
  element.sure &= is_ample(x);
  element.sure &= is_ample(quotient);
  return quotient;
}

/// The steps of `sqrt.rn.f32`. A negative operand leaves a negative root, and any that is not normal, NaN.
template <class P>
CUTWATER_INLINE float sqrt(const QuickElement<P>& element, float x) {
  float inverse_root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse_root) : "f"(::fabsf(x)));
  const float rough = x * inverse_root;
  const float root = ::fmaf(::fmaf(-rough, rough, x), inverse_root * 0.5F, rough);
  element.sure &= root >= 0x1p-50F;  // So `x` is ample.
  return root;
}

/// Whichever whole multiple of a positive `y` is taken from a larger `x`, what is left is exact if it is
/// smaller than `y`. Rounding a quarter low takes `y` from a smaller `x` only where that is exact too.
template <class P, class T>
CUTWATER_INLINE T remainder(const QuickElement<P>& element, T x, T y) {
  const T left = ::fma(-::rint(::fma(x, near_inverse(y), T{-0.25})), y, x);
  element.sure &= ::fabs(left) < y;
  return left + (left < 0 ? y : 0);
}

// The second attempt, and what is computed once for a reduction's result.

template <class P, class T>
CUTWATER_INLINE T divide(const Element<P>& /*element*/, T x, T y) {
  return x == 0 && y > 0 ? x : x / y;  // Zeros are the usual doubt, and CUDA goes a long way round for them.
}

template <class P>
CUTWATER_INLINE float sqrt(const Element<P>& /*element*/, float x) {
  return op::sqrt(x);
}

template <class P, class T>
CUTWATER_INLINE T remainder(const Element<P>& /*element*/, T x, T y) {
  return op::remainder(x, y);
}

}  // namespace quick
}  // namespace cutwater::kernels
