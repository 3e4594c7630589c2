#pragma once

// A reducer folds `Input`s into a `State`. A thread folds a batch in registers as a tree, adds batches to a
// `Running` total, and combines totals with other threads' as a tree. The order never varies between runs.

#include "complex.cuh"

namespace cutwater::kernels {

template <class R, int first, int count, class Value>
CUTWATER_INLINE typename R::State fold_tree(const Value& value) {
  if constexpr (count == 1) {
    return value(first);
  } else {
    return R::combine(fold_tree<R, first, count / 2>(value),
                      fold_tree<R, first + count / 2, count - count / 2>(value));
  }
}

/// The defaults, for a reducer `R` whose inputs are states.
template <class R, class T>
struct Monoid {
  using Input = T;
  using State = T;

  /// Folds `input(k)` for each `k` that is `live`.
  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    return fold_tree<R, 0, count>([&](int k) {
      const State value = input(k);
      return live(k) ? value : R::identity();
    });
  }

  struct Running {
    State state = R::identity();
    CUTWATER_INLINE void add(const State& next) { state = R::combine(state, next); }
    CUTWATER_INLINE State total() const { return state; }
  };

  static CUTWATER_INLINE State result(const State& state) { return state; }
};

/// Keeps each addition's rounding error apart, so that a long run is as accurate as a tree.
template <class T>
struct CompensatedSum {
  T sum = 0;
  T error = 0;

  CUTWATER_INLINE void add(T next) {
    const T rounded = sum + next;
    const T part = rounded - sum;
    error += (sum - (rounded - part)) + (next - part);
    sum = rounded;
  }

  CUTWATER_INLINE T total() const { return op::isfinite(error) ? sum + error : sum; }
};

template <class T>
struct CompensatedSum<Complex<T>> {
  CompensatedSum<T> real;
  CompensatedSum<T> imag;

  CUTWATER_INLINE void add(Complex<T> next) { real.add(next.real), imag.add(next.imag); }
  CUTWATER_INLINE Complex<T> total() const { return {real.total(), imag.total()}; }
};

template <class T>
struct Sum : Monoid<Sum<T>, T> {
  using Running =
      typename Choose<is_real<T> || is_complex<T>, CompensatedSum<T>, typename Monoid<Sum, T>::Running>::Type;
  static CUTWATER_INLINE T identity() { return T{0}; }
  static CUTWATER_INLINE T combine(T a, T b) { return op::add(a, b); }
};

template <class T>
struct Product : Monoid<Product<T>, T> {
  static CUTWATER_INLINE T identity() { return T{1}; }
  static CUTWATER_INLINE T combine(T a, T b) { return op::multiply(a, b); }
};

template <class T, bool highest>
CUTWATER_INLINE T limit_of() {
  if constexpr (is_real<T>) {
    return __uint_as_float(highest ? 0x7f800000 : 0xff800000);
  } else {
    constexpr auto least = static_cast<T>(is_signed<T> ? u64{1} << (8 * sizeof(T) - 1) : 0);
    return highest ? op::bitwise_invert(least) : least;
  }
}

template <class T, bool greatest>
struct Extreme : Monoid<Extreme<T, greatest>, T> {
  static CUTWATER_INLINE T identity() { return limit_of<T, !greatest>(); }

  static CUTWATER_INLINE T combine(T a, T b) {
#if __CUDA_ARCH__ >= 800
    if constexpr (is_same<T, float>) {  // One instruction instead of three.
      if constexpr (greatest) asm("max.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
      if constexpr (!greatest) asm("min.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
      return a;
    }
#endif
    return greatest ? op::maximum(a, b) : op::minimum(a, b);
  }
};

/// Folds pairs of a value and its position. NaN wins, and so does the earlier of two equals.
template <class T, class Index, bool greatest>
struct ExtremePosition : Monoid<ExtremePosition<T, Index, greatest>, Pair<T, Index>> {
  using State = Pair<T, Index>;
  using Value = Extreme<T, greatest>;
  using Position = Extreme<Index, false>;

  static CUTWATER_INLINE State identity() { return {Value::identity(), Position::identity()}; }

  static CUTWATER_INLINE Index position_of(T best, const State& candidate) {
    return candidate.first == best || op::isnan(candidate.first) ? candidate.second : Position::identity();
  }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    const T best = Value::combine(a.first, b.first);
    return {best, Position::combine(position_of(best, a), position_of(best, b))};
  }

  /// Finding the value first, and then its position, takes half the instructions of a tree of pairs.
  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    const T best = Value::template batch<count>([&](int k) { return input(k).first; }, live);
    return {best, Position::template batch<count>([&](int k) { return position_of(best, input(k)); }, live)};
  }

  static CUTWATER_INLINE Index result(const State& state) { return state.second; }
};

/// Two reductions in one pass.
template <class A, class B>
struct Both {
  using Input = Pair<typename A::Input, typename B::Input>;
  using State = Pair<typename A::State, typename B::State>;

  static CUTWATER_INLINE State identity() { return {A::identity(), B::identity()}; }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    return {A::combine(a.first, b.first), B::combine(a.second, b.second)};
  }

  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    return {A::template batch<count>([&](int k) { return input(k).first; }, live),
            B::template batch<count>([&](int k) { return input(k).second; }, live)};
  }

  struct Running {
    typename A::Running first;
    typename B::Running second;
    CUTWATER_INLINE void add(const State& next) { first.add(next.first), second.add(next.second); }
    CUTWATER_INLINE State total() const { return {first.total(), second.total()}; }
  };

  static CUTWATER_INLINE auto result(const State& state) {
    return pair(A::result(state.first), B::result(state.second));
  }
};

}  // namespace cutwater::kernels
