#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/array.hpp"

// Each function gives a view that shares its argument's memory, unless it says otherwise.

namespace cutwater {

Array permute_dims(const Array& array, const Axes& axes);

/// Reverses the order of the axes.
Array transpose(const Array& array);

/// Swaps the last two axes.
Array matrix_transpose(const Array& array);

Array moveaxis(const Array& array, const Axes& source, const Axes& destination);

Array swapaxes(const Array& array, std::int64_t axis1, std::int64_t axis2);

/// The elements as a contiguous vector: a view of a contiguous array, else a copy.
Array ravel(const Array& array);

/// Adds leading axes of length one until there are `rank`.
Array at_least(const Array& array, std::size_t rank);

/// One length may be -1. By default this copies only where no view exists; `copy` forces or forbids a copy.
Array reshape(const Array& array, const Shape& shape, std::optional<bool> copy = {});

/// As `reshape`, but nothing where that would copy.
std::optional<Array> reshaped_view(const Array& array, const Shape& shape);

/// A view that repeats elements cannot be written.
Array broadcast_to(const Array& array, const Shape& shape);

/// The shape that operands of these two shapes give. Throws ValueError if they do not broadcast.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Reverses the given axes, or all of them.
Array flip(const Array& array, const std::optional<Axes>& axes = {});

/// Inserts axes of length one, at these positions of the result.
Array expand_dims(const Array& array, const Axes& axes);

/// Removes the given axes, or all of length one.
Array squeeze(const Array& array, const std::optional<Axes>& axes = {});

/// Turns the plane of two axes by `turns` right angles, from the first axis towards the second.
Array rot90(const Array& array, std::int64_t turns = 1, const Axes& axes = {0, 1});

/// The real parts, which are all of an array that is not complex.
Array real_view(const Array& array);

/// Throws TypeError unless the array is complex.
Array imag_view(const Array& array);

/// The same bytes as another type. One of another size changes the length of the last axis, which must be
/// contiguous.
Array view_as(const Array& array, DType dtype);

/// Any view of the array's storage. `strides` and `offset` count elements, from the array's first one.
/// Throws IndexError if the view would reach outside the storage.
Array as_strided(const Array& array, const Shape& shape, const Strides& strides, std::int64_t offset = 0);

}  // namespace cutwater
