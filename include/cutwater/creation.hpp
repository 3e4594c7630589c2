#pragma once

#include <optional>
#include <ranges>
#include <span>

#include "cutwater/array.hpp"

// Each function makes its array on the stream's device.

namespace cutwater {

/// Uploads row-major host data. The caller may change `data` once this returns.
Array asarray(std::span<const std::byte> data, DType dtype, const Shape& shape,
              const Stream& stream = Stream::current());

template <std::ranges::contiguous_range Values, Element T = std::ranges::range_value_t<Values>>
Array asarray(const Values& values, const Shape& shape, const Stream& stream = Stream::current()) {
  return asarray(std::as_bytes(std::span<const T>(values)), dtype_of<T>, shape, stream);
}

template <std::ranges::contiguous_range Values, Element T = std::ranges::range_value_t<Values>>
Array asarray(const Values& values) {
  return asarray(values, {static_cast<std::int64_t>(std::ranges::size(values))});
}

/// An array whose contents are unset.
Array empty(const Shape& shape, DType dtype = DType::float64, const Stream& stream = Stream::current());
Array zeros(const Shape& shape, DType dtype = DType::float64, const Stream& stream = Stream::current());
Array ones(const Shape& shape, DType dtype = DType::float64, const Stream& stream = Stream::current());

/// The type is by default the value's: bool, int64, float64 or complex128.
Array full(const Shape& shape, Scalar value, std::optional<DType> dtype = {},
           const Stream& stream = Stream::current());

/// `start`, `start + step` and so on, short of `stop`. The type is by default int64 if all three are
/// integers, else float64. For an integer type, the first two elements are truncated and the rest keep their
/// spacing, as in NumPy.
Array arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = {},
             const Stream& stream = Stream::current());

/// `count` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint`. The type
/// is by default float64, or complex128 if either end is complex.
Array linspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint = true,
               std::optional<DType> dtype = {}, const Stream& stream = Stream::current());

}  // namespace cutwater
