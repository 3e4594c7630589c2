#pragma once

#include <cstdint>
#include <optional>

#include "cutwater/shape.hpp"

// How stacks of matrices are multiplied where they lie. Steps count elements.

namespace cutwater::detail {

struct MatrixSteps {
  std::int64_t row = 0;
  std::int64_t column = 0;
};

/// An axis of the stacks, with its step in each factor and in the result.
struct StackAxis {
  std::int64_t length = 1;
  std::int64_t a = 0;
  std::int64_t b = 0;
  std::int64_t result = 0;
};

/// Each call multiplies a `batch` of `rows` by `depth` matrices with as many of `depth` by `columns`.
struct ProductPlan {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;
  MatrixSteps a;
  MatrixSteps b;
  StackAxis batch;
  SmallVector<StackAxis, 2> loops;  ///< There is a call for each point of these.

  std::int64_t calls() const noexcept;

  /// Where a call's matrices start, in the fields that are otherwise steps.
  StackAxis start_of(std::int64_t call) const noexcept;
};

/// `shape` is the row-major result's, and has elements. The strides have its rank.
ProductPlan plan_product(const Shape& shape, std::int64_t depth, const Strides& a, const Strides& b);

/// A matrix as BLAS takes it: dense along one axis, with lines that do not overlap.
struct BlasLayout {
  bool row_major = true;
  std::int64_t pitch = 0;
};
std::optional<BlasLayout> blas_layout(std::int64_t rows, std::int64_t columns, MatrixSteps steps);

}  // namespace cutwater::detail
