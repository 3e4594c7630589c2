#include <algorithm>

#include "array/internals.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

struct Range {
  std::int64_t start;
  std::int64_t count;
};

Range resolve(const Slice& slice, std::int64_t length) {
  if (slice.step == 0) throw ValueError("A slice's step cannot be zero.");
  const bool backwards = slice.step < 0;
  const std::int64_t low = backwards ? -1 : 0;
  const std::int64_t high = low + length;
  const auto bound = [&](std::optional<std::int64_t> index, std::int64_t fallback) {
    return index ? std::clamp(*index < 0 ? *index + length : *index, low, high) : fallback;
  };
  const std::int64_t start = bound(slice.start, backwards ? high : low);
  const std::int64_t distance = bound(slice.stop, backwards ? low : high) - start;
  if (backwards ? distance >= 0 : distance <= 0) return {0, 0};
  return {start, (distance + (backwards ? 1 : -1)) / slice.step + 1};
}

template <class Kind>
std::size_t count_of(std::span<const Index> indices) {
  return std::ranges::count_if(indices,
                               [](const Index& index) { return std::holds_alternative<Kind>(index); });
}

}  // namespace

Array Array::operator[](std::span<const Index> indices) const {
  const std::size_t named = count_of<std::int64_t>(indices) + count_of<Slice>(indices);
  if (named > ndim())
    throw IndexError(cat(named, " indices are too many for an array of shape ", shape_, '.'));
  if (count_of<Ellipsis>(indices) > 1) throw IndexError("An index can have only one ellipsis.");
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;
  std::size_t axis = 0;
  const auto keep_axes = [&](std::size_t count) {
    for (; count != 0; --count, ++axis) {
      shape.push_back(shape_[axis]);
      strides.push_back(strides_[axis]);
    }
  };
  for (const Index& index : indices) {
    if (const auto* position = std::get_if<std::int64_t>(&index)) {
      if (*position < -shape_[axis] || *position >= shape_[axis]) {
        throw IndexError(
            cat("The index ", *position, " is out of range for axis ", axis, " of shape ", shape_, '.'));
      }
      offset += (*position < 0 ? *position + shape_[axis] : *position) * strides_[axis];
      ++axis;
    } else if (const auto* slice = std::get_if<Slice>(&index)) {
      const Range range = resolve(*slice, shape_[axis]);
      offset += range.start * strides_[axis];
      shape.push_back(range.count);
      strides.push_back(strides_[axis++] * (range.count > 1 ? slice->step : 1));
    } else if (std::holds_alternative<NewAxis>(index)) {
      shape.push_back(1);
      strides.push_back(0);
    } else {
      keep_axes(ndim() - named);
    }
  }
  keep_axes(ndim() - axis);
  return detail::ArrayInternals::view(*this, std::move(shape), std::move(strides), offset);
}

}  // namespace cutwater
