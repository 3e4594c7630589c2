#pragma once

#include "words.cuh"

namespace cutwater::kernels {

/// Which inputs to load, by `OperandClass::kept`.
enum class Inputs { all, kept, others };

/// One word of an iteration whose words lie along `axis`.
template <class P, int axis>
struct Cursor {
  using Index = typename P::Index;

  Offsets<P> offsets;  ///< Of lane 0.
  Mask live;

  /// Word `number` of the rows that the axes from `first` up to `axis` count, starting at `origin`. Words
  /// start where the row does, or if `on_output` where the output's aligned words do.
  template <int first, bool on_output>
  static CUTWATER_INLINE Cursor at(const Parameters<P>& parameters, const WordGeometry& words,
                                   const Offsets<P>& origin, Index number) {
    Cursor cursor{origin, 0};
    const bool exists = number < static_cast<Index>(words.count);
    if constexpr (first < axis)
      cursor.offsets.template advance<first, axis>(parameters, divide(number, words.per_row));
    Index start = number * P::width;
    if constexpr (on_output && P::operand(0).mode == Mode::aligned)
      start -= elements_before(parameters, cursor.offsets.of[0]);
    cursor.offsets.step(parameters, axis, start);
    const auto length = static_cast<Index>(parameters.extents[axis].value);
    if (exists) cursor.live = P::fills_words ? all_lanes<P::width> : live_lanes<P::width>(start, length);
    return cursor;
  }

  template <Inputs inputs = Inputs::all>
  CUTWATER_INLINE void fetch(const Parameters<P>& parameters, Words<P>& words) const {
    words.existing = live;
    for_each<1, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      if constexpr (inputs == Inputs::all || P::operand(i).kept == (inputs == Inputs::kept)) {
        const auto step = static_cast<Index>(parameters.operands[i].strides[axis]);
        words.template fetch<i>(parameters, live, [&](int lane) { return offsets.of[i] + lane * step; });
      }
    });
  }

  template <class Expression>
  CUTWATER_INLINE void store(const Parameters<P>& parameters, const Words<P>& words,
                             const Expression& expression) const {
    store_word(address_of<0>(parameters, offsets.of[0]), parameters.operands[0].strides[axis], live, words,
               expression);
  }
};

template <Inputs inputs = Inputs::all, class P>
CUTWATER_INLINE void settle(Words<P>& words) {
  for_each<1, P::operands>([&](auto number) {
    constexpr int i = decltype(number)::value;
    if constexpr (inputs == Inputs::all || P::operand(i).kept == (inputs == Inputs::kept))
      words.template settle<i>();
  });
}

/// Loads several words, with all of their loads in flight together.
template <Inputs inputs = Inputs::all, class P, class AnyCursor, int count>
CUTWATER_INLINE void load(const Parameters<P>& parameters, const AnyCursor (&cursors)[count],
                          Words<P> (&words)[count]) {
#pragma unroll
  for (int k = 0; k < count; ++k) cursors[k].template fetch<inputs>(parameters, words[k]);
#pragma unroll
  for (int k = 0; k < count; ++k) settle<inputs>(words[k]);
}

}  // namespace cutwater::kernels
