// What follows from triangular factors: linear systems, determinants, Cholesky and QR.

#include <algorithm>
#include <limits>

#include "array/allocation.hpp"
#include "array/linalg/operands.hpp"
#include "array/linalg/solver.hpp"
#include "array/linalg/tiny.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/questions.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/linalg.hpp"
#include "cutwater/products.hpp"
#include "cutwater/views.hpp"

namespace cutwater::linalg {

using namespace detail;

namespace {

/// The LU factors of a stack. cuSOLVER gives finite factors of a matrix that holds a NaN, so the identity
/// stands in for one that is not finite, and its results are all NaN.
struct Elimination {
  Matrices factors;
  Solver::Pivoting pivoting;
  std::optional<Array> is_finite;  ///< For each matrix, unless they all are.

  /// `results` has the matrices along its first axis.
  Array with_nans(const Array& results) const {
    if (!is_finite) return results;
    const Shape shape = joined({factors.count()}, Shape::filled(results.ndim() - 1, 1));
    return where(reshape(*is_finite, shape), results, std::numeric_limits<double>::quiet_NaN());
  }
};

Elimination eliminate(Solver& solver, const Array& array, DType dtype) {
  Matrices factors = Matrices::copy_of(array, working_type(dtype));
  std::optional<Array> is_finite;
  if (Array& transposed = factors.transposed; !holds_everywhere(isfinite(transposed.eval()))) {
    is_finite = all(isfinite(transposed), {Axes{1, 2}, true});
    transposed = where(*is_finite, transposed, identities(array, {}, factors.rows(), transposed.dtype()));
  }
  return {factors, solver.getrf(factors), is_finite};
}

void expect_regular(std::string_view operation, const Array& a, Failure singular) {
  if (!singular) return;
  refuse_matrix(operation, stack_of(a), *singular, "is singular. For the nearest answer, use lstsq or pinv.");
}

/// Both have the same stack, and elements. Without `b`, the inverses. The result is a view, in the working
/// type.
Array solve_stacks(std::string_view operation, const Array& a, const std::optional<Array>& b, DType dtype) {
  const DType working = working_type(dtype);
  if (tiny::suits(a) && columns_of(b.value_or(a)) <= tiny::most_right_sides) {
    expect_to_wait_for_factors(operation, a);
    const auto [solution, singular] = tiny::solve(as_type(a, working), b ? as_type(*b, working) : b);
    expect_regular(operation, a, singular);
    return solution;
  }
  const auto solver = Solver::for_array(operation, a);
  const Elimination lu = eliminate(*solver, a, dtype);
  expect_regular(operation, a, lu.pivoting.singular);
  const Matrices solution =
      Matrices::copy_of(b ? *b : identities(a, stack_of(a), rows_of(a), working), working);
  solver->getrs(lu.factors, lu.pivoting.rows, solution);
  return Matrices{lu.with_nans(solution.transposed)}.view(stack_of(a));
}

Array solve_matrices(const Array& a, const Array& b) {
  const DType dtype = inexact_type(shared_type("solve", a, b));
  const std::int64_t side = rows_of(a);
  const Shape stack = common_shape("solve", stack_of(a), stack_of(b));
  const Shape shape = joined(stack, {side, columns_of(b)});
  if (checked_bytes(shape, dtype) == 0) return filled(a, shape, 0, dtype);
  if (element_count(stack_of(a)) != 1) {
    const Array matrices = broadcast_to(a, joined(stack, {side, side}));
    return as_dense(solve_stacks("solve", matrices, broadcast_to(b, shape), dtype), dtype);
  }
  // One factorization serves all the columns of the stack.
  const Array columns = matrix_transpose(reshape(matrix_transpose(b), {-1, side}));
  const Array transposed = matrix_transpose(solve_stacks("solve", reshape(a, {side, side}), columns, dtype));
  return as_dense(matrix_transpose(reshape(transposed, joined(stack, {columns_of(b), side}))), dtype);
}

Array invert(std::string_view operation, const Array& array, DType dtype) {
  if (array.size() == 0) return astype(array, dtype);
  return as_dense(solve_stacks(operation, array, std::nullopt, dtype), dtype);
}

/// For each matrix, in double precision, a row of numbers whose product is its determinant.
Array determinant_factors(std::string_view operation, const Array& array) {
  expect_square(operation, array);
  const Shape shape = joined(stack_of(array), {rows_of(array)});
  const DType wide = promote_types(array.dtype(), DType::float64);
  if (array.size() == 0) return filled(array, shape, 1, wide);
  if (tiny::suits(array)) {
    expect_to_wait_for_factors(operation, array);
    return as_type(tiny::pivots(as_type(array, working_type(array.dtype()))), wide);
  }

  const Elimination lu = eliminate(*Solver::for_array(operation, array), array, array.dtype());
  const Array& pivots = lu.pivoting.rows;
  const Array values = as_type(diagonal(lu.factors.transposed, 0, 1, 2), wide);
  const Array unmoved = arange(1, rows_of(array) + 1, 1, pivots.dtype(), Stream::current(array.device()));
  Array factors = where(pivots == unmoved, values, -values);
  // What follows a zero pivot may not be finite.
  if (lu.pivoting.singular) factors = where(any(values == 0, {Axes{-1}, true}), 0, factors);
  return reshape(lu.with_nans(factors), shape);
}

/// In the working type.
tiny::Outcome<Array> lower_factors(const Array& array) {
  const DType working = working_type(array.dtype());
  expect_to_wait_for_factors("cholesky", array);
  if (tiny::suits(array)) return tiny::cholesky(as_type(array, working));
  const auto solver = Solver::for_array("cholesky", array);
  const Matrices factors = Matrices::copy_of(array, working);
  const Failure failure = solver->potrf(factors);
  return {tril(factors.view(stack_of(array))), failure};
}

}  // namespace

Array solve(const Array& a, const Array& b) {
  expect_square("solve", a);
  if (b.ndim() == 0 || (b.ndim() == 1 ? b.shape()[0] : rows_of(b)) != rows_of(a)) {
    throw ValueError(cat("solve: matrices of shape ", a.shape(), " need a right side of shape (", rows_of(a),
                         ",) or (..., ", rows_of(a), ", K), got ", b.shape(), '.'));
  }
  return b.ndim() == 1 ? squeeze(solve_matrices(a, expand_dims(b, {1})), Axes{-1}) : solve_matrices(a, b);
}

Array inv(const Array& array) {
  expect_square("inv", array);
  return invert("inv", array, inexact_type(array.dtype()));
}

Array matrix_power(const Array& array, std::int64_t exponent) {
  expect_square("matrix_power", array);
  if (exponent == 0) return identities(array, stack_of(array), rows_of(array), array.dtype());
  if (exponent == 1) return copy(array);
  Array square = exponent > 0 ? array : invert("matrix_power", array, inexact_type(array.dtype()));
  std::optional<Array> product;
  // Dividing truncates, so a negative exponent gives up the bits of its magnitude too.
  for (; exponent / 2 != 0; exponent /= 2, square = matmul(square, square)) {
    if (exponent % 2 != 0) product = product ? matmul(*product, square) : square;
  }
  return product ? matmul(*product, square) : square;
}

Array det(const Array& array) {
  return as_type(prod(determinant_factors("det", array), {Axes{-1}}), inexact_type(array.dtype()));
}

SignedLog slogdet(const Array& array) {
  const DType dtype = inexact_type(array.dtype());
  const Array factors = determinant_factors("slogdet", array);
  return {as_type(prod(sign(factors), {Axes{-1}}), dtype),
          as_type(sum(log(abs(factors)), {Axes{-1}}), real_type(dtype))};
}

// The upper factor is the transpose of the transpose's lower one.
Array cholesky(const Array& array, Triangle triangle) {
  expect_square("cholesky", array);
  const DType dtype = inexact_type(array.dtype());
  if (array.size() == 0) return astype(array, dtype);
  const auto oriented = [&](const Array& x) { return triangle == Triangle::lower ? x : matrix_transpose(x); };
  const auto [factors, failure] = lower_factors(oriented(array));
  if (failure) {
    refuse_matrix("cholesky", stack_of(array), *failure,
                  "is not positive definite. If rounding is the cause, add a little to its diagonal.");
  }
  return as_dense(oriented(factors), dtype);
}

Qr qr(const Array& array, Basis basis) {
  expect_matrices("qr", array);
  const DType dtype = inexact_type(array.dtype());
  const Shape stack = stack_of(array);
  const std::int64_t rows = rows_of(array);
  const std::int64_t columns = columns_of(array);
  const std::int64_t shorter = std::min(rows, columns);
  const std::int64_t vectors = basis == Basis::complete ? rows : shorter;
  if (array.size() == 0) {
    return {vectors == rows ? identities(array, stack, rows, dtype)
                            : filled(array, joined(stack, {rows, vectors}), 0, dtype),
            filled(array, joined(stack, {vectors, columns}), 0, dtype)};
  }
  const auto solver = Solver::for_array("qr", array);
  const Matrices factors = Matrices::copy_of(array, working_type(dtype));
  const Array scales = allocate_array(stream_for(array), factors.dtype(), {factors.count(), shorter});
  solver->geqrf(factors, scales);
  const Array r = as_dense(triu(factors.view(stack)[{ellipsis, Slice{0, vectors}, Slice{}}]), dtype).eval();

  Matrices q = factors;
  if (vectors != columns) {
    const std::initializer_list<Index> reflections{Slice{}, Slice{0, shorter}};
    q = {filled(array, {factors.count(), vectors, rows}, 0, factors.dtype())};
    q.transposed[reflections].assign(factors.transposed[reflections]);
  }
  solver->orgqr(q, scales);
  return {as_dense(q.view(stack), dtype), r};
}

}  // namespace cutwater::linalg
