#pragma once

// Reductions along the axis on which the input is dense. A group of threads shares each row: the elements,
// over the axes from `P::kept_rank` on, of one result. Later reductions may use earlier results, and so
// may outputs that span the row, which are then written in a last sweep (`P::spreads`). Otherwise those are
// written during the only pass. Where the row fits in the group's registers (`P::resident`),
// all of that reads memory once.

#include "reduction.cuh"

namespace cutwater::kernels {

template <class P>
struct Rows {
  using Index = typename P::Index;
  using Geometry = RowsGeometry;
  using RowCursor = Cursor<P, P::rank - 1>;
  static constexpr int unroll = P::unroll;

  CUTWATER_INLINE Rows(const Parameters<P>& all_parameters, const Geometry& geometry)
      : parameters(all_parameters), geometry_(geometry), lanes_(geometry.lanes.value) {
    split_ = parameters.block();
    const Index block = divide(split_, geometry.splits.count);
    lane_ = threadIdx.x;
    group_ = divide(lane_, geometry.lanes);
    if constexpr (!P::crosswise) start_row(block * geometry.rows_per_block + group_);
  }

  template <class R, class Expression>
  CUTWATER_INLINE Results<R, 1> reduce(const Expression& expression) {
    using State = typename R::State;
    __shared__ State of_warps[32];  // One for each reduction, since each has an Expression of its own.
    if constexpr (P::resident) {
      return {combine_group<R>(fold_words<R, false>(cursors_, words_, expression), of_warps)};
    } else {
      State state = combine_group<R>(stream<R>(expression), of_warps);
      const auto splits = static_cast<int>(geometry_.splits.count.value);
      if (splits == 1) return {state};
      if (lane_ == 0) write_partial(geometry_.splits, row_ * splits + split_, state);
      active_ = arrives_last(geometry_.splits, row_);
      if (!active_) return {state};
      typename R::Running running;
#pragma unroll 2
      for (int split = lane_; split < splits; split += lanes_) {
        running.add(read_partial<State>(geometry_.splits, row_ * splits + split));
      }
      return {combine_group<R>(running.total(), of_warps)};
    }
  }

  /// A last sweep along the row, for the outputs that span it.
  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) {
    if constexpr (P::resident) {
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        cursors_[k].template fetch<Inputs::others>(parameters, words_[k]);
        settle<Inputs::others>(words_[k]);
        if constexpr (P::gathers) gather<Inputs::others, 1>(parameters, words_ + k);
        for_each_lane(words_[k], expression);
        cursors_[k].template store<0, P::spanning>(parameters, words_[k]);
      }
    } else {
      for (Index word = lane_; word < static_cast<Index>(geometry_.words.count); word += lanes_ * unroll) {
        locate(word);
        load<Inputs::others>(parameters, cursors_, words_);
#pragma unroll
        for (int k = 0; k < unroll; ++k) {
          for_each_lane(words_[k], expression);
          cursors_[k].template store<0, P::spanning>(parameters, words_[k]);
        }
      }
    }
  }

  template <class Expression>
  CUTWATER_INLINE void store_results(const Expression& expression) const {
    write_results<1>(parameters, RowCursor{origin_, active_ && lane_ == 0 ? 1U : 0U}, expression);
  }

  const Parameters<P>& parameters;

 protected:
  CUTWATER_INLINE void move_to_row(Index row) {
    row_ = row;
    active_ = row_ < static_cast<Index>(geometry_.rows);
    origin_ = {};
    origin_.template advance<0, P::kept_rank>(parameters, row_);
    if constexpr (P::resident) {
      locate(lane_);
    } else {
#pragma unroll
      for (RowCursor& cursor : cursors_) cursor = {origin_, active_ ? all_lanes<P::width> : 0};
    }
  }

  CUTWATER_INLINE void start_row(Index row) {
    move_to_row(row);
    load<Inputs::kept>(parameters, cursors_, words_);
  }

  CUTWATER_INLINE void locate(Index first) {
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      cursors_[k] = RowCursor::template at<P::kept_rank, (P::spanning > 0)>(parameters, geometry_.words,
                                                                            origin_, first + k * lanes_);
      if (!active_) cursors_[k].live = 0;
    }
  }

  /// For the CPU device, where each test and each address is a pass over the block. With one warp to a row,
  /// the words of a batch are a constant apart, and only the last batch needs tests. Gives the first word
  /// that is left.
  template <class R, class Expression>
  CUTWATER_INLINE Index stream_whole_batches(const Expression& expression, typename R::Running& running) {
    constexpr Index batch = 32 * unroll * P::width;
    if (!active_) return static_cast<Index>(geometry_.words.count);
    const Index batches = static_cast<Index>(parameters.extents[P::rank - 1].value) / batch;
    RowCursor first{origin_, all_lanes<P::width>};
    first.step_along(parameters, lane_ * P::width);
#pragma unroll 1
    for (Index done = 0; done < batches; ++done, first.step_along(parameters, batch)) {
#pragma unroll
      for (int k = 0; k < unroll; ++k) {
        cursors_[k] = first;
        cursors_[k].step_along(parameters, k * 32 * P::width);
      }
      load<Inputs::others>(parameters, cursors_, words_);
      running.add(fold_words<R, true>(cursors_, words_, expression));
    }
    return batches * 32 * unroll + lane_;
  }

  /// This thread's share of the row.
  template <class R, class Expression>
  CUTWATER_INLINE typename R::State stream(const Expression& expression) {
    typename R::Running running;
    const Index batch = lanes_ * unroll;
    const Index step = batch * static_cast<Index>(geometry_.splits.count.value);
    Index word = split_ * batch + lane_;
    if constexpr (P::whole_batches) word = stream_whole_batches<R>(expression, running);
#pragma unroll 1
    for (; word < static_cast<Index>(geometry_.words.count); word += step) {
      locate(word);
      load<Inputs::others>(parameters, cursors_, words_);
      Mask live = all_lanes<P::width>;
#pragma unroll
      for (int k = 0; k < unroll; ++k) live &= cursors_[k].live;
      // Only with narrow elements are there too few instructions to spare for testing each lane.
      if (P::width > 4 && live == all_lanes<P::width>) {
        running.add(fold_words<R, true>(cursors_, words_, expression));
      } else {
        running.add(fold_words<R, false>(cursors_, words_, expression));
      }
      if constexpr (!P::spreads) {
#pragma unroll
        for (int k = 0; k < unroll; ++k) cursors_[k].template store<0, P::spanning>(parameters, words_[k]);
      }
    }
    return running.total();
  }

  /// Combines each aligned `count` lanes of a warp, and gives all of them the result.
  template <class R>
  static CUTWATER_INLINE typename R::State combine_lanes(typename R::State state, int count) {
    const int lane = threadIdx.x % 32;
    // Copies of a longer step take a third of the time to compile the kernel.
    constexpr int copies = sizeof(state) <= 4 ? 5 : 1;
#pragma unroll copies
    for (int distance = 1; distance < (copies == 1 ? count : 32); distance *= 2) {
      if (distance < count) state = R::combine(state, from_lane(state, lane ^ distance));
    }
    return from_lane(state, lane & -count);
  }

  template <class R>
  CUTWATER_INLINE typename R::State combine_group(typename R::State state,
                                                  typename R::State* of_warps) const {
    state = combine_lanes<R>(state, min(lanes_, 32));
    if (lanes_ <= 32) return state;
    const int lane = threadIdx.x % 32;
    const int warps = lanes_ / 32;
    if (lane == 0) of_warps[threadIdx.x / 32] = state;
    __syncthreads();
    const int count = 1 << (32 - __clz(warps - 1));
    const int source = lane & (count - 1);
    return combine_lanes<R>(source < warps ? of_warps[group_ * warps + source] : R::identity(), count);
  }

  const Geometry& geometry_;
  int lanes_;
  int lane_;
  int group_;
  int split_;
  Index row_;
  bool active_;
  Offsets<P> origin_;
  RowCursor cursors_[unroll];
  Words<P> words_[unroll];
};

}  // namespace cutwater::kernels
