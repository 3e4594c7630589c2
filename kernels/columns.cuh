#pragma once

// Reductions across the axis on which the input is dense, or along a short one. A thread holds one word of
// results, over the axes before `P::kept_rank`, and walks down the other axes. On its way it
// writes the outputs that span all the axes. It combines the states of `P::run_length` trips plainly, before
// it adds them to the running total, which is more accurate and takes longer.

#include "reduction.cuh"

namespace cutwater::kernels {

template <class P>
struct Columns {
  using Index = typename P::Index;
  using Geometry = ColumnsGeometry;
  using ResultCursor = Cursor<P, P::kept_rank - 1>;
  static constexpr int width = P::width;
  static constexpr int unroll = P::unroll;

  CUTWATER_INLINE Columns(const Parameters<P>& all_parameters, const Geometry& geometry)
      : parameters(all_parameters), geometry_(geometry), across_(geometry.across.value) {
    // Neighbouring blocks take neighbouring columns, so that together they read whole rows.
    group_ = blockIdx.x;
    split_ = divide(group_, geometry.groups);
    x_ = threadIdx.x;
    y_ = divide(x_, geometry.across);
    const Index word = static_cast<Index>(group_) * across_ + x_;
    cursor_ = ResultCursor::template at<0, true>(parameters, geometry.words, {}, word);
  }

  template <class R, class Expression>
  CUTWATER_INLINE Results<R, width> reduce(const Expression& expression) {
    Results<R, width> results = stream<R>(expression);
    const auto splits = static_cast<int>(geometry_.splits.count.value);
    // The last block to arrive goes round again, with the partial results. A loop is compiled only once.
#pragma unroll 1
    for (bool is_partial = splits > 1;; is_partial = false) {
      combine_down(results);
      if (!is_partial) break;
      const auto partial = [&](int split, int j) {
        return ((i64{group_} * splits + split) * width + j) * across_ + x_;
      };
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (y_ == 0) write_partial(geometry_.splits, partial(split_, j), results.states[j]);
      }
      if (!arrives_last(geometry_.splits, group_)) {
        cursor_.live = 0;
        break;
      }
      typename R::Running running[width];
#pragma unroll 2
      for (int split = y_; split < splits; split += geometry_.down) {
#pragma unroll
        for (int j = 0; j < width; ++j)
          running[j].add(read_partial<typename R::State>(geometry_.splits, partial(split, j)));
      }
      results = totals<R>(running);
    }
    return results;
  }

  template <class Expression>
  CUTWATER_INLINE void store_results(const Expression& expression) const {
    if (y_ == 0) write_results<width>(parameters, cursor_, expression);
  }

  const Parameters<P>& parameters;

 private:
  template <class R>
  static CUTWATER_INLINE Results<R, width> totals(const typename R::Running (&running)[width]) {
    Results<R, width> results;
#pragma unroll
    for (int j = 0; j < width; ++j) results.states[j] = running[j].total();
    return results;
  }

  template <class R, class Expression>
  CUTWATER_INLINE Results<R, width> stream(const Expression& expression) const {
    typename R::Running running[width];
    const auto depth = static_cast<Index>(geometry_.depth);
    const Index batch = geometry_.down * unroll;
    const Index step = batch * static_cast<Index>(geometry_.splits.count.value);
    ResultCursor cursors[unroll];
    Words<P> words[unroll];
#pragma unroll
    for (ResultCursor& cursor : cursors) cursor = cursor_;
    load<Inputs::kept>(parameters, cursors, words);
    const auto trip = [&](Index first, auto& totals) __attribute__((always_inline)) {
      const auto exists = [&](int k) { return k == 0 || first + k * geometry_.down < depth; };
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        cursors[k] = {cursor_.offsets, exists(k) ? cursor_.live : 0, cursor_.start};
        cursors[k].offsets.template advance<P::kept_rank, P::rank>(parameters, first + k * geometry_.down);
      }
      load<Inputs::others>(parameters, cursors, words);
      typename R::Input inputs[unroll * width];
      compute_inputs(cursors, words, expression, inputs);
#pragma unroll
      for (int j = 0; j < width; ++j)
        totals[j].add(R::template batch<unroll>([&](int k) { return inputs[k * width + j]; }, exists));
#pragma unroll
      for (int k = 0; k < unroll; ++k) cursors[k].template store<0, P::spanning>(parameters, words[k]);
    };
    if (cursor_.live == 0) return totals<R>(running);
#pragma unroll 1
    for (Index first = split_ * batch + y_; first < depth;) {
      if constexpr (P::run_length == 1) {
        trip(first, running);
        first += step;
      } else {
        typename Monoid<R, typename R::State>::Running plain[width];
        const Index end = first + min(depth - first, P::run_length * step);
#pragma unroll 1
        for (; first < end; first += step) trip(first, plain);
#pragma unroll
        for (int j = 0; j < width; ++j) running[j].add(plain[j].total());
      }
    }
    return totals<R>(running);
  }

  /// Leaves the results of the threads that share a word with the first of them.
  template <class R>
  CUTWATER_INLINE void combine_down(Results<R, width>& results) const {
    __shared__ typename R::State states[width][P::threads];
#pragma unroll 1
    for (int count = geometry_.down; count > 1;) {
      // The upper half hands over to the lower. Each round writes a part that no earlier round has.
      const int half = (count + 1) / 2;
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (y_ >= half && y_ < count) states[j][threadIdx.x] = results.states[j];
      }
      __syncthreads();
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (y_ + half < count)
          results.states[j] = R::combine(results.states[j], states[j][threadIdx.x + half * across_]);
      }
      count = half;
    }
  }

  const Geometry& geometry_;
  int across_;
  int x_;
  int y_;
  int group_;
  int split_;
  ResultCursor cursor_;
};

}  // namespace cutwater::kernels
