#pragma once

#include "array/fft/batch.hpp"

namespace cutwater::detail {

/// The unscaled transform of `array` along distinct `axes`, which count from 0, as a few batches. A real
/// signal's spectrum is halved along the last of them, and `real_length` is the signal's there.
///
/// The array has elements, and the type and lengths that the transform takes. The result is a new array, and
/// may be a permuted view of one.
Array transform_axes(const Array& array, TransformKind kind, Axes axes, std::int64_t real_length);

}  // namespace cutwater::detail
