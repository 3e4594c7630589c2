#pragma once

// A matrix in one thread's registers. It stays there only while each subscript is a constant, so the loops
// over its elements are unrolled, and a row or a column that is chosen at run time is moved by selects.

#include "complex.cuh"
#include "routines/blocks.cuh"
#include "routines/tiny_matrix.hpp"

namespace cutwater::kernels {

template <class T>
constexpr T epsilon = is_same<T, float> ? 0x1p-23 : 0x1p-52;

/// `x * y + z`.
template <class T>
CUTWATER_INLINE T multiply_add(T x, T y, T z) {
  return ::fma(x, y, z);
}

template <class T>
CUTWATER_INLINE Complex<T> multiply_add(Complex<T> x, Complex<T> y, Complex<T> z) {
  return {::fma(x.real, y.real, ::fma(-x.imag, y.imag, z.real)),
          ::fma(x.real, y.imag, ::fma(x.imag, y.real, z.imag))};
}

/// `z - x * y`.
template <class T>
CUTWATER_INLINE T less_product(T z, T x, T y) {
  return multiply_add(op::negative(x), y, z);
}

/// `sum + |x|^2`.
template <class T>
CUTWATER_INLINE RealType<T> add_square(RealType<T> sum, T x) {
  return op::real(multiply_add(op::conj(x), x, cast<T>(sum)));
}

/// Division is long, so a kernel has one copy of it.
template <class T>
__device__ __noinline__ T quotient(T x, T y) {
  return op::divide(x, y);
}

template <class T>
CUTWATER_INLINE RealType<T> larger_part(T x) {
  if constexpr (is_complex<T>) {
    return ::fmax(::fabs(x.real), ::fabs(x.imag));
  } else {
    return ::fabs(x);
  }
}

template <class T>
CUTWATER_INLINE void swap_if(bool condition, T& x, T& y) {
  const T first = x;
  x = condition ? y : x;
  y = condition ? first : y;
}

template <class T, int rows, int columns>
struct TinyMatrix {
  T at[rows][columns];

  /// Calls `visit(element, row, column)` for each.
  template <class Visit>
  CUTWATER_INLINE void each(const Visit& visit) {
#pragma unroll
    for (int i = 0; i < rows; ++i) {
#pragma unroll
      for (int j = 0; j < columns; ++j) visit(at[i][j], i, j);
    }
  }

  CUTWATER_INLINE void set_identity() {
    each([](T& x, int i, int j) { x = cast<T>(i == j); });
  }

  CUTWATER_INLINE void swap_columns_if(bool condition, int p, int q) {
#pragma unroll
    for (int i = 0; i < rows; ++i) swap_if(condition, at[i][p], at[i][q]);
  }
};

/// The first result's matrices, gathered in shared memory so that the block writes them as one run. Threads
/// that each wrote their own would take three times as long.
template <class T, int size>
struct StagedResult {
  static constexpr int threads = TinyParameters::threads;

  static CUTWATER_INLINE T& at(int thread, int index) {
    __shared__ T staged[threads][size | 1];  // An odd length puts neighbours in different banks.
    return staged[thread][index];
  }

  static CUTWATER_INLINE void put(int index, T value) { at(threadIdx.x, index) = value; }

  /// The whole block calls it.
  static CUTWATER_INLINE void flush(const TinyParameters& parameters) {
    const i64 first = i64{blockIdx.x} * threads;
    const int count = static_cast<int>(min(parameters.count - first, i64{threads})) * size;
    __syncthreads();
#pragma unroll 4
    for (int k = threadIdx.x; k < count; k += threads)
      element_at<T>(parameters.results[0], first * size + k) = at(k / size, k % size);
  }
};

/// The thread's own matrix of the stack, and its part of each result.
template <class T>
struct OwnMatrix {
  const TinyParameters& parameters;
  i64 number = i64{blockIdx.x} * TinyParameters::threads + threadIdx.x;

  CUTWATER_INLINE bool exists() const { return number < parameters.count; }

  CUTWATER_INLINE T read(const MatrixStack& stack, int row, int column) const {
    return element_at<const T>(stack.address,
                               number * stack.matrix + row * stack.row + column * stack.column);
  }

  template <int rows, int columns>
  CUTWATER_INLINE TinyMatrix<T, rows, columns> load() const {
    TinyMatrix<T, rows, columns> matrix;
    matrix.each([&](T& x, int i, int j) { x = read(parameters.a, i, j); });
    return matrix;
  }

  /// With zeros above the diagonal.
  template <int side>
  CUTWATER_INLINE TinyMatrix<T, side, side> load_lower() const {
    TinyMatrix<T, side, side> matrix;
    matrix.each([&](T& x, int i, int j) { x = j <= i ? read(parameters.a, i, j) : T{}; });
    return matrix;
  }

  /// Element `index` of the `size` that each matrix has in a result.
  template <class Element>
  CUTWATER_INLINE void write(int result, int size, int index, Element value) const {
    element_at<Element>(parameters.results[result], number * size + index) = value;
  }

  /// Written with `atomicMax`, this makes CUDA 13.0's compiler loop for ever.
  CUTWATER_INLINE void fail() const {
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(parameters.failure), "l"(parameters.count - number)
                 : "memory");
  }
};

}  // namespace cutwater::kernels
