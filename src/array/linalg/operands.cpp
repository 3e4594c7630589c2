#include "array/linalg/operands.hpp"

#include "array/allocation.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

namespace cutwater::detail {

void expect_matrices(std::string_view operation, const Array& array) {
  if (array.ndim() >= 2) return;
  throw LinAlgError(cat(operation, " takes a matrix or a stack of them, got an array of shape ",
                        array.shape(), ". Give it at least two axes."));
}

void expect_square(std::string_view operation, const Array& array) {
  expect_matrices(operation, array);
  if (rows_of(array) == columns_of(array)) return;
  throw LinAlgError(cat(operation, " takes square matrices, but the last two axes of the shape ",
                        array.shape(), " differ."));
}

DType shared_type(std::string_view operation, const Array& a, const Array& b) {
  expect_one_device(operation, a, b);
  return promote_types(a.dtype(), b.dtype());
}

Shape stack_of(const Array& matrices) {
  return Shape(std::span(matrices.shape().data(), matrices.ndim() - 2));
}

Shape joined(Shape outer, const Shape& inner) {
  for (const std::int64_t length : inner) outer.push_back(length);
  return outer;
}

Array identities(const Array& beside, const Shape& stack, std::int64_t side, DType dtype) {
  const Array one = eye(side, side, 0, dtype, Stream::current(beside.device()));
  return copy(broadcast_to(one, joined(stack, {side, side})));
}

Array filled(const Array& beside, const Shape& shape, Scalar value, DType dtype) {
  return full(shape, value, dtype, Stream::current(beside.device()));
}

Array adjoint(const Array& matrices) {
  return matrix_transpose(is_complex(matrices.dtype()) ? conj(matrices) : matrices);
}

void refuse_matrix(std::string_view operation, const Shape& stack, std::int64_t position,
                   std::string_view problem) {
  Shape index = stack;
  for (std::size_t axis = stack.size(); axis-- > 0; position /= stack[axis])
    index[axis] = position % stack[axis];
  throw LinAlgError(cat(operation, ": the matrix ", stack.empty() ? "" : cat("at ", index, ' '), problem));
}

}  // namespace cutwater::detail
