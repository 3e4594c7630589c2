#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "cutwater/array.hpp"
#include "cutwater/reductions.hpp"

// The standard's linear algebra extension. Matrices lie in the last two axes, and the axes before them make a
// stack. Bool and integers give float64; half types are worked on in float32.
//
// Whatever factorizes a matrix waits for the outcome, and so throws CaptureError in a capture. It uses
// cuSOLVER on a GPU and LAPACK on the CPU device, and throws LoadError if that is not installed.

namespace cutwater::linalg {

// Linear systems. A singular matrix is a LinAlgError, and one that is not finite gives NaN throughout.

/// The `x` with `matmul(a, x) == b`. The stacks broadcast, and a 1-d `b` is one column.
Array solve(const Array& a, const Array& b);
Array inv(const Array& array);

/// A negative exponent inverts first.
Array matrix_power(const Array& array, std::int64_t exponent);

Array det(const Array& array);

struct SignedLog {
  Array sign;  ///< Of magnitude one, or zero for a singular matrix.
  Array logabsdet;
};
SignedLog slogdet(const Array& array);

// Factorizations

enum class Triangle : std::uint8_t { lower, upper };

/// The triangular factor of a Hermitian matrix, of which only that triangle is read. Throws LinAlgError
/// unless it is positive definite.
Array cholesky(const Array& array, Triangle triangle = Triangle::lower);

/// Whether an orthonormal factor has only the vectors that the product needs, or is square.
enum class Basis : std::uint8_t { reduced, complete };

struct Qr {
  Array q;
  Array r;
};
Qr qr(const Array& array, Basis basis = Basis::reduced);

// Spectra, and what follows from them. An element that is not finite is a LinAlgError.

struct Eigensystem {
  Array eigenvalues;
  Array eigenvectors;  ///< Columns of length one.
};

/// Of a Hermitian matrix, of which one triangle is read. The eigenvalues are real, and ascend.
Eigensystem eigh(const Array& array, Triangle triangle = Triangle::lower);
Array eigvalsh(const Array& array, Triangle triangle = Triangle::lower);

/// Of any square matrix. The results are complex, and in no particular order.
Eigensystem eig(const Array& array);
Array eigvals(const Array& array);

struct Svd {
  Array u;
  Array s;  ///< Real, and descending.
  Array vh;
};
Svd svd(const Array& array, Basis basis = Basis::complete);
Array svdvals(const Array& array);

/// Singular values up to `rtol` times the largest count as zero. It broadcasts against the stack, and is by
/// default the type's epsilon times the longer side.
Array matrix_rank(const Array& array, const std::optional<Operand>& rtol = {});
Array pinv(const Array& array, const std::optional<Operand>& rtol = {});

struct LeastSquares {
  Array solution;   ///< The shortest of those that fit best.
  Array residuals;  ///< Squared, for each column of `b`. Empty unless `a` is tall and has full rank.
  std::int64_t rank;
  Array singular_values;
};

/// For one matrix `a`, and a vector or a matrix `b`.
LeastSquares lstsq(const Array& a, const Array& b, std::optional<double> rtol = {});

// These are deferred and need no library, except for the norms that are made of singular values.

/// The sum of the magnitudes to the power `order`, to the power `1 / order`. Order 0 counts the nonzero
/// elements, and the infinities give the extreme magnitudes.
Array vector_norm(const Array& array, const Over& over = {}, double order = 2);

enum class NamedNorm : std::uint8_t { frobenius, nuclear };

/// A number is 1 for the greatest column sum, 2 for the greatest singular value or infinity for the greatest
/// row sum, or the negative of one for the least.
using NormOrder = std::variant<double, NamedNorm>;

Array matrix_norm(const Array& array, NormOrder order = NamedNorm::frobenius, bool keepdims = false);

/// NumPy's: a `vector_norm` over one axis or a `matrix_norm` over two. With neither order nor axes, the
/// length of the flattened array.
Array norm(const Array& array, std::optional<NormOrder> order = {}, const Over& over = {});

/// Each has three elements along `axis`, and the other axes broadcast.
Array cross(const Array& a, const Array& b, std::int64_t axis = -1);

}  // namespace cutwater::linalg
