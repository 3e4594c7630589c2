#pragma once

#include <span>

#include "cutwater/array.hpp"

// NumPy's forms of `concat`, which first give the arrays the axes that they lack.

namespace cutwater {

/// Along the first axis. A vector is a row.
Array vstack(std::span<const Array> arrays);

/// Along the second axis, or the only one.
Array hstack(std::span<const Array> arrays);

/// Along the second axis. A vector is a column.
Array column_stack(std::span<const Array> arrays);

/// Along the third axis. A matrix is a layer, and a vector a layer of one row.
Array dstack(std::span<const Array> arrays);

}  // namespace cutwater
