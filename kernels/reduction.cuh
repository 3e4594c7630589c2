#pragma once

// What the reduction kernels share.

#include "cursor.cuh"
#include "scaled_reducers.cuh"

namespace cutwater::kernels {

/// A reduction's results: one for each lane of a word, or only one.
template <class R, int count>
struct Results {
  typename R::State states[count];

  CUTWATER_INLINE auto only() const { return R::result(states[0]); }

  template <class AnyElement>
  CUTWATER_INLINE auto at(const AnyElement& x) const {
    return R::result(states[x.lane]);
  }
};

/// Computes `expression` for each lane of each word in turn.
template <class P, class AnyCursor, int count, class Expression, class Input>
CUTWATER_INLINE void compute_inputs(const AnyCursor (&cursors)[count], Words<P> (&words)[count],
                                    const Expression& expression, Input* inputs) {
  constexpr int width = P::width;
  if constexpr (P::quick) {
#pragma unroll
    for (int k = 0; k < count; ++k)
      compute_quickly(words[k], cursors[k].live, expression, inputs + k * width);
  } else {
#pragma unroll
    for (int k = 0; k < count * width; ++k) inputs[k] = expression(Element<P>{words[k / width], k % width});
  }
}

/// Folds `expression` over the live lanes of several words.
template <class R, bool all_live, class P, class AnyCursor, int count, class Expression>
CUTWATER_INLINE typename R::State fold_words(const AnyCursor (&cursors)[count], Words<P> (&words)[count],
                                             const Expression& expression) {
  constexpr int width = P::width;
  typename R::Input inputs[count * width];
  compute_inputs(cursors, words, expression, inputs);
  return R::template batch<count * width>(
      [&](int k) { return inputs[k]; },
      [&](int k) { return all_live || (cursors[k / width].live >> (P::fills_words ? 0 : k % width) & 1); });
}

/// Loads what the results need beside the reductions, and writes the outputs that have one element a result.
/// The word's first `lanes` are results. If that is only one, it may be too wide for a lane.
template <int lanes, class P, class AnyCursor, class Expression>
CUTWATER_INLINE void write_results(const Parameters<P>& parameters, const AnyCursor& at,
                                   const Expression& expression) {
  const AnyCursor cursor[] = {at};
  Words<P> words[1];
  load(parameters, cursor, words);
#pragma unroll
  for (int j = 0; j < lanes; ++j) expression(Element<P>{words[0], j});
  at.template store<P::spanning, P::outputs>(parameters, words[0]);
}

template <class State>
CUTWATER_INLINE State from_lane(const State& state, int lane) {
  Pieces<State> pieces(state);
#pragma unroll
  for (u32& bits : pieces.bits) bits = __shfl_sync(~0U, bits, lane);
  return pieces.state();
}

template <class State>
CUTWATER_INLINE void write_partial(const SplitGeometry& splits, i64 index, const State& state) {
  const Pieces<State> pieces(state);
#pragma unroll
  for (int k = 0; k < pieces.count; ++k)
    *global_pointer<u32>(splits.partials + 4 * (index * pieces.count + k)) = pieces.bits[k];
}

template <class State>
CUTWATER_INLINE State read_partial(const SplitGeometry& splits, i64 index) {
  Pieces<State> pieces;
#pragma unroll
  for (int k = 0; k < pieces.count; ++k) {
    pieces.bits[k] = __ldcg(global_pointer<const u32>(splits.partials + 4 * (index * pieces.count + k)));
  }
  return pieces.state();
}

/// The whole block calls this after writing its partials. It is true for the group's last block, which may
/// then read them all. The counter wraps to zero, ready for the next launch.
CUTWATER_INLINE bool arrives_last(const SplitGeometry& splits, i64 group) {
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    const auto most = static_cast<u32>(splits.count.value - 1);
    __threadfence();
    last = atomicInc(global_pointer<u32>(splits.arrivals + 4 * group), most) == most;
    __threadfence();
  }
  return __syncthreads_or(last) != 0;
}

}  // namespace cutwater::kernels
