#pragma once

#include <cstdint>
#include <optional>

#include "array/linalg/solver.hpp"
#include "cutwater/linalg.hpp"

// Stacks of tiny matrices are factorized by our own kernels, with one thread a matrix. Each function takes
// matrices in any layout, of a type that a Solver takes, and gives results with its stack. All but `pivots`
// wait.

namespace cutwater::detail::tiny {

/// Whether the stack is long enough, and its matrices small enough.
bool suits(const Array& matrices);

/// A thread solves for one column after another, so more than these are a library's work.
inline constexpr std::int64_t most_right_sides = 32;

/// After a failure, the result is partly unset.
template <class Result>
struct Outcome {
  Result result;
  Failure failure;
};

/// `b` has the stack of `a`. Without it, the inverses. A singular matrix fails, and one that is not finite
/// gives NaN throughout.
Outcome<Array> solve(const Array& a, const std::optional<Array>& b);

/// For each matrix, a row whose product is its determinant: zeros if it is singular, NaN if it is not finite.
Array pivots(const Array& a);

/// The lower factors, from the lower triangles. A matrix that is not positive definite fails.
Outcome<Array> cholesky(const Array& a);

/// These two take finite matrices of moderate magnitude. Vectors that are not asked for have no elements.
Outcome<linalg::Eigensystem> eigh(const Array& a, bool wants_vectors);
Outcome<linalg::Svd> svd(const Array& a, std::optional<linalg::Basis> basis);

}  // namespace cutwater::detail::tiny
