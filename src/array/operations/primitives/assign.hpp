#pragma once

#include "cutwater/array.hpp"

// The checks that every kind of assignment makes.

namespace cutwater::detail {

/// Throws ValueError if the view may repeat elements.
void expect_writable(const Array& target);

/// The value, broadcast to `shape`. As in NumPy, it may have extra leading axes of length one.
Array fitted(const Array& value, const Shape& shape);

}  // namespace cutwater::detail
