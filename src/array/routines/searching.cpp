#include "cutwater/searching.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "array/routines/compaction.hpp"
#include "array/routines/sorted_search.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/indexing.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::Compaction;

namespace {

/// The coordinates of row-major positions in `shape`, deferred.
std::vector<Array> coordinates(Array positions, const Shape& shape) {
  std::vector<Array> result;
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    result.push_back(positions % shape[axis]);
    positions = floor_divide(positions, shape[axis]);
  }
  result.push_back(std::move(positions));
  std::ranges::reverse(result);
  return result;
}

}  // namespace

std::vector<Array> nonzero(const Array& array) {
  if (array.ndim() == 0)
    throw ValueError("nonzero: a 0-d array has no coordinates. Reshape it to (1,) first.");
  return coordinates(Compaction("nonzero", array).positions(), array.shape());
}

Array flatnonzero(const Array& array) { return Compaction("flatnonzero", array).positions(); }

Array argwhere(const Array& array) {
  const Compaction selected("argwhere", array);
  if (array.ndim() == 0)
    return allocate_array(detail::stream_for(array), DType::int64, {selected.count(), 0});
  return stack(coordinates(selected.positions(), array.shape()), 1);
}

Array count_nonzero(const Array& array, const Over& over) {
  detail::axis_set("count_nonzero", over.axes, array.ndim());
  return sum(astype(array, DType::bool_), over);
}

Array compress(const Array& array, const Array& mask) {
  if (mask.dtype() != DType::bool_) {
    throw TypeError(
        cat("A mask must be bool, not ", mask.dtype(), ". Compare it, or convert it with astype."));
  }
  detail::expect_one_device("mask", array, mask);
  if (mask.ndim() > array.ndim() ||
      !std::equal(mask.shape().begin(), mask.shape().end(), array.shape().begin())) {
    throw IndexError(cat("A mask of shape ", mask.shape(),
                         " does not match the first axes of an array of shape ", array.shape(), '.'));
  }
  const Compaction selected("Selecting by a mask", mask);
  if (mask.ndim() == array.ndim()) return selected.select(array);
  Shape rows{mask.size()};
  for (std::size_t axis = mask.ndim(); axis < array.ndim(); ++axis) rows.push_back(array.shape()[axis]);
  return take(reshape(array, rows), selected.positions(), 0);
}

Array searchsorted(const Array& array, const Operand& values, Side side, const std::optional<Array>& sorter) {
  if (array.ndim() != 1) {
    throw ValueError(
        cat("searchsorted: the sorted array must have one axis, but its shape is ", array.shape(), '.'));
  }
  if (sorter && !is_integer(sorter->dtype())) {
    throw TypeError(
        cat("searchsorted: `sorter` holds ", sorter->dtype(), ". Give the positions from argsort."));
  }
  if (sorter && sorter->shape() != array.shape()) {
    throw ValueError(cat("searchsorted: `sorter` has the shape ", sorter->shape(), ", but the array has ",
                         array.shape(), ". Give the positions from argsort."));
  }
  const auto [sorted, sought] =
      detail::as_arrays("searchsorted", sorter ? take(array, *sorter) : array, values);
  const kernels::Sought place = side == Side::left ? kernels::Sought::left : kernels::Sought::right;
  const DType dtype = promote_types(sorted.dtype(), sought.dtype());
  if (is_integer(dtype) || !is_integer(sorted.dtype()) || !is_integer(sought.dtype()))
    return detail::search_sorted(sorted, sought, dtype, place);
  // No type holds both uint64 and a signed one. What only one of them holds lies beyond an end of the other.
  const bool is_unsigned = sorted.dtype() == DType::uint64;
  const Array places =
      detail::search_sorted(sorted, sought, is_unsigned ? DType::uint64 : DType::int64, place);
  return is_unsigned ? where(sought < 0, 0, places) : where(sought > INT64_MAX, sorted.size(), places);
}

}  // namespace cutwater
