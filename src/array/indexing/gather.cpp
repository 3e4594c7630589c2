#include "array/allocation.hpp"
#include "array/indexing/places.hpp"
#include "array/trace/fuse_scope.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/searching.hpp"
#include "cutwater/views.hpp"

namespace cutwater {

using detail::ArrayInternals;
using detail::checked_axis;

namespace {

/// The shape that the array and the indices broadcast to, with the indices' own length on `axis`.
Shape shape_along(std::string_view operation, const Array& array, const Array& indices, std::size_t axis) {
  detail::expect_one_device(operation, array, indices);
  if (!is_integer(indices.dtype()))
    throw IndexError(cat(operation, ": the indices are ", indices.dtype(), ". Convert them to integers."));
  if (indices.ndim() != array.ndim()) {
    throw ValueError(cat(operation, ": the indices, of shape ", indices.shape(),
                         ", need as many axes as the array, of shape ", array.shape(), '.'));
  }
  Shape shape = indices.shape();
  for (std::size_t other = 0; other < shape.size(); ++other) {
    const std::int64_t length = array.shape()[other];
    if (other == axis || length == 1 || length == shape[other]) continue;
    if (std::exchange(shape[other], length) != 1) {
      throw IndexError(cat(operation, ": the shapes ", array.shape(), " and ", indices.shape(),
                           " do not broadcast on axis ", other, '.'));
    }
  }
  return shape;
}

}  // namespace

Array gather(const Array& array, std::span<const ArrayIndex> indices) {
  const detail::Selection selection = detail::select(array, indices);
  if (selection.terms.empty()) return selection.view;
  if (const detail::Term* mask = selection.lone_mask(); mask != nullptr && mask->axis == 0)
    return compress(selection.view, mask->array);
  // Fused, so that exposed indices need no kernel of their own.
  return detail::fused([&] { return read(find_places(selection)); });
}

Array take(const Array& array, const ArrayIndex& indices, std::optional<std::int64_t> axis) {
  if (!axis) return take(reshape(array, {array.size()}), indices, 0);
  std::vector<ArrayIndex> index(checked_axis("take", *axis, array.ndim()), Slice{});
  const auto* on_device = std::get_if<Array>(&indices);
  const bool is_bool = on_device != nullptr && on_device->dtype() == DType::bool_;
  index.push_back(is_bool ? astype(*on_device, DType::uint8) : indices);
  const Array result = gather(array, index);
  return on_device != nullptr || std::holds_alternative<HostIndices>(indices) ? result : copy(result);
}

Array take_along_axis(const Array& array, const Array& indices, std::optional<std::int64_t> axis) {
  if (!axis) return take_along_axis(reshape(array, {array.size()}), indices, 0);
  const std::size_t along = checked_axis("take_along_axis", *axis, array.ndim());
  const Shape shape = shape_along("take_along_axis", array, indices, along);
  if (checked_bytes(shape, array.dtype()) == 0)
    return allocate_array(detail::stream_for(array), array.dtype(), shape);
  Strides strides = array.strides();
  for (std::size_t other = 0; other < shape.size(); ++other) {
    if (other == along || array.shape()[other] == 1) strides[other] = 0;
  }
  return detail::fused([&] {
    return detail::read({.origin = ArrayInternals::view(array, shape, std::move(strides)),
                         .offsets = detail::locate(array, {indices, along, along}),
                         .step = array.strides()[along]});
  });
}

void put_along_axis(const Array& array, const Array& indices, const Operand& value,
                    std::optional<std::int64_t> axis) {
  if (!axis) return put_along_axis(reshape(array, {array.size()}, false), indices, value, 0);
  const std::size_t along = checked_axis("put_along_axis", *axis, array.ndim());
  shape_along("put_along_axis", array, indices, along);
  std::vector<ArrayIndex> index;
  for (std::size_t other = 0; other < array.ndim(); ++other) {
    Shape shape = Shape::filled(array.ndim(), 1);
    shape[other] = array.shape()[other];
    index.emplace_back(other == along
                           ? indices
                           : reshape(arange(0, shape[other], 1, {}, Stream::current(array.device())), shape));
  }
  scatter(array, index, value);
}

}  // namespace cutwater
