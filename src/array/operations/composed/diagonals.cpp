#include "cutwater/diagonals.hpp"

#include <algorithm>

#include "array/allocation.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater {
namespace {

/// Whether each element's diagonal stands in `relation` to diagonal `k`. It reads no memory.
Array compare_diagonals(Op relation, std::int64_t rows, std::int64_t columns, std::int64_t k,
                        const Stream& stream) {
  detail::checked_bytes({rows, columns}, DType::bool_);
  const StreamScope scope(stream);
  const Array column = arange(0, columns, 1, {}, stream);
  const Array crossing = expand_dims(arange(0, rows, 1, {}, stream), {1}) + std::clamp(k, -rows, columns);
  const Operand operands[] = {column, crossing};
  return cutwater::apply(relation, operands);
}

Array triangle(std::string_view name, Op relation, const Array& array, std::int64_t k) {
  if (array.ndim() == 0) throw ValueError(cat(name, ": a 0-d array has no diagonals. Pass a matrix."));
  // As in NumPy, a vector stands for each row of a square matrix.
  const std::int64_t columns = array.shape().back();
  const std::int64_t rows = array.ndim() == 1 ? columns : array.shape()[array.ndim() - 2];
  return where(compare_diagonals(relation, rows, columns, k, Stream::current(array.device())), array, false);
}

}  // namespace

Array eye(std::int64_t rows, std::int64_t columns, std::int64_t k, DType dtype, const Stream& stream) {
  const StreamScope scope(stream);
  return astype(compare_diagonals(Op::equal, rows, columns, k, stream), dtype);
}

Array tril(const Array& array, std::int64_t k) { return triangle("tril", Op::less_equal, array, k); }

Array triu(const Array& array, std::int64_t k) { return triangle("triu", Op::greater_equal, array, k); }

Array diagonal(const Array& array, std::int64_t offset, std::int64_t axis1, std::int64_t axis2) {
  if (array.ndim() < 2)
    throw ValueError(cat("diagonal: the shape ", array.shape(), " has fewer than two axes."));
  detail::axis_set("diagonal", Axes{axis1, axis2}, array.ndim());
  const Array matrices = moveaxis(array, {axis1, axis2}, {-2, -1});
  Shape shape = matrices.shape();
  Strides strides = matrices.strides();
  const std::int64_t columns = shape.back();
  const std::int64_t column_step = strides.back();
  shape.pop_back();
  strides.pop_back();
  const std::int64_t first_row = -std::clamp<std::int64_t>(offset, -shape.back(), 0);
  const std::int64_t first_column = std::clamp<std::int64_t>(offset, 0, columns);
  const std::int64_t start = first_row * strides.back() + first_column * column_step;
  shape.back() = std::min(shape.back() - first_row, columns - first_column);
  strides.back() += column_step;
  return detail::ArrayInternals::view(array, std::move(shape), std::move(strides), start);
}

Array diag(const Array& array, std::int64_t k) {
  if (array.ndim() == 2) return diagonal(array, k);
  if (array.ndim() != 1)
    throw ValueError(cat("diag: the shape ", array.shape(), " is neither a vector's nor a matrix's."));
  // Each column holds one of the values, so they serve as every row.
  const Margin margin{std::max<std::int64_t>(k, 0), -std::clamp<std::int64_t>(k, -INT64_MAX, 0)};
  return triangle("diag", Op::equal, k == 0 ? array : pad(array, {&margin, 1}), k);
}

}  // namespace cutwater
