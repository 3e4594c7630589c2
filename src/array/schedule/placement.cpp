#include "array/schedule/placement.hpp"

namespace cutwater::detail {
namespace {

/// One digit of a row-major position: an axis, or several that the strides let merge.
struct Digit {
  std::int64_t radix;
  std::int64_t stride;
  std::int64_t start = 0;  // The digit at the space's origin, and its range over the space.
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

/// Fastest first.
SmallVector<Digit, 8> digits_of(const Shape& shape, const Strides& strides) {
  SmallVector<Digit, 8> digits;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    if (!digits.empty() && strides[axis] == digits.back().stride * digits.back().radix) {
      digits.back().radix *= shape[axis];
    } else {
      digits.push_back({shape[axis], strides[axis]});
    }
  }
  return digits;
}

}  // namespace

std::optional<Placement> compose(const Shape& space, const Placement& placement, const Shape& shape,
                                 const Strides& strides) {
  SmallVector<Digit, 8> digits = digits_of(shape, strides);
  Placement result{0, Strides::filled(space.size(), 0)};
  std::int64_t rest = placement.offset;
  for (Digit& digit : digits) {
    digit.start = digit.lowest = digit.highest = rest % digit.radix;
    rest /= digit.radix;
    result.offset += digit.start * digit.stride;
  }
  // One step along an axis changes each digit by some amount. So does every step, if no digit leaves its
  // range.
  for (std::size_t axis = 0; axis < space.size(); ++axis) {
    if (space[axis] == 1 || placement.strides[axis] == 0) continue;
    rest = placement.offset + placement.strides[axis];
    for (Digit& digit : digits) {
      const std::int64_t change = rest % digit.radix - digit.start;
      rest /= digit.radix;
      if (static_cast<double>(space[axis] - 1) * static_cast<double>(change < 0 ? -change : change) > 0x1p62)
        return std::nullopt;
      (change < 0 ? digit.lowest : digit.highest) += change * (space[axis] - 1);
      if (digit.lowest < 0 || digit.highest >= digit.radix) return std::nullopt;
      result.strides[axis] += change * digit.stride;
    }
  }
  for (std::size_t axis = 0; axis < placement.shifts.size(); ++axis) {
    if (placement.shifts[axis] == 0 || result.strides[axis] == 0) continue;
    result.shifts.resize(space.size(), 0);
    result.shifts[axis] = placement.shifts[axis];
  }
  return result;
}

std::optional<Placement> compose(const Shape& space, const Region& region, const Placement& placement,
                                 const Shape& shape, const Strides& strides) {
  if (region.empty()) return compose(space, placement, shape, strides);
  Shape part = space;
  Placement from_corner = placement;
  for (const Range& range : region) {
    part[range.axis] = range.end - range.first;
    from_corner.offset += range.first * placement.strides[range.axis];
  }
  std::optional<Placement> result = compose(part, from_corner, shape, strides);
  for (const Range& range : region) {
    if (result) result->offset -= range.first * result->strides[range.axis];
  }
  return result;
}

}  // namespace cutwater::detail
