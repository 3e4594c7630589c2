#pragma once

// Reductions along short rows together with a sum down the columns, such as `x.T @ f(x @ w)`, in one pass
// over memory. Each group of threads takes row after row, as rows.cuh takes a resident one. The first output
// has one element for each column: where a last sweep would store it, each thread adds it to totals of its
// own. Those are combined at the end, in a fixed order.

#include "rows.cuh"

namespace cutwater::kernels {

template <class P>
class Crosswise : public Rows<P> {
  using Base = Rows<P>;
  using Index = typename P::Index;
  using T = typename Choose<P::operand(0).size == 4, float, double>::Type;
  static constexpr int width = P::width;
  static constexpr int columns = P::unroll * width;  // A thread's.

 public:
  using Base::Base;

  template <class Body>
  CUTWATER_INLINE void for_each_row(const Body& body) {
    const RowsGeometry& geometry = this->geometry_;
    const Index step = static_cast<Index>(gridDim.x) * geometry.rows_per_block;
#pragma unroll 1
    for (Index first = static_cast<Index>(blockIdx.x) * geometry.rows_per_block; first < geometry.rows;
         first += step) {
      this->start_row(first + this->group_);
      body();
    }
    finish();
  }

  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) {
    if (!this->active_) return;
    load<Inputs::others>(this->parameters, this->cursors_, this->words_);
#pragma unroll
    for (int n = 0; n < columns; ++n) {
      expression(Element<P>{this->words_[n / width], n % width});
      T term;
      memcpy(&term, output(n), sizeof term);
      totals_[n].add(term);
    }
  }

 private:
  CUTWATER_INLINE u32* output(int column) {
    return this->words_[column / width].template output<0>(column % width);
  }

  CUTWATER_INLINE void finish() {
    const SplitGeometry& splits = this->geometry_.splits;
    const auto partial = [&](int block, int n) {
      return (i64{block} * columns + n) * this->lanes_ + this->lane_;
    };
    T sums[columns];
    combine_groups(sums);
#pragma unroll
    for (int n = 0; n < columns; ++n) {
      if (this->group_ == 0) write_partial(splits, partial(blockIdx.x, n), sums[n]);
      totals_[n] = {};
    }
    if (!arrives_last(splits, 0)) return;
#pragma unroll 1
    for (int block = this->group_; block < splits.count.value; block += this->geometry_.rows_per_block) {
#pragma unroll
      for (int n = 0; n < columns; ++n) totals_[n].add(read_partial<T>(splits, partial(block, n)));
    }
    combine_groups(sums);
    if (this->group_ != 0) return;
    this->move_to_row(0);
#pragma unroll
    for (int n = 0; n < columns; ++n) split(sums[n], output(n));
#pragma unroll
    for (int k = 0; k < P::unroll; ++k)
      this->cursors_[k].template store<0, 1>(this->parameters, this->words_[k]);
  }

  /// Gives the first group the sums of all the groups' totals. Their number is a power of two.
  CUTWATER_INLINE void combine_groups(T (&sums)[columns]) const {
    __shared__ T handed[columns][P::threads];
#pragma unroll
    for (int n = 0; n < columns; ++n) sums[n] = totals_[n].total();
#pragma unroll 1
    for (u32 half = P::threads / 2; half >= this->lanes_; half /= 2) {
#pragma unroll
      for (int n = 0; n < columns; ++n) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) handed[n][threadIdx.x] = sums[n];
      }
      __syncthreads();
#pragma unroll
      for (int n = 0; n < columns; ++n) {
        if (threadIdx.x < half) sums[n] += handed[n][threadIdx.x + half];
      }
    }
  }

  CompensatedSum<T> totals_[columns];
};

}  // namespace cutwater::kernels
