#pragma once

#include "words.cuh"

namespace cutwater::kernels {

/// Which inputs to load, by `OperandClass::kept`.
enum class Inputs { all, kept, others };

template <Inputs inputs, class P, int i>
constexpr bool is_among = inputs == Inputs::all || P::operand(i).kept == (inputs == Inputs::kept);

template <int i, class P, class OffsetOf>
CUTWATER_INLINE void start_loading(const Parameters<P>& parameters, Mask live, Words<P>& words,
                                   const OffsetOf& offset_of) {
  if constexpr (P::operand(i).gather == Gather::none) {
    words.template fetch<i>(parameters, live, offset_of);
  } else {
    words.template postpone<i>(offset_of);
  }
}

/// One word of an iteration whose words lie along `axis`.
template <class P, int axis>
struct Cursor {
  using Index = typename P::Index;

  Offsets<P> offsets;  ///< Of lane 0.
  Mask live;
  Index start = 0;  ///< Lane 0's coordinate on the axis.

  /// Word `number` of the rows that the axes from `first` up to `axis` count, starting at `origin`. Words
  /// start where the row does, or if `on_output` where the first output's aligned words do.
  template <int first, bool on_output>
  static CUTWATER_INLINE Cursor at(const Parameters<P>& parameters, const WordGeometry& words,
                                   const Offsets<P>& origin, Index number) {
    Cursor cursor{origin, 0};
    const bool exists = number < static_cast<Index>(words.count);
    if constexpr (first < axis)
      cursor.offsets.template advance<first, axis>(parameters, divide(number, words.per_row));
    Index& start = cursor.start = number * P::width;
    if constexpr (on_output && P::operand(0).mode == Mode::aligned)
      start -= elements_before(parameters, cursor.offsets.of[0]);
    cursor.offsets.step(parameters, axis, start);
    const auto length = static_cast<Index>(parameters.extents[axis].value);
    if (exists) cursor.live = P::fills_words ? all_lanes<P::width> : live_lanes<P::width>(start, length);
    return cursor;
  }

  /// Moves `count` elements along the row. The compiler knows the step of an input that is read in words.
  CUTWATER_INLINE void step_along(const Parameters<P>& parameters, Index count) {
    start += count;
    for_each<P::outputs, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      constexpr bool is_dense = P::operand(i).mode == Mode::aligned && P::width > 1;
      offsets.of[i] +=
          count * static_cast<Bits<sizeof(Index)>>(is_dense ? 1 : parameters.operands[i].strides[axis]);
    });
  }

  template <Inputs inputs = Inputs::all>
  CUTWATER_INLINE void fetch(const Parameters<P>& parameters, Words<P>& words) const {
    words.existing = live;
    for_each<P::outputs, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      if constexpr (is_among<inputs, P, i>) fetch_one<i>(parameters, words);
    });
  }

  template <int i>
  CUTWATER_INLINE void fetch_one(const Parameters<P>& parameters, Words<P>& words) const {
    if constexpr (P::operand(i).mode != Mode::tap) {
      const auto step = static_cast<Index>(parameters.operands[i].strides[axis]);
      start_loading<i>(parameters, live, words, [&](int lane) {
        if constexpr (P::operand(i).rolled != 0) {
          return offsets.of[i] + (lane + rolled_by<i>(parameters, axis, start + lane)) * step;
        } else {
          return offsets.of[i] + lane * step;
        }
      });
    } else if constexpr (P::operand(i).tap.loader == i) {
      Window<P, i>::fetch(parameters, words, live, offsets.of[i], start);
    }
  }

  /// Writes the outputs from `first` up to `end`.
  template <int first, int end>
  CUTWATER_INLINE void store(const Parameters<P>& parameters, Words<P>& words) const {
    for_each<first, end>([&](auto number) {
      constexpr int i = decltype(number)::value;
      store_word<i>(address_of<i>(parameters, offsets.of[i]), parameters.operands[i].strides[axis], live,
                    words);
    });
  }
};

template <Inputs inputs = Inputs::all, class P>
CUTWATER_INLINE void settle(Words<P>& words) {
  for_each<P::outputs, P::operands>([&](auto number) {
    constexpr int i = decltype(number)::value;
    constexpr Mode mode = P::operand(i).mode;
    constexpr bool moves = mode == Mode::shifted || mode == Mode::reversed_shifted || mode == Mode::tap;
    if constexpr (moves && is_among<inputs, P, i> && P::operand(i).gather == Gather::none)
      words.template settle<i>();
  });
}

/// Loads the gathered inputs of `count` words whose other inputs have settled. It is in gather.cuh.
template <Inputs inputs, int count, class P>
CUTWATER_INLINE void gather(const Parameters<P>& parameters, Words<P>* words);

/// Loads several words, with all of their loads in flight together.
template <Inputs inputs = Inputs::all, class P, class AnyCursor, int count>
CUTWATER_INLINE void load(const Parameters<P>& parameters, const AnyCursor (&cursors)[count],
                          Words<P> (&words)[count]) {
#pragma unroll
  for (int k = 0; k < count; ++k) cursors[k].template fetch<inputs>(parameters, words[k]);
#pragma unroll
  for (int k = 0; k < count; ++k) settle<inputs>(words[k]);
  if constexpr (P::gathers) gather<inputs, count>(parameters, words);
}

}  // namespace cutwater::kernels
