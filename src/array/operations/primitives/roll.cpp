#include "array/trace/builder.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// `shift` is above zero, and less than the axis's length.
Array roll_along(const Array& array, std::size_t axis, std::int64_t shift) {
  detail::NodeBuilder builder(detail::stream_for(array), detail::NodeKind::roll, array.dtype(), array.shape(),
                              checked_bytes(array.shape(), array.dtype()));
  builder.node().axis = axis;
  builder.node().detail = shift;
  builder.add(array, array.dtype());
  return builder.finish();
}

}  // namespace

Array roll(const Array& array, const Shape& shifts, const std::optional<Axes>& axes) {
  if (!axes) return reshape(roll(reshape(array, {-1}), shifts, Axes{0}), array.shape());
  if (shifts.size() != axes->size() && shifts.size() != 1 && axes->size() != 1) {
    throw ValueError(cat("roll: the shifts ", shifts, " and the axes ", *axes,
                         " differ in number. Give one shift, or one for each axis."));
  }
  Shape totals = Shape::filled(array.ndim(), 0);
  for (std::size_t i = 0; i < (axes->size() == 1 ? shifts.size() : axes->size()); ++i) {
    const std::size_t axis = detail::checked_axis("roll", (*axes)[axes->size() == 1 ? 0 : i], array.ndim());
    const std::int64_t length = std::max<std::int64_t>(array.shape()[axis], 1);
    totals[axis] = (totals[axis] + shifts[shifts.size() == 1 ? 0 : i] % length + length) % length;
  }
  std::optional<Array> result;
  for (std::size_t axis = 0; axis < array.ndim() && array.size() != 0; ++axis) {
    if (totals[axis] != 0) result = roll_along(result ? *result : array, axis, totals[axis]);
  }
  return result ? *std::move(result) : copy(array);
}

}  // namespace cutwater
