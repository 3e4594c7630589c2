#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// Discrete Fourier transforms, as in the Array API standard. They run on their line and leave their input as
// it is. Half types are transformed as float32, and bool and integers as float64. On a GPU they need cuFFT,
// and throw LoadError without it.

namespace cutwater::fft {

/// Which direction is divided by the number of points. `ortho` divides both by its root.
enum class Norm : std::uint8_t { backward, ortho, forward };

/// As in `fft(x, {.n = 1024, .axis = 0})`.
struct Along {
  std::optional<std::int64_t> n;  ///< The signal's length. The input is cut or padded with zeros to suit it.
  std::int64_t axis = -1;
  Norm norm = Norm::backward;
};

/// As in `fftn(x, {.axes = Axes{0, 1}})`.
struct Across {
  std::optional<Shape> s;    ///< The signal's length along each of `axes`, or -1 for the input's.
  std::optional<Axes> axes;  ///< By default the last ones, as many as `s` has, or else all.
  Norm norm = Norm::backward;
};

Array fft(const Array& array, const Along& how = {});
Array ifft(const Array& array, const Along& how = {});
Array fftn(const Array& array, const Across& how = {});
Array ifftn(const Array& array, const Across& how = {});

/// Of a real signal: the `n / 2 + 1` frequencies that are not negative, along the last of the axes.
Array rfft(const Array& array, const Along& how = {});
Array rfftn(const Array& array, const Across& how = {});

/// Their inverses. `m` frequencies give `2 * (m - 1)` points by default. Imaginary parts that no real signal
/// has are ignored.
Array irfft(const Array& array, const Along& how = {});
Array irfftn(const Array& array, const Across& how = {});

/// The real spectrum of a signal with Hermitian symmetry, from its first half; and the inverse.
Array hfft(const Array& array, const Along& how = {});
Array ihfft(const Array& array, const Along& how = {});

/// The frequency of each element that `fft` or `rfft` gives for `n` samples, `spacing` apart. Deferred.
Array fftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::float64,
              const Stream& stream = Stream::current());
Array rfftfreq(std::int64_t n, double spacing = 1, DType dtype = DType::float64,
               const Stream& stream = Stream::current());

/// Moves frequency zero to the middle of the given axes, or of all; and back.
Array fftshift(const Array& array, const std::optional<Axes>& axes = {});
Array ifftshift(const Array& array, const std::optional<Axes>& axes = {});

}  // namespace cutwater::fft
