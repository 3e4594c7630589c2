#pragma once

// Reductions along rows together with a sum down the columns, such as `x.T @ f(x @ w)`, in one pass
// over memory. Each group of threads takes row after row, as rows.cuh takes a resident one. The first output
// has one element for each column: where a last sweep would store it, each thread adds it to totals of its
// own. Those are combined at the end, in a fixed order: within each block, and then up a tree of blocks.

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
      if (this->lanes_ > 32) __syncthreads();  // The next row's warps hand over in the same place.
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
    T sums[columns];
    combine_groups(sums);
    SplitGeometry team = this->geometry_.splits;
    const auto partial = [&](int node, int n) {
      return (i64{node} * columns + n) * this->lanes_ + this->lane_;
    };
    // This block holds node `own` of a level that has `count`, after `below` nodes on the levels beneath.
    // The last of a team to arrive adds up its nodes, and goes on to the next level.
#pragma unroll 1
    for (int own = blockIdx.x, count = gridDim.x, below = 0; count > 1;) {
#pragma unroll
      for (int n = 0; n < columns; ++n) {
        if (this->group_ == 0) write_partial(team, partial(below + own, n), sums[n]);
        sums[n] = 0;
      }
      own /= crosswise_team;
      const int first = below + own * crosswise_team;
      below += count;
      const int members = team.count.value = min(crosswise_team, below - first);
      if (!arrives_last(team, first)) return;
#pragma unroll 4
      for (int member = 0; member < (this->group_ == 0 ? members : 0); ++member) {
#pragma unroll
        for (int n = 0; n < columns; ++n) sums[n] += read_partial<T>(team, partial(first + member, n));
      }
      count = (count + crosswise_team - 1) / crosswise_team;
    }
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
