#pragma once

#include "cutwater/array.hpp"

// The checks that every kind of assignment makes.

namespace cutwater::detail {

/// Whether the two, which are on one device, have one storage or are borrowed at overlapping addresses.
bool may_share_memory(const Array& a, const Array& b);

/// Throws ValueError if the view may repeat elements, or is of an element's value.
void expect_writable(const Array& target);

/// The value, broadcast to `shape`. As in NumPy, it may have extra leading axes of length one.
Array fitted(const Array& value, const Shape& shape);

}  // namespace cutwater::detail
