#pragma once

// Large element-wise work on the CPU device, whatever its layout. There an instruction runs for a whole block
// at once, and is almost free if its value is the same in each thread, or rises by a fixed step. So a thread
// takes one element and not a word, which leaves nothing to align, shift or stage, and finds its place once.
//
// A block's threads lie along the last axes, as a strip. The strip then walks along one axis, which adds a
// constant to each offset:
//
//     +---------+---------+-----+
//     | 0 1 2 3 | 0 1 2 3 | 0 1 |    Three blocks of four threads, each walking down the rows.
//     |    |    |    |    |  |  |
//     |    v    |    v    |  v  |
//     +---------+---------+-----+

#include "cursor.cuh"
#include "strips.hpp"

namespace cutwater::kernels {

/// A guard's general form takes a dozen instructions.
template <>
CUTWATER_INLINE Mask live_lanes<1>(i32 start, i32 length) {
  return start >= 0 && start < length ? 1 : 0;
}

template <class P>
struct Strips {
  using Index = typename P::Index;
  using Ring = Bits<sizeof(Index)>;  ///< Offsets wrap where a walk steps past its end.

  struct Geometry {
    StripAxis axes[P::rank];
    StripWalk walk;
  };

  const Parameters<P>& parameters;
  const Geometry& geometry;

  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) const {
    Offsets<P> origin = {};
    Offsets<P> in_strip = {};
    Index walked = 0;
    Index end = 0;
    bool inside = true;
    int block = blockIdx.x;
    int thread = threadIdx.x;
#pragma unroll
    for (int axis = P::rank - 1; axis >= 0; --axis) {
      const StripAxis& along = geometry.axes[axis];
      const auto length = static_cast<Index>(parameters.extents[axis].value);
      const int other_blocks = divide(block, along.blocks);
      const int other_threads = divide(thread, along.threads);
      const Index first = block * static_cast<Index>(along.share);
      origin.step(parameters, axis, first);
      in_strip.step(parameters, axis, thread);
      inside = inside && first + thread < length;
      if (axis == geometry.walk.axis) {
        walked = first + thread;
        end = min(first + static_cast<Index>(along.share), length);
      }
      block = other_blocks;
      thread = other_threads;
    }
    if (!inside) return;

    Offsets<P> even = {};
    even.step(parameters, P::rank - 1, threadIdx.x);
    Cursor<P, P::rank - 1> cursor[] = {{origin, 1}};
#pragma unroll
    for (int i = 0; i < P::operands; ++i) {
      const bool is_even = i < 64 && (geometry.walk.even_operands >> i % 64 & 1) != 0;
      cursor[0].offsets.of[i] += static_cast<Ring>(is_even ? even.of[i] : in_strip.of[i]);
    }
    Offsets<P> pace = {};
    pace.step(parameters, geometry.walk.axis, geometry.walk.step);
#pragma unroll 1
    for (; walked < end; walked += geometry.walk.step) {
      Words<P> words[1];
      load(parameters, cursor, words);
      for_each_lane(words[0], expression);
      cursor[0].template store<0, P::outputs>(parameters, words[0]);
#pragma unroll
      for (int i = 0; i < P::operands; ++i) cursor[0].offsets.of[i] += static_cast<Ring>(pace.of[i]);
    }
  }
};

}  // namespace cutwater::kernels
