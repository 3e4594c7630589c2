#pragma once

#include <cstddef>
#include <cstdint>

#include "array/indexing/selection.hpp"
#include "array/layout.hpp"

namespace cutwater::detail {

/// The elements that an index chooses: each is the one of `origin`, moved by the one of `offsets`.
struct Places {
  /// `offsets`, broadcast to the origin's shape.
  Array spread_offsets() const;

  Array origin;              ///< It has the result's shape, and stands still along the indexed axes.
  Array offsets;             ///< Deferred int64, in elements; near `kernels::nowhere` for a bad index.
  std::size_t position = 0;  ///< Of the axes of `offsets` among those of `origin`.
  std::int64_t step = 0;     ///< It divides each offset.
  Reach reach = {};          ///< Of the offsets.
};

/// The selection must have terms. A mask waits.
Places find_places(const Selection& selection);

/// The deferred offsets that `term`'s indices stand for in `view`. The kernel that computes them checks them.
Array locate(const Array& view, const Term& term);

/// The deferred values.
Array read(const Places& places);

}  // namespace cutwater::detail
