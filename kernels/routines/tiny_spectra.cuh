#pragma once

// Eigenvalues and singular values of tiny matrices, by Jacobi's rotations. The matrices must be finite, and
// of a size whose eighth power neither overflows nor underflows.
//
// Only neighbouring columns are rotated, and each rotation also swaps them. As in a sort by odd and even
// transpositions, every column then meets every other within `n` steps, yet the code has only `n - 1`
// rotations, each with constant subscripts.

#include "routines/tiny_matrix.cuh"

namespace cutwater::kernels {

/// Two steps: calls `meet(p, p + 1)` for each even `p`, and then for each odd one.
template <int n, class Meet>
CUTWATER_INLINE void meet_neighbours(const Meet& meet) {
#pragma unroll
  for (int pair = 0; pair < n - 1; ++pair) {
    const int p = pair < n / 2 ? 2 * pair : 2 * (pair - n / 2) + 1;
    meet(p, p + 1);
  }
}

/// The calls of `meet_neighbours` in which all pairs meet.
template <int n>
constexpr int rounds_per_sweep = (n + 1) / 2;

/// Repeats `rotate(p, q)`, which tells whether the pair needed it, until none does. False if that never
/// comes.
template <int n, class Rotate>
CUTWATER_INLINE bool converges(const Rotate& rotate) {
  constexpr int most_sweeps = 60;
  int quiet = 0;
#pragma unroll 1
  for (int round = 0; quiet < rounds_per_sweep<n>; ++round) {
    if (round == most_sweeps * rounds_per_sweep<n>) return false;
    bool rotated = false;
    meet_neighbours<n>([&](int p, int q) __attribute__((always_inline)) { rotated |= rotate(p, q); });
    quiet = rotated ? 0 : quiet + 1;
  }
  return true;
}

/// Puts `keys` in rising order, and the columns of each matrix with them.
template <class Key, int n, class... Matrix>
CUTWATER_INLINE void sort_columns(Key (&keys)[n], Matrix&... matrices) {
#pragma unroll 1
  for (int round = 0; round < rounds_per_sweep<n>; ++round) {
    meet_neighbours<n>([&](int p, int q) __attribute__((always_inline)) {
      const bool falls = keys[q] < keys[p];
      swap_if(falls, keys[p], keys[q]);
      (matrices.swap_columns_if(falls, p, q), ...);
    });
  }
}

/// Makes a Hermitian matrix of two rows diagonal. By default it only swaps.
template <class T>
struct Rotation {
  using Real = RealType<T>;

  Real cosine = 1;
  T sine = {};
  Real shift = 0;  ///< What the first element of the diagonal gives to the second.

  /// `corner` is the element above the diagonal, and is not zero.
  static CUTWATER_INLINE Rotation of(Real first, Real second, T corner) {
    const Real half_gap = (second - first) / 2;
    const Real radius = ::sqrt(add_square(half_gap * half_gap, corner));
    const T tangent = scaled(corner, 1 / (half_gap + ::copysign(radius, half_gap)));
    const Real cosine = 1 / ::sqrt(add_square(Real{1}, tangent));
    return {cosine, scaled(tangent, cosine), op::real(op::multiply(tangent, op::conj(corner)))};
  }

  /// To one row's elements of the two columns.
  CUTWATER_INLINE void apply(T& x, T& y) const {
    const T first = less_product(scaled(x, cosine), op::conj(sine), y);
    x = multiply_add(sine, x, scaled(y, cosine));
    y = first;
  }

  template <int rows, int columns>
  CUTWATER_INLINE void apply(TinyMatrix<T, rows, columns>& matrix, int p, int q) const {
#pragma unroll
    for (int i = 0; i < rows; ++i) apply(matrix.at[i][p], matrix.at[i][q]);
  }
};

/// Divides by a power of two that brings the largest element near 1, and gives that power.
template <class T, int rows, int columns>
CUTWATER_INLINE RealType<T> normalize(TinyMatrix<T, rows, columns>& matrix) {
  using Real = RealType<T>;
  int field = 0;
  matrix.each([&](T x, int, int) { field = max(field, exponent_field(x)); });
  const int exponent = exponent_in<Real>(field);
  matrix.each([&](T& x, int, int) { x = scaled(x, power_of_two<Real>(-exponent)); });
  return power_of_two<Real>(exponent);
}

/// Reads the lower triangle. Gives the rising eigenvalues, and with `vectors` the eigenvectors.
template <class T, int n, bool vectors>
struct TinyEigh {
  using Parameters = TinyParameters;
  using Real = RealType<T>;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const OwnMatrix<T> own{parameters};
    if (!own.exists()) return;
    TinyMatrix<T, n, n> a = own.template load_lower<n>();
    Real values[n];
#pragma unroll
    for (int k = 0; k < n; ++k) a.at[k][k] = cast<T>(op::real(a.at[k][k]));
    const Real scale = normalize(a);
#pragma unroll
    for (int k = 0; k < n; ++k) values[k] = op::real(a.at[k][k]);
    TinyMatrix<T, n, n> v;
    v.set_identity();

    const auto rotate = [&](int p, int q) __attribute__((always_inline)) {
      const T corner = op::conj(a.at[q][p]);
      const bool is_needed = larger_part(corner) > epsilon<Real> / 16;
      const auto rotation = is_needed ? Rotation<T>::of(values[p], values[q], corner) : Rotation<T>{};
      const Real first = values[p] - rotation.shift;
      values[p] = values[q] + rotation.shift;
      values[q] = first;
      a.at[q][p] = {};
#pragma unroll
      for (int k = 0; k < n; ++k) {
        if (k > q) rotation.apply(a.at[k][p], a.at[k][q]);
        // Above the diagonal, the two columns are the conjugates of the two rows.
        if (k < p) Rotation<T>{rotation.cosine, op::conj(rotation.sine)}.apply(a.at[p][k], a.at[q][k]);
      }
      rotation.apply(v, p, q);
      return is_needed;
    };
    if (!converges<n>(rotate)) return own.fail();

    sort_columns(values, v);
#pragma unroll
    for (int k = 0; k < n; ++k) own.write(0, n, k, values[k] * scale);
    if constexpr (vectors) v.each([&](T x, int i, int j) { own.write(1, n * n, i * n + j, x); });
  }
};

/// Gives the falling singular values, and with `vectors` U and the adjoint of V. `m` is at least `n`.
template <class T, int m, int n, bool vectors>
struct TinySvd {
  using Parameters = TinyParameters;
  using Real = RealType<T>;
  using Matrix = TinyMatrix<T, m, n>;
  using Column = TinyMatrix<T, m, 1>;
  static constexpr int threads = Parameters::threads;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    const OwnMatrix<T> own{parameters};
    if (!own.exists()) return;
    Matrix a = own.template load<m, n>();
    const Real scale = normalize(a);
    TinyMatrix<T, n, n> v;
    v.set_identity();
    const auto rotate = [&](int p, int q) __attribute__((always_inline)) {
      return make_orthogonal(a, v, p, q);
    };
    if (!converges<n>(rotate)) return own.fail();

    Real negated_lengths[n];
#pragma unroll
    for (int k = 0; k < n; ++k) {
      Column column = column_of(a, k, 0);
      const Real unit = normalize(column);
      negated_lengths[k] = -length_of(column) * unit;
    }
    sort_columns(negated_lengths, a, v);
#pragma unroll
    for (int k = 0; k < n; ++k) own.write(0, n, k, -negated_lengths[k] * scale);
    if constexpr (vectors) {
      v.each([&](T x, int i, int j) { own.write(2, n * n, j * n + i, op::conj(x)); });
      write_left_vectors(own, a);
    }
  }

  /// Hestenes's method: the rotation that makes two columns' products diagonal.
  static CUTWATER_INLINE bool make_orthogonal(Matrix& a, TinyMatrix<T, n, n>& v, int p, int q) {
    constexpr Real eps = epsilon<Real>;
    Real first = 0;
    Real second = 0;
    T corner = {};
#pragma unroll
    for (int i = 0; i < m; ++i) {
      first = add_square(first, a.at[i][p]);
      second = add_square(second, a.at[i][q]);
      corner = multiply_add(op::conj(a.at[i][p]), a.at[i][q], corner);
    }
    // A column that is far below the matrix's rounding errors may never turn orthogonal, and need not.
    const bool is_needed = ::fmin(first, second) > eps * eps / 256 &&
                           add_square(Real{0}, corner) > m * eps * eps * first * second;
    const auto rotation = is_needed ? Rotation<T>::of(first, second, corner) : Rotation<T>{};
    rotation.apply(a, p, q);
    rotation.apply(v, p, q);
    return is_needed;
  }

  /// With zeros above `first_row`.
  static CUTWATER_INLINE Column column_of(const Matrix& a, int k, int first_row) {
    Column column;
    column.each([&](T& x, int i, int) { x = i >= first_row ? a.at[i][k] : T{}; });
    return column;
  }

  static CUTWATER_INLINE Real length_of(Column& column) {
    Real sum = 0;
    column.each([&](T x, int, int) { sum = add_square(sum, x); });
    return ::sqrt(sum);
  }

  /// Reflects column `j` of `x` by the vector in column `k` of `a`, whose squared length is 2.
  template <int columns>
  static CUTWATER_INLINE void reflect(const Matrix& a, int k, TinyMatrix<T, m, columns>& x, int j) {
    T along = {};
#pragma unroll
    for (int i = k; i < m; ++i) along = multiply_add(op::conj(a.at[i][k]), x.at[i][j], along);
#pragma unroll
    for (int i = k; i < m; ++i) x.at[i][j] = less_product(x.at[i][j], a.at[i][k], along);
  }

  /// The directions of the orthogonal columns of `a`. Dividing by their lengths would give none where the
  /// rank is low, nor any beyond `n`. So they are the Q of Householder's factorization, whose R is diagonal.
  static CUTWATER_INLINE void write_left_vectors(const OwnMatrix<T>& own, Matrix& a) {
    Column phases;  // Of R's diagonal.
    phases.each([](T& x, int, int) { x = cast<T>(1); });
#pragma unroll
    for (int k = 0; k < n; ++k) {
      Column column = column_of(a, k, k);
      normalize(column);
      const Real length = length_of(column);
      const Real head = ::sqrt(add_square(Real{0}, column.at[k][0]));
      const T phase = head > epsilon<Real> * length ? scaled(column.at[k][0], 1 / head) : cast<T>(1);
      column.at[k][0] = op::add(column.at[k][0], scaled(phase, length));
      const Real factor = length > 0 ? ::sqrt(Real{2}) / length_of(column) : 0;
      column.each([&](T x, int i, int) { a.at[i][k] = scaled(x, factor); });
      phases.at[k][0] = op::negative(phase);
#pragma unroll
      for (int j = k + 1; j < n; ++j) reflect(a, k, a, j);
    }
    const int columns = own.parameters.columns;
#pragma unroll 1
    for (int j = 0; j < columns; ++j) {
      Column u;
      u.each([&](T& x, int i, int) { x = i == j ? phases.at[i][0] : T{}; });
#pragma unroll
      for (int k = n - 1; k >= 0; --k) reflect(a, k, u, 0);
      u.each([&](T x, int i, int) { own.write(1, m * columns, i * columns + j, x); });
    }
  }
};

}  // namespace cutwater::kernels
