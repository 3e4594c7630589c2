#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cutwater/array.hpp"

// New arrays that hold an array's elements in other places. They are deferred.

namespace cutwater {

/// Moves elements `shifts` places along `axes`, or through the flattened array, and round at the ends.
/// One shift serves for all the axes, and one axis for all the shifts.
Array roll(const Array& array, const Shape& shifts, const std::optional<Axes>& axes = {});

/// The array repeated along each axis. Whichever of the two has fewer axes gains leading ones.
Array tile(const Array& array, const Shape& repetitions);

/// Each element `count` times in a row, along an axis or in the flattened array.
Array repeat(const Array& array, std::int64_t count, std::optional<std::int64_t> axis = {});

/// The same with a count for each element. Waits for their sum, and so throws CaptureError in a capture.
Array repeat(const Array& array, const Array& counts, std::optional<std::int64_t> axis = {});

/// What `pad` puts beside `a b c`.
enum class PadMode : std::uint8_t {
  constant,   ///< The margin's values.
  edge,       ///< `a a | a b c | c c`
  reflect,    ///< `c b | a b c | b a`
  symmetric,  ///< `b a | a b c | c b`
  wrap,       ///< `b c | a b c | a b`
};

/// How many elements an axis gains at each end.
struct Margin {
  std::int64_t before = 0;
  std::int64_t after = 0;
  Scalar value_before = 0;
  Scalar value_after = 0;
};

/// Takes a margin for each axis, or one for all. In a corner, the later axis decides.
Array pad(const Array& array, std::span<const Margin> margins, PadMode mode = PadMode::constant);

enum class GridOrder : std::uint8_t {
  ij,  ///< Each vector runs along the axis of its own number.
  xy,  ///< The first two swap axes, as the columns and rows of a picture.
};

/// Each vector repeated over the grid that they span. With `sparse`, the other axes have length one.
std::vector<Array> meshgrid(std::span<const Array> vectors, GridOrder order = GridOrder::xy,
                            bool sparse = false);

}  // namespace cutwater
