#include "cutwater/differences.hpp"

#include <array>
#include <cmath>

#include "array/operations/conversion.hpp"
#include "array/operations/parts.hpp"
#include "array/operations/type_rules.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

using detail::part_along;

namespace {

Array slope(const Array& from, const Array& to, double distance) {
  // The rise may overflow where the slope does not.
  return std::abs(distance) > 1 ? (to * 0.5 - from * 0.5) / (distance / 2) : (to - from) / distance;
}

}  // namespace

Array diff(const Array& array, std::int64_t axis, std::int64_t order) {
  if (array.ndim() == 0) throw ValueError("diff: a 0-d array has no axis to take differences along.");
  if (order < 0) throw ValueError(cat("diff: the order cannot be negative, but it is ", order, '.'));
  const std::size_t along = detail::checked_axis("diff", axis, array.ndim());
  if (order >= array.shape()[along]) return copy(part_along(array, along, 0, 0));
  if (order == 0) return copy(array);
  Array result = array;
  for (; order != 0; --order) {
    const std::int64_t count = result.shape()[along] - 1;
    const Array later = part_along(result, along, 1, count);
    const Array earlier = part_along(result, along, 0, count);
    result = array.dtype() == DType::bool_ ? later != earlier : later - earlier;
  }
  return result;
}

Array gradient(const Array& array, std::int64_t axis, double spacing, std::int64_t edge_order) {
  const std::size_t along = detail::checked_axis("gradient", axis, array.ndim());
  const std::int64_t length = array.shape()[along];
  if (edge_order != 1 && edge_order != 2)
    throw ValueError(cat("gradient: the order at the edges is 1 or 2, not ", edge_order, '.'));
  if (length <= edge_order) {
    throw ValueError(cat("gradient: axis ", along, " of shape ", array.shape(), " needs at least ",
                         edge_order + 1, " elements."));
  }
  const DType dtype = detail::inexact_type(array.dtype());
  const auto values = [&](std::int64_t start, std::int64_t count = 1) {
    return detail::as_type(part_along(array, along, start, count), detail::accumulator_for(dtype));
  };
  const auto edge = [&](std::int64_t end, std::int64_t inwards) {
    const double step = spacing * static_cast<double>(inwards);
    if (edge_order == 1)
      return slope(values(end - (inwards > 0 ? 0 : 1)), values(end + (inwards > 0 ? 1 : 0)), spacing);
    return -1.5 / step * values(end) + 2 / step * values(end + inwards) -
           0.5 / step * values(end + 2 * inwards);
  };
  const Array inside = slope(values(0, length - 2), values(2, length - 2), 2 * spacing);
  return detail::as_type(concat(std::array{edge(0, 1), inside, edge(length - 1, -1)}, along), dtype);
}

}  // namespace cutwater
