#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <optional>

#include "cutwater/dtype.hpp"

namespace cutwater {

/// A number on the host. Like a Python number it is weak: it takes the type of the array or parameter that
/// it meets, where it fits. `typed` gives one that keeps a type of its own, as a NumPy scalar does.
class Scalar {
 public:
  template <std::signed_integral T>
  constexpr Scalar(T value) : bits_(static_cast<std::uint64_t>(value)), held_as_(DType::int64) {}
  template <std::unsigned_integral T>
  constexpr Scalar(T value) : bits_(value), held_as_(bits_ >> 63 != 0 ? DType::uint64 : DType::int64) {
    if (std::same_as<T, bool>) held_as_ = DType::bool_;
  }
  constexpr Scalar(double value) : bits_(std::bit_cast<std::uint64_t>(value)), held_as_(DType::float64) {}
  Scalar(Float16 value) : Scalar(static_cast<float>(value)) {}
  Scalar(BFloat16 value) : Scalar(static_cast<float>(value)) {}
  template <ComplexElement T>
  constexpr Scalar(const T& value) : Scalar(complex(value.real(), value.imag())) {}

  static constexpr Scalar complex(double real, double imag) {
    Scalar number(real);
    number.imag_ = imag;
    number.held_as_ = DType::complex128;
    return number;
  }

  /// This number as a `dtype`. Throws OverflowError if an integer type cannot hold it, and TypeError if it
  /// would lose an imaginary part.
  Scalar typed(DType dtype) const;

  /// The type that `typed` gave it.
  constexpr std::optional<DType> dtype() const { return dtype_; }

  /// bool, int64, float64, complex128, or uint64 for an integer that int64 cannot hold.
  constexpr DType held_as() const { return held_as_; }

  /// The real part.
  constexpr double to_double() const noexcept {
    if (is_inexact(held_as_)) return std::bit_cast<double>(bits_);
    return held_as_ == DType::int64 ? static_cast<double>(static_cast<std::int64_t>(bits_))
                                    : static_cast<double>(bits_);
  }

  constexpr double imag() const noexcept { return imag_; }

  /// The value as one element of `dtype`, in the low bytes. A real number rounds to a floating type, to
  /// infinity if it must, and truncates to an integer type. Empty if an integer type cannot hold it, and
  /// where either is complex.
  std::optional<std::uint64_t> to_bits(DType dtype) const noexcept;

  /// The reverse of `to_bits`.
  static Scalar from_bits(std::uint64_t bits, DType dtype) noexcept;

 private:
  friend class Argument;

  std::uint64_t bits_;
  double imag_ = 0;
  DType held_as_;
  std::optional<DType> dtype_;
};

}  // namespace cutwater
