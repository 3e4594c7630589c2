#include "array/linalg/product_plan.hpp"

#include <algorithm>

namespace cutwater::detail {
namespace {

using StackAxes = SmallVector<StackAxis, 2>;

/// Innermost first, with neighbours merged where one step serves for both.
StackAxes merged_axes(const Shape& shape, const Strides& a, const Strides& b) {
  StackAxes axes;
  const std::size_t rank = shape.size() - 2;
  std::int64_t step = shape[rank] * shape[rank + 1];
  for (std::size_t axis = rank; axis-- > 0; step *= shape[axis]) {
    if (shape[axis] == 1) continue;
    if (!axes.empty() && a[axis] == axes.back().a * axes.back().length &&
        b[axis] == axes.back().b * axes.back().length) {
      axes.back().length *= shape[axis];
    } else {
      axes.push_back({shape[axis], a[axis], b[axis], step});
    }
  }
  return axes;
}

}  // namespace

std::int64_t ProductPlan::calls() const noexcept {
  std::int64_t count = 1;
  for (const StackAxis& axis : loops) count *= axis.length;
  return count;
}

StackAxis ProductPlan::start_of(std::int64_t call) const noexcept {
  StackAxis start;
  for (const StackAxis& axis : loops) {
    const std::int64_t position = call % axis.length;
    call /= axis.length;
    start.a += position * axis.a;
    start.b += position * axis.b;
    start.result += position * axis.result;
  }
  return start;
}

ProductPlan plan_product(const Shape& shape, std::int64_t depth, const Strides& a, const Strides& b) {
  const std::size_t rank = shape.size() - 2;
  ProductPlan plan{.rows = shape[rank],
                   .columns = shape[rank + 1],
                   .depth = depth,
                   .a = {a[rank], a[rank + 1]},
                   .b = {b[rank], b[rank + 1]},
                   .loops = merged_axes(shape, a, b)};
  // Matrices that follow each other's rows, and share their right factor, are one tall matrix.
  if (!plan.loops.empty()) {
    const StackAxis inner = plan.loops[0];
    if (inner.b == 0 && inner.a != 0 && (plan.rows == 1 || inner.a == plan.rows * plan.a.row)) {
      plan.a.row = inner.a / plan.rows;
      plan.rows *= inner.length;
      plan.loops.erase(plan.loops.begin());
    }
  }
  if (!plan.loops.empty()) {
    StackAxis* longest = std::ranges::max_element(plan.loops, {}, &StackAxis::length);
    plan.batch = *longest;
    plan.loops.erase(longest);
  }
  return plan;
}

std::optional<BlasLayout> blas_layout(std::int64_t rows, std::int64_t columns, MatrixSteps steps) {
  if ((steps.column == 1 || columns == 1) && (steps.row >= columns || rows == 1)) {
    return BlasLayout{true, rows == 1 ? columns : steps.row};
  }
  if ((steps.row == 1 || rows == 1) && steps.column >= rows) return BlasLayout{false, steps.column};
  return {};
}

}  // namespace cutwater::detail
