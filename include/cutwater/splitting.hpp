#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cutwater/array.hpp"

// Views of the pieces of an array. They share its memory.

namespace cutwater {

/// One view for each position along the axis, without that axis.
std::vector<Array> unstack(const Array& array, std::int64_t axis = 0);

/// The pieces between the positions `cuts`, which count as a slice's bounds do.
std::vector<Array> split(const Array& array, std::span<const std::int64_t> cuts, std::int64_t axis = 0);

/// `count` pieces of one length. Throws ValueError if they cannot be.
std::vector<Array> split(const Array& array, std::int64_t count, std::int64_t axis = 0);

/// `count` pieces, of which the first may be longer by one than the rest.
std::vector<Array> array_split(const Array& array, std::int64_t count, std::int64_t axis = 0);

/// Each window of the shape `window` over `axes`, by default all. The window's axes come last. Windows
/// overlap, so the view cannot be written.
Array sliding_window_view(const Array& array, const Shape& window, const std::optional<Axes>& axes = {});

}  // namespace cutwater
