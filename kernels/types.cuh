#pragma once

// Element types and conversions. Nothing here includes a system header, which keeps compiles short.

#include "geometry.hpp"

#define CUTWATER_INLINE __device__ __forceinline__

// Spares a kernel the copy of its parameters that taking their address may need.
#if __CUDA_ARCH__ >= 700
#define CUTWATER_GRID_CONSTANT __grid_constant__
#else
#define CUTWATER_GRID_CONSTANT
#endif

namespace cutwater::kernels {

using i8 = signed char;
using i16 = short;
using i32 = int;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;

struct Half {
  u16 bits;
};

struct BFloat {
  u16 bits;
};

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T real;
  T imag;
};

template <class A, class B>
struct Pair {
  A first;
  B second;
};

template <class A, class B>
CUTWATER_INLINE Pair<A, B> pair(A first, B second) {
  return {first, second};
}

/// A state as 32-bit pieces, which is how it moves between threads and blocks.
template <class State>
struct Pieces {
  static constexpr int count = (sizeof(State) + 3) / 4;
  u32 bits[count] = {};

  Pieces() = default;
  explicit CUTWATER_INLINE Pieces(const State& state) { memcpy(bits, &state, sizeof(State)); }

  CUTWATER_INLINE State state() const {
    State result;
    memcpy(&result, bits, sizeof(State));
    return result;
  }
};

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <class T>
constexpr bool is_real = is_same<T, float> || is_same<T, double>;
template <class T>
constexpr bool is_half = is_same<T, Half> || is_same<T, BFloat>;
template <class T>
constexpr bool is_complex = is_same<T, Complex<float>> || is_same<T, Complex<double>>;
template <class T>
constexpr bool is_signed = is_same<T, i8> || is_same<T, i16> || is_same<T, i32> || is_same<T, i64>;

template <bool condition, class Then, class Else>
struct Choose {
  using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
  using Type = Else;
};

template <class T>
struct RealTypeOf {
  using Type = T;
};
template <class T>
struct RealTypeOf<Complex<T>> {
  using Type = T;
};

/// The type of a complex type's parts. Any other type is its own.
template <class T>
using RealType = typename RealTypeOf<T>::Type;

/// The unsigned type of `size` bytes.
template <int size>
using Unsigned = typename Choose<(size > 2), typename Choose<size == 8, u64, u32>::Type,
                                 typename Choose<size == 2, u16, u8>::Type>::Type;

/// The register that holds `size` bytes. Its arithmetic wraps.
template <int size>
using Bits = typename Choose<size == 8, u64, u32>::Type;

/// For a type of at most 8 bytes, as is `from_bits`.
template <class T>
CUTWATER_INLINE Bits<sizeof(T)> to_bits(T value) {
  if constexpr (is_same<T, float>) {
    return __float_as_uint(value);
  } else if constexpr (is_same<T, double>) {
    return __double_as_longlong(value);
  } else if constexpr (is_half<T>) {
    return value.bits;
  } else if constexpr (is_complex<T>) {
    return to_bits(value.real) | static_cast<u64>(to_bits(value.imag)) << 32;
  } else {
    return static_cast<Unsigned<sizeof(T)>>(value);
  }
}

/// Ignores the bits above the type's.
template <class T>
CUTWATER_INLINE T from_bits(Bits<sizeof(T)> bits) {
  if constexpr (is_same<T, float>) {
    return __uint_as_float(bits);
  } else if constexpr (is_same<T, double>) {
    return __longlong_as_double(bits);
  } else if constexpr (is_half<T>) {
    return {static_cast<u16>(bits)};
  } else if constexpr (is_complex<T>) {
    return {from_bits<float>(bits), from_bits<float>(bits >> 32)};
  } else {
    return static_cast<T>(static_cast<Unsigned<sizeof(T)>>(bits));
  }
}

/// The value in the type that its arithmetic is done in: float for the half types.
template <class T>
CUTWATER_INLINE T widen(T value) {
  return value;
}

CUTWATER_INLINE float widen(Half value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
}

CUTWATER_INLINE float widen(BFloat value) { return __uint_as_float(static_cast<u32>(value.bits) << 16); }

/// What a user's function gave, with a class such as CUDA's own half taken as a float.
template <class T>
CUTWATER_INLINE auto from_user(T value) {
  return static_cast<typename Choose<__is_class(T), float, T>::Type>(value);
}

CUTWATER_INLINE void round_into(Half& result, float value) {
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
}

CUTWATER_INLINE void round_into(BFloat& result, float value) {
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
#else
  const u32 bits = __float_as_uint(value);
  result.bits = isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

/// Sets the last bit where any were lost, so that rounding again to a half type rounds only once.
CUTWATER_INLINE float round_to_odd(double value) {
  const float truncated = __double2float_rz(value);
  return __uint_as_float(__float_as_uint(truncated) | (truncated != value ? 1 : 0));
}

template <class To, class From>
CUTWATER_INLINE To cast(From value) {
  if constexpr (is_same<To, From>) {
    return value;
  } else if constexpr (is_complex<From> && is_complex<To>) {
    return {cast<decltype(To::real)>(value.real), cast<decltype(To::real)>(value.imag)};
  } else if constexpr (is_complex<From>) {
    static_assert(is_same<To, bool>);
    return value.real != 0 || value.imag != 0;
  } else if constexpr (is_complex<To>) {
    return {cast<decltype(To::real)>(value), 0};
  } else if constexpr (is_half<From>) {
    return cast<To>(widen(value));
  } else if constexpr (is_half<To>) {
    constexpr bool fits_float = is_same<From, float> || sizeof(From) < 4;
    To result;
    round_into(result, fits_float ? static_cast<float>(value) : round_to_odd(static_cast<double>(value)));
    return result;
  } else if constexpr (is_real<From> && !is_real<To> && !is_same<To, bool>) {
    // These intrinsics saturate, where a C++ conversion would be undefined.
    if (isnan(value)) return 0;
    if constexpr (is_same<From, float>) {
      return static_cast<To>(is_same<To, u64> && value > 0 ? __float2ull_rz(value) : __float2ll_rz(value));
    } else {
      return static_cast<To>(is_same<To, u64> && value > 0 ? __double2ull_rz(value) : __double2ll_rz(value));
    }
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace cutwater::kernels
