#pragma once

// Element-wise kernels whose operands all run along the outputs' rows. A thread takes `P::unroll` words and
// ends: on Hopper that beats a grid-stride loop. Only where its setting up is long, as for a random draw,
// does it take `P::run_length` turns.

#include "cursor.cuh"

namespace cutwater::kernels {

/// One word of dense outputs, each taken as a single row, for rows too short to cut into words. An input is
/// dense too, or else `indexed`.
template <class P>
struct FlatCursor {
  using Index = typename P::Index;

  Index start;
  Mask live;

  template <Inputs>
  CUTWATER_INLINE void fetch(const Parameters<P>& parameters, Words<P>& words) const {
    words.existing = live;
    Offsets<P> lanes[P::width] = {};
#pragma unroll
    for (int j = 0; j < P::width; ++j) lanes[j].template advance<0, P::rank>(parameters, start + j);
    for_each<P::outputs, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      constexpr Mode mode = P::operand(i).mode;
      start_loading<i>(parameters, live, words, [&](int lane) {
        return mode == Mode::indexed ? lanes[lane].of[i] : mode == Mode::repeated ? 0 : start + lane;
      });
    });
  }

  template <int, int>
  CUTWATER_INLINE void store(const Parameters<P>& parameters, Words<P>& words) const {
    store_words(parameters, start, live, words);
  }
};

template <class P>
struct Map {
  using Index = typename P::Index;

  /// Only what the kernel needs, since a launch costs more with each byte.
  struct Geometry {
    WordGeometry words;
    typename Choose<P::banded, BandGeometry, i64>::Type more;  ///< Without bands, the number of elements.
  };

  const Parameters<P>& parameters;
  const Geometry& geometry;

  CUTWATER_INLINE auto locate(Index word) const {
    if constexpr (P::flat) {
      const Index start = word * P::width - elements_before(parameters, 0);
      return FlatCursor<P>{start, live_lanes<P::width>(start, static_cast<Index>(geometry.more))};
    } else {
      return Cursor<P, P::rank - 1>::template at<0, true>(parameters, geometry.words, {}, word);
    }
  }

  /// The number of the word that is this block's `item`th.
  CUTWATER_INLINE Index word_of(int item) const {
    if constexpr (P::banded) {
      constexpr u32 span = P::threads * P::unroll / BandGeometry::rows;
      const auto per_row = static_cast<Index>(geometry.words.per_row.value);
      int across = parameters.block();
      const Index row = static_cast<Index>(divide(across, geometry.more.spans)) * BandGeometry::rows +
                        static_cast<int>(item / span);
      const Index column = static_cast<Index>(across) * Index{span} + static_cast<int>(item % span);
      return column < per_row ? row * per_row + column : static_cast<Index>(geometry.words.count);
    } else {
      return static_cast<Index>(parameters.block()) * (P::threads * P::unroll * P::run_length) + item;
    }
  }

  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) const {
#pragma unroll 1
    for (int turn = 0; turn < P::run_length; ++turn)
      store_from(threadIdx.x + turn * P::threads * P::unroll, expression);
  }

  template <class Expression>
  CUTWATER_INLINE void store_from(int first, const Expression& expression) const {
    decltype(locate(0)) cursors[P::unroll];
    Words<P> words[P::unroll];
#pragma unroll
    for (int k = 0; k < P::unroll; ++k) cursors[k] = locate(word_of(first + k * P::threads));
    load(parameters, cursors, words);
#pragma unroll
    for (int k = 0; k < P::unroll; ++k) {
      if constexpr (P::quick) {
        compute_quickly(words[k], cursors[k].live, expression);
      } else {
        for_each_lane(words[k], expression);
      }
      cursors[k].template store<0, P::outputs>(parameters, words[k]);
    }
  }
};

}  // namespace cutwater::kernels
