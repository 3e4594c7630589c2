#pragma once

// Reducers whose results may fit their type where a plain total on the way to them would not. Each reads
// memory once. They scale by powers of two, so where nothing overflows or underflows, scaling changes no bit.
// `T` is real or complex.

#include "reducers.cuh"

namespace cutwater::kernels {

template <class T>
CUTWATER_INLINE RealType<T> squared_size(T x) {
  if constexpr (is_complex<T>) {
    return x.real * x.real + x.imag * x.imag;
  } else {
    return x * x;
  }
}

/// The greatest `exponent_of` among `value(k)`.
template <class T, int count, class ValueAt>
CUTWATER_INLINE int greatest_exponent(const ValueAt& value) {
  return exponent_in<RealType<T>>(
      fold_tree<Extreme<int, true>, 0, count>([&](int k) { return exponent_field(value(k)); }));
}

template <int count, class Live>
CUTWATER_INLINE int count_live(const Live& live) {
  return Sum<int>::batch<count>([](int) { return 1; }, live);
}

/// The number `fraction` times 2 to the power `exponent`.
template <class T, class Exponent>
struct Scaled {
  T fraction;
  Exponent exponent;
};

template <class T>
struct ScaledProduct : Monoid<ScaledProduct<T>, Scaled<T, i64>> {
  using Input = T;
  using State = Scaled<T, i64>;

  static CUTWATER_INLINE State identity() { return {T{1}, 0}; }

  static CUTWATER_INLINE State near_one(T fraction, i64 exponent) {
    const int excess = exponent_of(fraction);
    return {scaled(fraction, power_of_two<RealType<T>>(-excess)), exponent + excess};
  }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    return near_one(op::multiply(a.fraction, b.fraction), a.exponent + b.exponent);
  }

  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    return fold_tree<ScaledProduct, 0, count>([&](int k) { return near_one(live(k) ? input(k) : T{1}, 0); });
  }

  static CUTWATER_INLINE T result(const State& state) {
    constexpr i64 beyond = 1 << 20;
    return times_power_of_two(state.fraction,
                              static_cast<int>(op::maximum(op::minimum(state.exponent, beyond), -beyond)));
  }
};

/// The Euclidean norm. A state is the sum of the squares, in units of the greatest element's power of two.
template <class T>
struct Length : Monoid<Length<T>, Scaled<RealType<T>, int>> {
  using Input = T;
  using Real = RealType<T>;
  using State = Scaled<Real, int>;

  static CUTWATER_INLINE State identity() { return {0, -Format<Real>::most_exponent}; }

  /// What takes a sum of squares from one unit to a greater one.
  static CUTWATER_INLINE Real ratio(int from, int to) { return power_of_two<Real>(2 * (from - to)); }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    const int exponent = max(a.exponent, b.exponent);
    return {a.fraction * ratio(a.exponent, exponent) + b.fraction * ratio(b.exponent, exponent), exponent};
  }

  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    const auto value = [&](int k) { return live(k) ? input(k) : T{0}; };
    const int exponent = greatest_exponent<T, count>(value);
    const Real scale = power_of_two<Real>(-exponent);
    return {fold_tree<Sum<Real>, 0, count>([&](int k) { return squared_size(scaled(value(k), scale)); }),
            exponent};
  }

  struct Running {
    CompensatedSum<Real> squares;
    int exponent = -Format<Real>::most_exponent;

    CUTWATER_INLINE void add(const State& next) {
      const int greater = max(exponent, next.exponent);
      squares = {squares.sum * ratio(exponent, greater), squares.error * ratio(exponent, greater)};
      squares.add(next.fraction * ratio(next.exponent, greater));
      exponent = greater;
    }

    CUTWATER_INLINE State total() const { return {squares.total(), exponent}; }
  };

  static CUTWATER_INLINE Real result(const State& state) {
    return ::sqrt(state.fraction) * power_of_two<Real>(state.exponent);
  }
};

template <class T, class Index>
struct Totals {
  T sum;
  T shrunk;  ///< The sum over 2^64, which cannot overflow. It serves only where the sum itself has.
  Index count;
};

template <class T, class Index>
struct Mean : Monoid<Mean<T, Index>, Totals<T, Index>> {
  using Input = T;
  using Real = RealType<T>;
  using State = Totals<T, Index>;

  static CUTWATER_INLINE State identity() { return {T{0}, T{0}, 0}; }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    return {op::add(a.sum, b.sum), op::add(a.shrunk, b.shrunk), a.count + b.count};
  }

  static CUTWATER_INLINE Real add_shrunk(Real total, Real x) { return ::fma(x, Real{0x1p-64}, total); }
  static CUTWATER_INLINE Complex<Real> add_shrunk(Complex<Real> total, Complex<Real> z) {
    return {add_shrunk(total.real, z.real), add_shrunk(total.imag, z.imag)};
  }

  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    const auto value = [&](int k) { return live(k) ? input(k) : T{0}; };
    T shrunk{0};
#pragma unroll
    for (int k = 0; k < count; ++k) shrunk = add_shrunk(shrunk, value(k));
    return {fold_tree<Sum<T>, 0, count>(value), shrunk, count_live<count>(live)};
  }

  struct Running {
    CompensatedSum<T> sum;
    T shrunk{0};
    Index count = 0;

    CUTWATER_INLINE void add(const State& next) {
      sum.add(next.sum);
      shrunk = op::add(shrunk, next.shrunk);
      count += next.count;
    }

    CUTWATER_INLINE State total() const { return {sum.total(), shrunk, count}; }
  };

  static CUTWATER_INLINE Real quotient(Real sum, Real shrunk, Real count) {
    const bool fits = op::isfinite(sum);
    return (fits ? sum : shrunk) / (fits ? count : count * Real{0x1p-64});
  }

  static CUTWATER_INLINE Complex<Real> quotient(Complex<Real> sum, Complex<Real> shrunk, Real count) {
    return {quotient(sum.real, shrunk.real, count), quotient(sum.imag, shrunk.imag, count)};
  }

  static CUTWATER_INLINE T result(const State& state) {
    return quotient(state.sum, state.shrunk, static_cast<Real>(state.count));
  }
};

/// The mean and the squared deviations from it, in units of 2 to the power `exponent`.
template <class T>
struct Moments {
  T mean;
  RealType<T> squares;
  RealType<T> count;
  int exponent;
};

/// The squared deviations' sum over their count less `correction`, or with `root`, the root of that. Each
/// batch is centred on its own mean, and batches are merged by Chan's formula, so a large mean costs no
/// accuracy.
template <class T, int correction, bool root>
struct Spread : Monoid<Spread<T, correction, root>, Moments<T>> {
  using Input = T;
  using Real = RealType<T>;
  using State = Moments<T>;

  static CUTWATER_INLINE State identity() { return {T{0}, 0, 0, -Format<Real>::most_exponent}; }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    const int exponent = max(a.exponent, b.exponent);
    const Real to_a = power_of_two<Real>(a.exponent - exponent);
    const Real to_b = power_of_two<Real>(b.exponent - exponent);
    const Real count = a.count + b.count;
    const Real share = b.count / count;
    const T mean = scaled(a.mean, to_a);
    const T gap = op::subtract(scaled(b.mean, to_b), mean);
    const Real within = a.squares * to_a * to_a + b.squares * to_b * to_b;
    return {op::add(mean, scaled(gap, share)), within + squared_size(gap) * (share * a.count), count,
            exponent};
  }

  /// The mean is found as a distance from one of the elements, so that equal ones deviate by exactly zero.
  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    T anchor{0};
#pragma unroll
    for (int k = 0; k < count; ++k) anchor = live(k) ? input(k) : anchor;
    const auto value = [&](int k) { return live(k) ? input(k) : anchor; };
    const int exponent = greatest_exponent<T, count>(value);
    const Real scale = power_of_two<Real>(-exponent);
    const T origin = scaled(anchor, scale);
    const auto distance = [&](int k) { return op::subtract(scaled(value(k), scale), origin); };
    const auto size = static_cast<Real>(count_live<count>(live));
    const T centre = over(fold_tree<Sum<T>, 0, count>(distance), max(size, Real{1}));
    const auto square = [&](int k) { return squared_size(op::subtract(distance(k), centre)); };
    return {op::add(origin, centre), Sum<Real>::template batch<count>(square, live), size, exponent};
  }

  static CUTWATER_INLINE Real over(Real x, Real count) { return x / count; }
  static CUTWATER_INLINE Complex<Real> over(Complex<Real> z, Real count) {
    return {z.real / count, z.imag / count};
  }

  static CUTWATER_INLINE Real result(const State& state) {
    const Real variance = state.squares / max(state.count - correction, Real{0});
    const Real unit = power_of_two<Real>(state.exponent);
    return root ? ::sqrt(variance) * unit : variance * unit * unit;
  }
};

template <class T>
struct Exponentials {
  T top;
  T sum;
};

/// The sum of `exp(x - max(x))`, in the pass that finds the maximum.
template <class T>
struct ExponentialSum : Monoid<ExponentialSum<T>, Exponentials<T>> {
  using Input = T;
  using State = Exponentials<T>;
  using Top = Extreme<T, true>;

  static CUTWATER_INLINE State identity() { return {Top::identity(), 0}; }

  /// Where all so far are minus infinity, they count for nothing.
  static CUTWATER_INLINE T weight(T x, T top) { return op::exp(x - (top == Top::identity() ? 0 : top)); }

  static CUTWATER_INLINE State combine(const State& a, const State& b) {
    const T top = Top::combine(a.top, b.top);
    return {top, a.sum * weight(a.top, top) + b.sum * weight(b.top, top)};
  }

  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE State batch(const InputAt& input, const Live& live) {
    const auto value = [&](int k) { return live(k) ? input(k) : Top::identity(); };
    const T top = fold_tree<Top, 0, count>(value);
    return {top, fold_tree<Sum<T>, 0, count>([&](int k) { return weight(value(k), top); })};
  }

  struct Running {
    T top = Top::identity();
    CompensatedSum<T> sum;

    CUTWATER_INLINE void add(const State& next) {
      const bool rises = !(next.top <= top);
      const T factor = weight(rises ? top : next.top, rises ? next.top : top);
      if (rises) sum = {sum.sum * factor, sum.error * factor};
      sum.add(rises ? next.sum : next.sum * factor);
      top = Top::combine(top, next.top);
    }

    CUTWATER_INLINE State total() const { return {top, sum.total()}; }
  };

  static CUTWATER_INLINE T result(const State& state) { return state.sum + (state.top - state.top); }
};

/// The reducer `R`, over the elements that are not NaN.
template <class R>
struct SkippingNan : R {
  template <int count, class InputAt, class Live>
  static CUTWATER_INLINE typename R::State batch(const InputAt& input, const Live& live) {
    return R::template batch<count>(input, [&](int k) { return live(k) && !op::isnan(input(k)); });
  }
};

template <class T, class Index>
using NanMean = SkippingNan<Mean<T, Index>>;

template <class T, int correction, bool root>
using NanSpread = SkippingNan<Spread<T, correction, root>>;

/// The reducer `R` over a few values, in an order that is the same in any kernel.
template <class R, class T, class... Others>
CUTWATER_INLINE auto fold(T first, Others... others) {
  const T values[] = {first, others...};
  const auto input = [&](int k) -> typename R::Input {
    if constexpr (is_same<typename R::Input, T>) {
      return values[k];
    } else {
      return {values[k], k};
    }
  };
  return R::result(R::template batch<1 + sizeof...(others)>(input, [](int) { return true; }));
}

}  // namespace cutwater::kernels
