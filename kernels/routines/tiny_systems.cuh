#pragma once

// Triangular factors of tiny matrices, by the steps of LAPACK's unblocked routines.

#include "routines/tiny_matrix.cuh"

namespace cutwater::kernels {

/// Gaussian elimination with partial pivoting.
template <class T, int n>
struct TinyElimination {
  TinyMatrix<T, n, n> lu;
  int origin[n];        ///< The row that each of the factors' came from.
  bool is_odd = false;  ///< Of the number of swaps.
  bool is_finite = true;
  bool is_singular = false;

  CUTWATER_INLINE explicit TinyElimination(const OwnMatrix<T>& own) : lu(own.template load<n, n>()) {
    lu.each([&](T x, int i, int) {
      is_finite &= op::isfinite(x);
      origin[i] = i;
    });
#pragma unroll
    for (int k = 0; k < n; ++k) {
      bring_up_pivot(k);
      is_singular |= !cast<bool>(lu.at[k][k]);
#pragma unroll
      for (int i = k + 1; i < n; ++i) {
        lu.at[i][k] = quotient(lu.at[i][k], lu.at[k][k]);
#pragma unroll
        for (int j = k + 1; j < n; ++j) lu.at[i][j] = less_product(lu.at[i][j], lu.at[i][k], lu.at[k][j]);
      }
    }
  }

  CUTWATER_INLINE void bring_up_pivot(int k) {
    int pivot = k;
    RealType<T> largest = larger_part(lu.at[k][k]);
#pragma unroll
    for (int i = k + 1; i < n; ++i) {
      const RealType<T> size = larger_part(lu.at[i][k]);
      pivot = size > largest ? i : pivot;
      largest = size > largest ? size : largest;
    }
    is_odd ^= pivot != k;
#pragma unroll
    for (int i = k + 1; i < n; ++i) {
      swap_if(i == pivot, origin[k], origin[i]);
#pragma unroll
      for (int j = 0; j < n; ++j) swap_if(i == pivot, lu.at[k][j], lu.at[i][j]);
    }
  }

  /// From a right side in the order of `origin`, to the solution.
  CUTWATER_INLINE void substitute(T (&x)[n]) const {
#pragma unroll
    for (int k = 0; k < n; ++k) {
#pragma unroll
      for (int i = k + 1; i < n; ++i) x[i] = less_product(x[i], lu.at[i][k], x[k]);
    }
#pragma unroll
    for (int k = n - 1; k >= 0; --k) {
      x[k] = quotient(x[k], lu.at[k][k]);
#pragma unroll
      for (int i = 0; i < k; ++i) x[i] = less_product(x[i], lu.at[i][k], x[k]);
    }
  }
};

/// For each column `j` of the right side, whose elements are `right(i, j)`, calls `put(i, j, x)` with those
/// of the solution. They are NaN for a matrix that is not finite. A singular one fails.
template <int n, class T, class Right, class Put>
CUTWATER_INLINE void solve_columns(const OwnMatrix<T>& own, int columns, const Right& right, const Put& put) {
  const TinyElimination<T, n> factors(own);
  if (factors.is_finite && factors.is_singular) own.fail();
#pragma unroll 1
  for (int j = 0; j < columns; ++j) {
    T x[n];
#pragma unroll
    for (int i = 0; i < n; ++i) x[i] = right(factors.origin[i], j);
    factors.substitute(x);
#pragma unroll
    for (int i = 0; i < n; ++i) put(i, j, factors.is_finite ? x[i] : cast<T>(not_a_number<float>()));
  }
}

template <class T, int n>
struct TinySolve {
  using Parameters = TinyParameters;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const OwnMatrix<T> own{parameters};
    if (!own.exists()) return;
    const int columns = parameters.columns;
    solve_columns<n>(
        own, columns, [&](int i, int j) { return own.read(parameters.b, i, j); },
        [&](int i, int j, T x) { own.write(0, n * columns, i * columns + j, x); });
  }
};

template <class T, int n>
struct TinyInverse {
  using Parameters = TinyParameters;
  using Result = StagedResult<T, n * n>;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    if (const OwnMatrix<T> own{parameters}; own.exists()) {
      solve_columns<n>(
          own, n, [](int i, int j) { return cast<T>(i == j); },
          [](int i, int j, T x) { Result::put(i * n + j, x); });
    }
    Result::flush(parameters);
  }
};

/// Gives `n` numbers whose product is the determinant.
template <class T, int n>
struct TinyDeterminant {
  using Parameters = TinyParameters;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const OwnMatrix<T> own{parameters};
    if (!own.exists()) return;
    const TinyElimination<T, n> factors(own);
#pragma unroll
    for (int k = 0; k < n; ++k) {
      T value = k == 0 && factors.is_odd ? op::negative(factors.lu.at[k][k]) : factors.lu.at[k][k];
      if (factors.is_singular) value = {};
      own.write(0, n, k, factors.is_finite ? value : cast<T>(not_a_number<float>()));
    }
  }
};

/// Reads the lower triangle, and gives the lower factor. A matrix that is not positive definite fails.
template <class T, int n>
struct TinyCholesky {
  using Parameters = TinyParameters;
  using Result = StagedResult<T, n * n>;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    if (const OwnMatrix<T> own{parameters}; own.exists()) factorize(own);
    Result::flush(parameters);
  }

  static CUTWATER_INLINE void factorize(const OwnMatrix<T>& own) {
    TinyMatrix<T, n, n> a = own.template load_lower<n>();
    bool is_definite = true;
#pragma unroll
    for (int k = 0; k < n; ++k) {
      is_definite &= !(op::real(a.at[k][k]) <= 0);
      const RealType<T> root = ::sqrt(op::real(a.at[k][k]));
      const RealType<T> inverse = 1 / root;
      a.at[k][k] = cast<T>(root);
#pragma unroll
      for (int i = k + 1; i < n; ++i) {
        a.at[i][k] = scaled(a.at[i][k], inverse);
#pragma unroll
        for (int j = k + 1; j <= i; ++j)
          a.at[i][j] = less_product(a.at[i][j], a.at[i][k], op::conj(a.at[j][k]));
      }
    }
    if (!is_definite) own.fail();
    a.each([](T x, int i, int j) { Result::put(i * n + j, x); });
  }
};

}  // namespace cutwater::kernels
