#include "cutwater/sorting.hpp"

#include <limits>

#include "array/graph/builder.hpp"
#include "array/routines/row_sort.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

Array sort_along(std::string_view name, const Array& array, const Sorting& how, bool positions) {
  const Array source = how.axis ? array : reshape(array, {-1});
  const auto axis =
      static_cast<std::int64_t>(detail::checked_axis(name, how.axis.value_or(0), source.ndim()));
  const detail::SortedRows rows =
      detail::sort_rows(moveaxis(source, {axis}, {-1}),
                        {.elements = !positions, .positions = positions, .descending = how.descending});
  return ascontiguousarray(moveaxis(positions ? *rows.positions : *rows.elements, {-1}, {axis}));
}

}  // namespace

Array sort(const Array& array, const Sorting& how) { return sort_along("sort", array, how, false); }

Array argsort(const Array& array, const Sorting& how) { return sort_along("argsort", array, how, true); }

Array median(const Array& array, const Over& over) {
  const std::uint64_t reduced = detail::axis_set("median", over.axes, array.ndim());
  Axes order;  // The kept axes, then the reduced.
  Shape shape;
  std::size_t kept = 0;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const bool reduces = (reduced >> axis & 1) != 0;
    order.insert(reduces ? order.end() : order.begin() + kept++, static_cast<std::int64_t>(axis));
    if (reduces) length *= array.shape()[axis];
    if (!reduces || over.keepdims) shape.push_back(reduces ? 1 : array.shape()[axis]);
  }
  if (array.size() == 0) {
    return full(shape, std::numeric_limits<double>::quiet_NaN(),
                is_inexact(array.dtype()) ? array.dtype() : DType::float64, Stream::current(array.device()));
  }
  const Array rows = sort(reshape(permute_dims(array, order), {-1, length}));
  const Array middle = mean(rows[{Slice{}, Slice{(length - 1) / 2, length / 2 + 1}}], {.axes = Axes{1}});
  if (!is_inexact(array.dtype())) return reshape(middle, shape);
  const Array last = rows[{Slice{}, -1}];
  return reshape(where(isnan(last), last, middle), shape);
}

}  // namespace cutwater
