#pragma once

// Matrix products of any strides, for the types and devices that cuBLAS does not serve.

#include "routines/product.hpp"
#include "types.cuh"

namespace cutwater::kernels {

/// What sums are kept in. Integers arrive unsigned, so that they wrap.
template <class T>
using Total = typename Choose<is_half<T>, float, typename Choose<(sizeof(T) < 4), u32, T>::Type>::Type;

template <class T, class Sum = Total<T>>
CUTWATER_INLINE Sum multiply_add(Sum x, Sum y, Sum sum) {
  if constexpr (is_complex<T>) {
    return {::fma(x.real, y.real, ::fma(-x.imag, y.imag, sum.real)),
            ::fma(x.real, y.imag, ::fma(x.imag, y.real, sum.imag))};
  } else if constexpr (is_real<Sum>) {
    return ::fma(x, y, sum);
  } else if constexpr (is_same<T, bool>) {
    return (x & y) | sum;
  } else {
    return x * y + sum;
  }
}

template <class T>
CUTWATER_INLINE const T* element_of(const Factor& factor, i64 matrix, i64 row, i64 column) {
  return reinterpret_cast<const T*>(factor.address) + matrix * factor.matrix_step + row * factor.row_step +
         column * factor.column_step;
}

/// The range of the depth that this block sums.
CUTWATER_INLINE Pair<i64, i64> own_part(const ProductParameters& p) {
  const i64 start = blockIdx.y * p.part_depth;
  return {start, start + p.part_depth < p.depth ? start + p.part_depth : p.depth};
}

template <class T>
CUTWATER_INLINE void store_sum(const ProductParameters& p, i64 matrix, i64 row, i64 column, Total<T> sum) {
  const i64 offset = blockIdx.y * p.part_step + matrix * p.result_step + row * p.columns + column;
  if (is_half<T> && gridDim.y > 1) {
    reinterpret_cast<Total<T>*>(p.result)[offset] = sum;
  } else {
    reinterpret_cast<T*>(p.result)[offset] = cast<T>(sum);
  }
}

/// A thread for each element of the result, where most of a tile would be empty.
template <class T>
struct DirectProduct {
  static constexpr int threads = product_threads;
  using Parameters = ProductParameters;

  static CUTWATER_INLINE void run(const Parameters& p) {
    const u64 index = static_cast<u64>(blockIdx.x) * blockDim.x + threadIdx.x;
    const u64 line = index / p.columns;
    const i64 matrix = line / p.rows;
    if (matrix >= p.matrices) return;
    const i64 row = line - matrix * p.rows;
    const i64 column = index - line * p.columns;

    const auto [start, stop] = own_part(p);
    const T* x = element_of<T>(p.a, matrix, row, start);
    const T* y = element_of<T>(p.b, matrix, start, column);
    Total<T> sum{};
    for (i64 k = start; k < stop; ++k, x += p.a.column_step, y += p.b.row_step) {
      sum = multiply_add<T>(cast<Total<T>>(*x), cast<Total<T>>(*y), sum);
    }
    store_sum<T>(p, matrix, row, column, sum);
  }
};

/// A block for each tile of the result, and a thread for each square of it. The next panels of both factors
/// are on their way to registers while those in shared memory are multiplied.
template <class T>
struct TiledProduct {
  static constexpr int threads = product_threads;
  using Parameters = ProductParameters;
  using Sum = Total<T>;

  static constexpr int side = 4;
  static constexpr int squares = product_tile / side;
  static constexpr int loads = product_tile * product_tile_depth / threads;
  static_assert(squares * squares == threads);

  struct alignas(16) Edge {
    Sum values[side];
  };

  /// The extra edge starts each step of the depth in different banks.
  using Panel = Edge[product_tile_depth][squares + 1];

  /// Moves a thread's share of one factor's panels. A line is a row of `a` or a column of `b`. Neighbouring
  /// threads read along whichever axis has the shorter step.
  class Reader {
   public:
    CUTWATER_INLINE Reader(const T* corner, i64 lines, i64 line_step, i64 depth_step)
        : lines_(lines < product_tile ? lines : product_tile), panel_step_(product_tile_depth * depth_step) {
      const bool along_depth = ::llabs(depth_step) < ::llabs(line_step);
      line_ = along_depth ? threadIdx.x / product_tile_depth : threadIdx.x % product_tile;
      k_ = along_depth ? threadIdx.x % product_tile_depth : threadIdx.x / product_tile;
      line_jump_ = along_depth ? threads / product_tile_depth : 0;
      k_jump_ = along_depth ? 0 : threads / product_tile;
      next_ = corner + line_ * line_step + k_ * depth_step;
      jump_ = line_jump_ * line_step + k_jump_ * depth_step;
    }

    CUTWATER_INLINE void fetch(i64 depth_left) {
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        const bool exists = line_ + i * line_jump_ < lines_ && k_ + i * k_jump_ < depth_left;
        held_[i] = exists ? next_[i * jump_] : T{};
      }
      next_ += panel_step_;
    }

    CUTWATER_INLINE void put(Panel& panel) const {
#pragma unroll
      for (int i = 0; i < loads; ++i) {
        const unsigned line = line_ + i * line_jump_;
        panel[k_ + i * k_jump_][line / side].values[line % side] = cast<Sum>(held_[i]);
      }
    }

   private:
    int lines_, line_, k_, line_jump_, k_jump_;
    i64 panel_step_, jump_;
    const T* next_;
    T held_[loads];
  };

  static CUTWATER_INLINE void run(const Parameters& p) {
    __shared__ Panel left, right;
    const unsigned across = (p.columns + product_tile - 1) / product_tile;
    const unsigned down = (p.rows + product_tile - 1) / product_tile;
    const i64 matrix = blockIdx.x / across / down;
    const i64 top = static_cast<i64>(blockIdx.x / across % down) * product_tile;
    const i64 edge = static_cast<i64>(blockIdx.x % across) * product_tile;
    const int square_row = threadIdx.x / squares;
    const int square_column = threadIdx.x % squares;

    const auto [start, stop] = own_part(p);
    Reader a(element_of<T>(p.a, matrix, top, start), p.rows - top, p.a.row_step, p.a.column_step);
    Reader b(element_of<T>(p.b, matrix, start, edge), p.columns - edge, p.b.column_step, p.b.row_step);
    a.fetch(stop - start);
    b.fetch(stop - start);
    Sum sums[side][side] = {};
    for (i64 left_over = stop - start; left_over > 0;) {
      a.put(left);
      b.put(right);
      __syncthreads();
      left_over -= product_tile_depth;
      a.fetch(left_over);
      b.fetch(left_over);
#pragma unroll 4
      for (int k = 0; k < product_tile_depth; ++k)
        accumulate(sums, left[k][square_row], right[k][square_column]);
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < side * side; ++i) {
      const i64 row = top + square_row * side + i / side;
      const i64 column = edge + square_column * side + i % side;
      if (row < p.rows && column < p.columns) store_sum<T>(p, matrix, row, column, sums[i / side][i % side]);
    }
  }

  static CUTWATER_INLINE void accumulate(Sum (&sums)[side][side], Edge x, Edge y) {
#pragma unroll
    for (int i = 0; i < side * side; ++i) {
      Sum& sum = sums[i / side][i % side];
      sum = multiply_add<T>(x.values[i / side], y.values[i % side], sum);
    }
  }
};

}  // namespace cutwater::kernels
