#pragma once

// Inputs that are read where an index says. A gathered operand has offsets like any other, which count the
// axes that are not indexed, and `P::offset<i>` gives how far to move them.

#include "cursor.cuh"

namespace cutwater::kernels {

/// The offset that an index stands for, or `nowhere`. If the index `exists` and is out of range, it goes to
/// the word at `report`, which tells the host.
template <class T>
CUTWATER_INLINE i64 checked_offset(T index, bool exists, u64 length, i64 stride, u64 report) {
  auto position = static_cast<u64>(index);
  if constexpr (is_signed<T>) position += index < 0 ? length : 0;
  const bool in_range = position < length;
  if (!in_range && exists) {
    // On the same store written in C++, CUDA 13.0's compiler can loop for ever.
    asm volatile("st.volatile.global.u64 [%0], %1;" ::"l"(report), "l"(static_cast<u64>(index)));
  }
  return in_range ? static_cast<i64>(position) * stride : nowhere;
}

/// The same, with the length, the stride and the report in the scalars from `first` on.
template <class T, class P>
CUTWATER_INLINE i64 locate(const Element<P>& x, T index, const Parameters<P>& parameters, int first) {
  return checked_offset(index, is_live(x), scalar<u64>(parameters, first), scalar<i64>(parameters, first + 1),
                        scalar<u64>(parameters, first + 2));
}

/// What `P::offset` needs of a kernel.
template <class P>
struct ParametersOnly {
  const Parameters<P>& parameters;
};

/// Starts loading operand `i`. A lane that is `nowhere` reads nothing.
template <int i, class P>
CUTWATER_INLINE void gather_word(const Parameters<P>& parameters, Words<P>& words) {
  using Index = typename P::Index;
  const auto move_of = [&](int lane) {
    return P::template offset<i>(ParametersOnly<P>{parameters}, Element<P>{words, lane});
  };
  constexpr bool by_word = P::operand(i).gather == Gather::by_word;
  i64 move = 0;
  if constexpr (by_word) move = move_of((__ffs(words.existing) - 1) & 31);
  Index offsets[P::width];
  Mask live = words.existing;
#pragma unroll
  for (int j = 0; j < P::width; ++j) {
    if constexpr (!by_word) move = move_of(j);
    offsets[j] = static_cast<Index>(words.template postponed<i>(j) + move);
    if (move < nowhere / 2) live &= by_word ? 0 : ~(1U << j);
  }
  words.template fetch<i>(parameters, live, [&](int lane) { return offsets[lane]; });
}

/// An operand comes after all that its offset depends on, so one pass in their order serves `x[y[i]]` too.
template <Inputs inputs, int count, class P>
CUTWATER_INLINE void gather(const Parameters<P>& parameters, Words<P>* words) {
  for_each<P::outputs, P::operands>([&](auto number) {
    constexpr int i = decltype(number)::value;
    if constexpr (is_among<inputs, P, i> && P::operand(i).gather != Gather::none) {
#pragma unroll
      for (int k = 0; k < count; ++k) gather_word<i>(parameters, words[k]);
#pragma unroll
      for (int k = 0; k < count; ++k) words[k].template settle<i>();
    }
  });
}

}  // namespace cutwater::kernels
