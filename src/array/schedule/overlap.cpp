#include "array/schedule/overlap.hpp"

#include <cstdlib>

namespace cutwater::detail {
namespace {

struct ByteRange {
  std::int64_t first;
  std::int64_t end;
};

/// The bytes that a view reaches along the axes whose steps `period` does not divide. Zero divides none.
ByteRange range_within(const ElementSet& view, std::int64_t period) {
  ByteRange range{view.offset, view.offset + view.size};
  for (std::size_t axis = 0; axis < view.shape.size(); ++axis) {
    const std::int64_t step = view.strides[axis] * view.size;
    if (period != 0 && step % period == 0) continue;
    (step < 0 ? range.first : range.end) += (view.shape[axis] - 1) * step;
  }
  return range;
}

bool are_disjoint_modulo(const ElementSet& a, const ElementSet& b, std::int64_t period) {
  const ByteRange x = range_within(a, period);
  const ByteRange y = range_within(b, period);
  const std::int64_t gap = ((y.first - x.first) % period + period) % period;
  return gap >= x.end - x.first && gap + y.end - y.first <= period;
}

}  // namespace

bool are_disjoint(const ElementSet& a, const ElementSet& b) {
  const ByteRange x = range_within(a, 0);
  const ByteRange y = range_within(b, 0);
  if (x.end <= y.first || y.end <= x.first) return true;
  for (const ElementSet* view : {&a, &b}) {
    for (const std::int64_t stride : view->strides) {
      if (stride != 0 && are_disjoint_modulo(a, b, std::abs(stride) * view->size)) return true;
    }
  }
  return false;
}

bool are_identical(const ElementSet& a, const ElementSet& b) {
  if (a.offset != b.offset || a.size != b.size || a.shape != b.shape) return false;
  for (std::size_t axis = 0; axis < a.shape.size(); ++axis) {
    if (a.shape[axis] != 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

}  // namespace cutwater::detail
