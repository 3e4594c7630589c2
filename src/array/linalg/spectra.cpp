// Eigenvalues and singular values, and what follows from them.

#include <algorithm>
#include <cmath>

#include "array/allocation.hpp"
#include "array/linalg/operands.hpp"
#include "array/linalg/solver.hpp"
#include "array/linalg/tiny.hpp"
#include "array/operations/conversion.hpp"
#include "array/operations/questions.hpp"
#include "core/text.hpp"
#include "cutwater/arranging.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/dtype_info.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "cutwater/linalg.hpp"
#include "cutwater/products.hpp"
#include "cutwater/views.hpp"

namespace cutwater::linalg {

using namespace detail;

namespace {

/// Matrices that have elements, made ready for an iteration. That might never end on a NaN, and some
/// libraries square elements carelessly, so each matrix is checked, and scaled if it is huge or tiny.
class Iteration {
 public:
  Iteration(std::string_view operation, const Array& array)
      : solver(Solver::for_array(operation, array)),
        matrices(Matrices::copy_of(array, working_type(array.dtype()))),
        operation_(operation),
        stack_(stack_of(array)) {
    const Array elements = reshape(matrices.transposed.eval(), {matrices.count(), -1});
    const Array sizes =
        is_complex(elements.dtype()) ? maximum(abs(real(elements)), abs(imag(elements))) : abs(elements);
    const Array peaks = max(sizes, {Axes{1}, true}).eval();
    const double limit = std::pow(finfo(elements.dtype()).max, 0.125);
    const Array is_moderate = ((peaks < limit) & (peaks > 1 / limit)) | (peaks == 0);
    if (holds_everywhere(is_moderate)) return;
    if (const Array is_finite = isfinite(peaks); !holds_everywhere(is_finite)) {
      refuse_matrix(operation, stack_, integer_in(argmin(is_finite)),
                    "holds a NaN or an infinity. Replace them first.");
    }
    scales_ = where(is_moderate, 1, peaks);
    matrices.transposed = reshape(elements / *scales_, matrices.transposed.shape());
  }

  /// Unset, as is the next.
  Array values(DType dtype) const {
    return allocate_array(stream_for(matrices.transposed), dtype,
                          {matrices.count(), std::min(matrices.rows(), matrices.columns())});
  }

  Matrices vectors(std::int64_t rows, std::int64_t columns) const {
    return Matrices::unset(stream_for(matrices.transposed), matrices.dtype(), matrices.count(), rows,
                           columns);
  }

  /// The values that the solver gave, as those of the original matrices.
  Array finish(Failure failure, const Array& values, DType dtype) const {
    if (failure) refuse_matrix(operation_, stack_, *failure, "did not converge. Try it in double precision.");
    return reshape(as_type(scales_ ? values * *scales_ : values, dtype), joined(stack_, {values.shape()[1]}));
  }

  /// Matrices that lie along one axis, with the stack of the original ones.
  Array restacked(const Array& results) const {
    return reshape(results, joined(stack_, {rows_of(results), columns_of(results)}));
  }

  std::unique_ptr<Solver> solver;
  Matrices matrices;

 private:
  std::string_view operation_;
  Shape stack_;
  std::optional<Array> scales_;
};

Array no_values(const Array& array, DType dtype) {
  return filled(array, joined(stack_of(array), {std::min(rows_of(array), columns_of(array))}), 0, dtype);
}

/// Here and below, the vectors are the array itself unless they are wanted.
Eigensystem hermitian(std::string_view operation, const Array& array, Triangle triangle, bool wants_vectors) {
  expect_square(operation, array);
  const DType dtype = inexact_type(array.dtype());
  if (array.size() == 0) return {no_values(array, real_type(dtype)), astype(array, dtype)};
  const Iteration work(operation, tril(triangle == Triangle::lower ? array : adjoint(array)));
  if (tiny::suits(array)) {
    const auto [system, failure] = tiny::eigh(work.matrices.view(), wants_vectors);
    return {work.finish(failure, system.eigenvalues, real_type(dtype)),
            wants_vectors ? as_type(work.restacked(system.eigenvectors), dtype) : array};
  }
  const Array values = work.values(real_type(work.matrices.dtype()));
  return {work.finish(work.solver->syevd(work.matrices, values, wants_vectors), values, real_type(dtype)),
          wants_vectors ? as_dense(work.matrices.view(stack_of(array)), dtype) : array};
}

/// A real matrix's complex eigenvectors come in conjugate pairs, whose parts are two neighbouring columns.
Matrices unpacked(const Matrices& vectors, const Array& values) {
  const Array& own = vectors.transposed;
  const Array side = expand_dims(imag(values), {2});
  const Array real_parts = where(side < 0, roll(own, {1}, Axes{1}), own);
  const Array imaginary_parts = where(side > 0, roll(own, {-1}, Axes{1}), where(side < 0, -own, 0));
  return {real_parts + imaginary_parts * Scalar::complex(0, 1)};
}

Eigensystem general(std::string_view operation, const Array& array, bool wants_vectors) {
  expect_square(operation, array);
  const DType dtype = promote_types(working_type(array.dtype()), DType::complex64);
  if (array.size() == 0) return {no_values(array, dtype), astype(array, dtype)};
  const Iteration work(operation, array);
  const Array values = work.values(dtype);
  if (!wants_vectors)
    return {work.finish(work.solver->geev(work.matrices, values, nullptr), values, dtype), array};
  const Matrices vectors = work.vectors(rows_of(array), rows_of(array));
  return {work.finish(work.solver->geev(work.matrices, values, &vectors), values, dtype),
          as_dense((is_complex(array.dtype()) ? vectors : unpacked(vectors, values)).view(stack_of(array)),
                   dtype)};
}

/// The vectors are views, and all three are in the working type.
Svd singular(std::string_view operation, const Array& array, std::optional<Basis> basis) {
  expect_matrices(operation, array);
  const DType dtype = working_type(array.dtype());
  const Shape stack = stack_of(array);
  const std::int64_t rows = rows_of(array);
  const std::int64_t columns = columns_of(array);
  const std::int64_t shorter = std::min(rows, columns);
  const bool is_complete = basis == Basis::complete;
  if (array.size() == 0) {
    return {is_complete ? identities(array, stack, rows, dtype)
                        : filled(array, joined(stack, {rows, shorter}), 0, dtype),
            no_values(array, real_type(dtype)),
            is_complete ? identities(array, stack, columns, dtype)
                        : filled(array, joined(stack, {shorter, columns}), 0, dtype)};
  }
  const Iteration work(operation, array);
  if (tiny::suits(array)) {
    const auto [factors, failure] = tiny::svd(work.matrices.view(), basis);
    return {work.restacked(factors.u), work.finish(failure, factors.s, real_type(dtype)),
            work.restacked(factors.vh)};
  }
  const Array values = work.values(real_type(dtype));
  if (!basis) {
    return {array, work.finish(work.solver->gesvd(work.matrices, values, nullptr), values, values.dtype()),
            array};
  }
  const Solver::SingularVectors vectors{work.vectors(rows, is_complete ? rows : shorter),
                                        work.vectors(is_complete ? columns : shorter, columns)};
  const Failure failure = work.solver->gesvd(work.matrices, values, &vectors);
  return {vectors.u.view(stack), work.finish(failure, values, values.dtype()), vectors.vh.view(stack)};
}

/// Which of the array's singular values count as nonzero.
Array significant(const Array& array, const Array& values, const std::optional<Operand>& rtol) {
  const Array largest = values[{ellipsis, Slice{0, 1}}];
  if (rtol && rtol->array() != nullptr) return values > largest * expand_dims(*rtol->array(), {-1});
  if (rtol) return values > largest * rtol->number();
  const auto longer = static_cast<double>(std::max(rows_of(array), columns_of(array)));
  return values > largest * (longer * finfo(values.dtype()).eps);
}

/// V times the pseudo-inverse of the values.
Array scaled_right_vectors(const Svd& factors, const Array& is_significant) {
  return adjoint(factors.vh * expand_dims(where(is_significant, 1 / factors.s, 0), {-1}));
}

}  // namespace

Eigensystem eigh(const Array& array, Triangle triangle) { return hermitian("eigh", array, triangle, true); }

Array eigvalsh(const Array& array, Triangle triangle) {
  return hermitian("eigvalsh", array, triangle, false).eigenvalues;
}

Eigensystem eig(const Array& array) { return general("eig", array, true); }

Array eigvals(const Array& array) { return general("eigvals", array, false).eigenvalues; }

Svd svd(const Array& array, Basis basis) {
  const DType dtype = inexact_type(array.dtype());
  const auto [u, s, vh] = singular("svd", array, basis);
  return {as_dense(u, dtype), as_type(s, real_type(dtype)), as_dense(vh, dtype)};
}

Array svdvals(const Array& array) {
  return as_type(singular("svdvals", array, {}).s, real_type(inexact_type(array.dtype())));
}

Array matrix_rank(const Array& array, const std::optional<Operand>& rtol) {
  if (array.ndim() < 2) return astype(any(array), DType::int64);  // As in NumPy.
  return sum(significant(array, singular("matrix_rank", array, {}).s, rtol), {Axes{-1}});
}

Array pinv(const Array& array, const std::optional<Operand>& rtol) {
  const Svd factors = singular("pinv", array, Basis::reduced);
  const Array right = scaled_right_vectors(factors, significant(array, factors.s, rtol));
  return as_type(matmul(right, adjoint(factors.u)), inexact_type(array.dtype()));
}

LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rtol) {
  if (a.ndim() != 2 || b.ndim() == 0 || b.ndim() > 2 || b.shape()[0] != rows_of(a)) {
    throw LinAlgError(cat("lstsq takes a matrix, and a vector or a matrix with as many rows. The shapes are ",
                          a.shape(), " and ", b.shape(), '.'));
  }
  const DType dtype = inexact_type(shared_type("lstsq", a, b));
  const Array matrix = as_type(a, working_type(dtype));
  const Array targets = b.ndim() == 1 ? expand_dims(b, {1}) : b;
  const Svd factors = singular("lstsq", matrix, Basis::reduced);
  // As in LAPACK, a negative tolerance stands for the type's own.
  if (rtol && *rtol < 0) rtol = finfo(matrix.dtype()).eps;
  const Array is_significant = significant(a, factors.s, rtol ? std::optional<Operand>(*rtol) : std::nullopt);
  const Array solution =
      matmul(scaled_right_vectors(factors, is_significant), matmul(adjoint(factors.u), targets));

  const std::int64_t rank = integer_in(sum(is_significant));
  const Array residuals = rank == columns_of(a) && rows_of(a) > rank
                              ? sum(square(abs(matmul(matrix, solution) - targets)), {Axes{0}})
                              : filled(a, {0}, 0, real_type(dtype));
  return {as_type(b.ndim() == 1 ? squeeze(solution, Axes{1}) : solution, dtype),
          as_type(residuals, real_type(dtype)), rank, as_type(factors.s, real_type(dtype))};
}

}  // namespace cutwater::linalg
