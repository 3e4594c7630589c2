#pragma once

// Reductions down columns, and the outputs that span those columns and use the results, with memory read
// once.
//
// A block keeps a strip of columns in registers. `across` threads lie side by side, each with a word, and
// each holds `P::unroll` of the rows. A strip that is too tall for one block is shared by a cluster of
// `P::cluster` blocks, which read each other's results from shared memory. Every block combines those in the
// same order, so all have the same bits.

#include "reduction.cuh"

namespace cutwater::kernels {

template <class P>
struct ResidentColumns {
  using Index = typename P::Index;
  using Geometry = ColumnsGeometry;
  using ResultCursor = Cursor<P, P::kept_rank - 1>;
  static constexpr int width = P::width;
  static constexpr int unroll = P::unroll;

  CUTWATER_INLINE ResidentColumns(const Parameters<P>& all_parameters, const Geometry& geometry)
      : parameters(all_parameters), geometry_(geometry), across_(geometry.across.value), x_(threadIdx.x) {
    const int y = divide(x_, geometry.across);
    first_row_ = static_cast<int>(blockIdx.x % P::cluster) * unroll * geometry.down + y;
    const Index word = static_cast<Index>(blockIdx.x / P::cluster) * across_ + x_;
    cursor_ = ResultCursor::template at<0, true>(parameters, geometry.words, {}, word);
    ResultCursor cursors[unroll];
#pragma unroll
    for (int k = 0; k < unroll; ++k) cursors[k] = cursor_at(k);
    load<Inputs::kept>(parameters, cursors, words_);
  }

  /// A block's shared memory must last until the others have read it.
  CUTWATER_INLINE ~ResidentColumns() {
    if constexpr (P::cluster > 1) asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
  }

  template <class R, class Expression>
  CUTWATER_INLINE Results<R, width> reduce(const Expression& expression) {
    using State = typename R::State;
    __shared__ State states[P::threads * width];  // A row of the strip for each row of threads.
    ResultCursor cursors[unroll];
#pragma unroll
    for (int k = 0; k < unroll; ++k) cursors[k] = cursor_at(k);
    load<Inputs::others>(parameters, cursors, words_);
    typename R::Input inputs[unroll * width];
    compute_inputs(cursors, words_, expression, inputs);
#pragma unroll
    for (int j = 0; j < width; ++j) {
      states[threadIdx.x * width + j] = R::template batch<unroll>(
          [&](int k) { return inputs[k * width + j]; }, [&](int k) { return exists(k); });
    }
    const int columns = across_ * width;
    const State* totals = states;
    combine_rows<R>(states, geometry_.down, columns);
    if constexpr (P::cluster > 1) {
      State* const of_blocks = states + columns;
      asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
      if (threadIdx.x < P::cluster * columns)
        of_blocks[threadIdx.x] = *in_block(states + threadIdx.x % columns, threadIdx.x / columns);
      combine_rows<R>(of_blocks, P::cluster, columns);
      totals = of_blocks;
    }
    Results<R, width> results;
#pragma unroll
    for (int j = 0; j < width; ++j) results.states[j] = totals[x_ * width + j];
    return results;
  }

  /// Writes the outputs that span the columns.
  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) {
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      const ResultCursor cursor = cursor_at(k);
      cursor.template fetch<Inputs::others>(parameters, words_[k]);
      settle<Inputs::others>(words_[k]);
      for_each_lane(words_[k], expression);
      cursor.template store<0, P::spanning>(parameters, words_[k]);
    }
  }

  template <class Expression>
  CUTWATER_INLINE void store_results(const Expression& expression) const {
    if (first_row_ == 0) write_results<width>(parameters, cursor_, expression);
  }

  const Parameters<P>& parameters;

 private:
  CUTWATER_INLINE int row_of(int k) const { return first_row_ + k * geometry_.down; }
  CUTWATER_INLINE bool exists(int k) const { return row_of(k) < static_cast<int>(geometry_.depth); }

  CUTWATER_INLINE ResultCursor cursor_at(int k) const {
    ResultCursor cursor{cursor_.offsets, exists(k) ? cursor_.live : 0, cursor_.start};
    cursor.offsets.template advance<P::kept_rank, P::rank>(parameters, row_of(k));
    return cursor;
  }

  template <class State>
  static CUTWATER_INLINE const State* in_block(const State* own, u32 block) {
    asm("mapa.u64 %0, %0, %1;" : "+l"(own) : "r"(block));
    return own;
  }

  /// Leaves the totals of some rows, which are a power of two, in the first. It has barriers before and
  /// after.
  template <class R>
  static CUTWATER_INLINE void combine_rows(typename R::State* states, int rows, int columns) {
    __syncthreads();
#pragma unroll 1
    for (int half = rows * columns / 2; half >= columns; half /= 2) {
#pragma unroll 1
      for (int at = threadIdx.x; at < half; at += P::threads)
        states[at] = R::combine(states[at], states[at + half]);
      __syncthreads();
    }
  }

  const Geometry& geometry_;
  int across_;
  int x_;
  int first_row_;
  ResultCursor cursor_;
  Words<P> words_[unroll];
};

}  // namespace cutwater::kernels
