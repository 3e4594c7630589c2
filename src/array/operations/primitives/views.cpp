#include "cutwater/views.hpp"

#include <algorithm>
#include <numeric>

#include "array/internals.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

using detail::ArrayInternals;
using detail::axis_set;
using detail::checked_axis;

namespace {

Axes all_axes(const Array& array) {
  Axes axes = array.shape();
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

/// Works out a length of -1, and checks the count.
Shape completed(const Array& array, const Shape& wanted) {
  Shape shape = wanted;
  auto* unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  const auto count = static_cast<std::int64_t>(checked_bytes(shape, DType::uint8));
  if (unknown != shape.end() ? count == 0 || array.size() % count != 0 : count != array.size()) {
    throw ValueError(cat("reshape: the ", array.size(), " elements of shape ", array.shape(),
                         " cannot take the shape ", wanted, '.'));
  }
  if (unknown != shape.end()) *unknown = array.size() / count;
  return shape;
}

}  // namespace

Array permute_dims(const Array& array, const Axes& axes) {
  if (axes.size() != array.ndim()) {
    throw ValueError(
        cat("permute_dims: the axes ", axes, " must name each axis of shape ", array.shape(), " once."));
  }
  axis_set("permute_dims", axes, array.ndim());
  Shape shape;
  Strides strides;
  for (const std::int64_t axis : axes) {
    const std::size_t source = checked_axis("permute_dims", axis, array.ndim());
    shape.push_back(array.shape()[source]);
    strides.push_back(array.strides()[source]);
  }
  return ArrayInternals::view(array, std::move(shape), std::move(strides));
}

Array transpose(const Array& array) {
  Axes axes = all_axes(array);
  std::ranges::reverse(axes);
  return permute_dims(array, axes);
}

Array matrix_transpose(const Array& array) {
  if (array.ndim() < 2)
    throw ValueError(cat("matrix_transpose: the shape ", array.shape(), " has fewer than two axes."));
  return moveaxis(array, {-1}, {-2});
}

Array moveaxis(const Array& array, const Axes& source, const Axes& destination) {
  if (source.size() != destination.size()) {
    throw ValueError(
        cat("moveaxis: the axes ", source, " and their destinations ", destination, " differ in number."));
  }
  const std::uint64_t moved = axis_set("moveaxis", source, array.ndim());
  const std::uint64_t taken = axis_set("moveaxis", destination, array.ndim());
  Axes axes = array.shape();
  for (std::size_t i = 0; i < source.size(); ++i)
    axes[checked_axis("moveaxis", destination[i], array.ndim())] = source[i];
  std::int64_t next = 0;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if ((taken >> axis & 1) != 0) continue;
    while ((moved >> next & 1) != 0) ++next;
    axes[axis] = next++;
  }
  return permute_dims(array, axes);
}

Array swapaxes(const Array& array, std::int64_t axis1, std::int64_t axis2) {
  Axes axes = all_axes(array);
  std::swap(axes[checked_axis("swapaxes", axis1, array.ndim())],
            axes[checked_axis("swapaxes", axis2, array.ndim())]);
  return permute_dims(array, axes);
}

Array ravel(const Array& array) { return reshape(ascontiguousarray(array), {-1}); }

Array at_least(const Array& array, std::size_t rank) {
  Array result = array;
  while (result.ndim() < rank) result = expand_dims(result, {0});
  return result;
}

std::optional<Array> reshaped_view(const Array& array, const Shape& shape) {
  Shape target = completed(array, shape);
  std::optional<Strides> strides = reshaped_strides(array.shape(), array.strides(), target);
  if (!strides) return std::nullopt;
  return ArrayInternals::view(array, std::move(target), std::move(*strides));
}

Array reshape(const Array& array, const Shape& shape, std::optional<bool> copy) {
  if (copy != true) {
    if (std::optional<Array> view = reshaped_view(array, shape)) return std::move(*view);
  }
  const Shape target = completed(array, shape);
  if (copy == false) {
    throw ValueError(cat("reshape: no view gives the shape ", target, " to shape ", array.shape(),
                         " with strides ", array.strides(), ". Allow a copy."));
  }
  return ArrayInternals::view(cutwater::copy(array), target, dense_strides(target));
}

Array broadcast_to(const Array& array, const Shape& shape) {
  auto strides = broadcast_strides(array.shape(), array.strides(), shape);
  if (!strides)
    throw ValueError(cat("broadcast_to: the shape ", array.shape(), " does not broadcast to ", shape, '.'));
  return ArrayInternals::view(array, shape, std::move(*strides));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) { return common_shape("broadcast_shapes", a, b); }

Array flip(const Array& array, const std::optional<Axes>& axes) {
  const std::uint64_t flipped = axis_set("flip", axes, array.ndim());
  Strides strides = array.strides();
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if ((flipped >> axis & 1) == 0) continue;
    offset += (array.shape()[axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }
  return ArrayInternals::view(array, array.shape(), std::move(strides), offset);
}

Array expand_dims(const Array& array, const Axes& axes) {
  const std::size_t rank = array.ndim() + axes.size();
  checked_bytes(Shape::filled(rank, 1), array.dtype());
  const std::uint64_t added = axis_set("expand_dims", axes, rank);
  Shape shape = array.shape();
  Strides strides = array.strides();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if ((added >> axis & 1) == 0) continue;
    shape.insert(shape.begin() + axis, 1);
    strides.insert(strides.begin() + axis, 0);
  }
  return ArrayInternals::view(array, std::move(shape), std::move(strides));
}

Array squeeze(const Array& array, const std::optional<Axes>& axes) {
  const std::uint64_t chosen = axis_set("squeeze", axes, array.ndim());
  Shape shape;
  Strides strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    if ((chosen >> axis & 1) != 0) {
      if (array.shape()[axis] == 1) continue;
      if (axes)
        throw ValueError(cat("squeeze: axis ", axis, " of shape ", array.shape(), " is not of length 1."));
    }
    shape.push_back(array.shape()[axis]);
    strides.push_back(array.strides()[axis]);
  }
  return ArrayInternals::view(array, std::move(shape), std::move(strides));
}

Array rot90(const Array& array, std::int64_t turns, const Axes& axes) {
  if (axes.size() != 2) throw ValueError(cat("rot90: a plane has two axes, which ", axes, " are not."));
  axis_set("rot90", axes, array.ndim());
  if (turns % 2 == 0) return turns % 4 == 0 ? array : flip(array, axes);
  return swapaxes(flip(array, Axes{axes[(turns & 3) == 1 ? 1 : 0]}), axes[0], axes[1]);
}

Array as_strided(const Array& array, const Shape& shape, const Strides& strides, std::int64_t offset) {
  if (shape.size() != strides.size()) {
    throw ValueError(
        cat("as_strided: the shape ", shape, " and the strides ", strides, " differ in length."));
  }
  if (checked_bytes(shape, array.dtype()) == 0)
    return ArrayInternals::view(array, shape, dense_strides(shape));
  const auto size = static_cast<std::int64_t>(size_of(array.dtype()));
  const auto elements = static_cast<std::int64_t>(ArrayInternals::storage(array).bytes()) / size;
  __int128_t lowest = static_cast<__int128_t>(offset) + ArrayInternals::offset(array) / size;
  __int128_t highest = lowest;
  Strides steps = strides;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? lowest : highest) += static_cast<__int128_t>(shape[axis] - 1) * strides[axis];
    if (strides[axis] > elements || strides[axis] < -elements)
      steps[axis] = 0;  // Valid only where it is never taken.
  }
  if (lowest < 0 || highest >= elements) {
    throw IndexError(cat("as_strided: the shape ", shape, " with strides ", strides, " and offset ", offset,
                         " reaches outside the storage, which has ", elements,
                         " elements, with the array's first at ", ArrayInternals::offset(array) / size, '.'));
  }
  return ArrayInternals::view(array, shape, std::move(steps), offset);
}

}  // namespace cutwater
