#include "cutwater/sorting.hpp"

#include <limits>

#include "array/allocation.hpp"
#include "array/operations/reduced_axes.hpp"
#include "array/operations/type_rules.hpp"
#include "array/routines/row_select.hpp"
#include "array/routines/row_sort.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/reductions.hpp"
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
  const detail::ReducedAxes axes("median", array.shape(), over);
  const Shape& shape = axes.result_shape;
  const std::int64_t length = axes.count;
  if (array.size() == 0) {
    return full(shape, std::numeric_limits<double>::quiet_NaN(), detail::inexact_type(array.dtype()),
                Stream::current(array.device()));
  }
  const Array ranks =
      arange((length - 1) / 2, length / 2 + 1, 1, DType::int64, Stream::current(array.device()));
  const Array middle =
      detail::select_in_rows(reshape(permute_dims(array, axes.order), {-1, length}), ranks, true);
  return reshape(mean(middle, {.axes = Axes{1}}), shape);
}

}  // namespace cutwater
