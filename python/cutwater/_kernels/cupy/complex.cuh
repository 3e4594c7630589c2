#pragma once

// The complex numbers that kernels written for CuPy expect. Thrust's take seconds to compile, so only code
// that needs more than this gets them in its place. sources.py decides.

namespace thrust {  // A launch knows a complex parameter by this name.

template <class T>
class alignas(2 * sizeof(T)) complex {
 public:
  typedef T value_type;

  complex() = default;
  __device__ constexpr complex(T real, T imag = T()) : real_(real), imag_(imag) {}
  template <class U>
  __device__ constexpr complex(const complex<U>& z) : real_(z.real()), imag_(z.imag()) {}

  __device__ constexpr T real() const { return real_; }
  __device__ constexpr T imag() const { return imag_; }
  __device__ void real(T value) { real_ = value; }
  __device__ void imag(T value) { imag_ = value; }

  template <class U>
  __device__ complex& operator+=(const U& other) {
    return *this = *this + other;
  }
  template <class U>
  __device__ complex& operator-=(const U& other) {
    return *this = *this - other;
  }
  template <class U>
  __device__ complex& operator*=(const U& other) {
    return *this = *this * other;
  }
  template <class U>
  __device__ complex& operator/=(const U& other) {
    return *this = *this / other;
  }

 private:
  T real_, imag_;
};

template <class T>
struct Real {
  typedef T type;
};

template <class T>
struct Real<complex<T>> {};

/// The type of a result. There is none unless both are real numbers, which keeps the overloads apart.
template <class T, class U>
using Promoted = complex<decltype(typename Real<T>::type() + typename Real<U>::type())>;

#define CUPY_UNARY(Result, name) \
  template <class T>             \
  __device__ Result name(complex<T> z)

#define CUPY_BINARY(name, First, Second) \
  template <class T, class U>            \
  __device__ Promoted<T, U> name(First z, Second w)

CUPY_UNARY(T, real) { return z.real(); }
CUPY_UNARY(T, imag) { return z.imag(); }
CUPY_UNARY(T, abs) { return ::hypot(z.real(), z.imag()); }
CUPY_UNARY(T, arg) { return ::atan2(z.imag(), z.real()); }
CUPY_UNARY(T, norm) { return z.real() * z.real() + z.imag() * z.imag(); }
CUPY_UNARY(bool, isnan) { return ::isnan(z.real()) || ::isnan(z.imag()); }
CUPY_UNARY(bool, isinf) { return ::isinf(z.real()) || ::isinf(z.imag()); }
CUPY_UNARY(bool, isfinite) { return ::isfinite(z.real()) && ::isfinite(z.imag()); }
CUPY_UNARY(complex<T>, conj) { return {z.real(), -z.imag()}; }
CUPY_UNARY(complex<T>, operator+) { return z; }
CUPY_UNARY(complex<T>, operator-) { return {-z.real(), -z.imag()}; }

CUPY_BINARY(operator+, complex<T>, complex<U>) { return {z.real() + w.real(), z.imag() + w.imag()}; }
CUPY_BINARY(operator+, complex<T>, U) { return Promoted<T, U>(z.real() + w, z.imag()); }
CUPY_BINARY(operator+, T, complex<U>) { return w + z; }
CUPY_BINARY(operator-, complex<T>, complex<U>) { return z + -w; }
CUPY_BINARY(operator-, complex<T>, U) { return Promoted<T, U>(z.real() - w, z.imag()); }
CUPY_BINARY(operator-, T, complex<U>) { return z + -w; }
CUPY_BINARY(operator*, complex<T>, U) { return {z.real() * w, z.imag() * w}; }
CUPY_BINARY(operator*, T, complex<U>) { return w * z; }
CUPY_BINARY(operator/, complex<T>, U) { return {z.real() / w, z.imag() / w}; }

CUPY_BINARY(operator*, complex<T>, complex<U>) {
  return {z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()};
}

CUPY_BINARY(operator/, complex<T>, complex<U>) {
  const U scale = ::fmax(::fabs(w.real()), ::fabs(w.imag()));  // So that the squares stay in range.
  if (scale == 0) return z / scale;
  return z / scale * conj(w / scale) / norm(w / scale);
}

CUPY_BINARY(operator/, T, complex<U>) { return Promoted<T, U>(z) / w; }

template <class T, class U>
__device__ bool operator==(complex<T> z, U w) {
  const complex<double> other(w);
  return z.real() == other.real() && z.imag() == other.imag();
}

template <class T, class U>
__device__ bool operator!=(complex<T> z, U w) {
  return !(z == w);
}

template <class T>
__device__ complex<T> polar(T length, T angle = T()) {
  return {length * ::cos(angle), angle == 0 ? angle : length * ::sin(angle)};
}

CUPY_UNARY(complex<T>, exp) { return polar(::exp(z.real()), z.imag()); }

CUPY_UNARY(complex<T>, log) {
  const T length = abs(z), most = ::fmax(::fabs(z.real()), ::fabs(z.imag()));
  const T least = ::fmin(::fabs(z.real()), ::fabs(z.imag()));
  const bool is_near_one = length > T(0.5) && length < 2;
  return {is_near_one ? ::log1p((most - 1) * (most + 1) + least * least) / 2 : ::log(length), arg(z)};
}

CUPY_UNARY(complex<T>, sqrt) {
  if (z == 0) return {0, z.imag()};
  const T greater = ::sqrt(abs(z) / 2 + ::fabs(z.real()) / 2), lesser = ::fabs(z.imag()) / (2 * greater);
  if (z.real() < 0) return {lesser, ::copysign(greater, z.imag())};
  return {greater, ::copysign(lesser, z.imag())};
}

CUPY_UNARY(complex<T>, sin) {
  return {::sin(z.real()) * ::cosh(z.imag()), ::cos(z.real()) * ::sinh(z.imag())};
}

CUPY_UNARY(complex<T>, cos) {
  return {::cos(z.real()) * ::cosh(z.imag()), -::sin(z.real()) * ::sinh(z.imag())};
}

CUPY_BINARY(pow, complex<T>, complex<U>) {
  if (z == 0) return Promoted<T, U>(w == 0);
  return exp(log(Promoted<T, U>(z)) * w);
}

CUPY_BINARY(pow, complex<T>, U) { return pow(z, Promoted<T, U>(w)); }
CUPY_BINARY(pow, T, complex<U>) { return pow(Promoted<T, U>(z), w); }

#undef CUPY_UNARY
#undef CUPY_BINARY

}  // namespace thrust

using thrust::complex;
