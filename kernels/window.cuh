#pragma once

// A window is the run of one row that some taps read between them: a word, and what lies to its sides. The
// last tap loads the aligned words that hold it, and each tap's lanes are then fixed places in its registers.

#include "words.cuh"

namespace cutwater::kernels {

template <class P, int loader>
struct Window {
  using Index = typename P::Index;

  static constexpr bool is_tap(int i) {
    return P::operand(i).mode == Mode::tap && P::operand(i).tap.loader == loader;
  }

  /// The least or the greatest of the taps' distances.
  static constexpr int extreme(int sign) {
    int found = P::operand(loader).tap.distance;
    for (int i = 0; i < loader; ++i) {
      if (is_tap(i) && sign * P::operand(i).tap.distance > sign * found) found = P::operand(i).tap.distance;
    }
    return found;
  }

  static constexpr int width = P::width;
  static constexpr int size = P::operand(loader).size;
  static constexpr int word_bytes = width * size;
  static constexpr int lowest = extreme(-1);
  static constexpr int length = width + extreme(1) - lowest;

  /// Where every row lies alike in its words, the window needs no shifting, and starts this far into one.
  static constexpr bool is_fixed = P::operand(loader).tap.phase >= 0;
  static constexpr int lead = is_fixed ? (P::operand(loader).tap.phase + lowest) & (width - 1) : 0;
  static constexpr int word_count = (length + (is_fixed ? lead : width - 1) + width - 1) / width;
  static constexpr int shift_slot = 32;
  using Lanes = Bits<(word_count * width > 32 ? 8 : 4)>;

  /// Of tap `i`'s lane 0, in elements.
  static constexpr int place_of(int i) { return lead + P::operand(i).tap.distance - lowest; }

  /// `offset` is the loader's, for lane 0, whose coordinate along the row is `start`.
  static CUTWATER_INLINE void fetch(const Parameters<P>& parameters, Words<P>& words, Mask live, Index offset,
                                    Index start) {
    Lanes needed = 0;
    for_each<P::outputs, loader + 1>([&](auto number) {
      constexpr int i = decltype(number)::value;
      if constexpr (is_tap(i)) needed |= Lanes{words.template guarded<i>(parameters, live)} << place_of(i);
    });
    u64 first = address_of<loader>(parameters, offset + (lowest - lead));
    u32* const bits = words.template window<loader>();
#pragma unroll
    for (int k = 0; k < shift_slot; ++k) bits[k] = 0;
    if constexpr (!is_fixed) {
      bits[shift_slot] = first % word_bytes & ~(size - 1U);
      needed <<= bits[shift_slot] / size;
      first &= ~u64{word_bytes - 1};
    }
#pragma unroll
    for (int k = 0; k < word_count; ++k) {
      u64 address = first + k * word_bytes;
      if constexpr (P::operand(loader).tap.wraps) {
        const auto row = static_cast<Index>(parameters.extents[P::rank - 1].value);
        const int step = lowest - lead + k * width;
        const Index turn = step < 0 && start + step < 0 ? row : step > 0 && start + step >= row ? -row : 0;
        address = address_of<loader>(parameters, offset + step + turn);
      }
      if ((needed >> k * width & all_lanes<width>) != 0)
        load_aligned<word_bytes>(bits + k * word_bytes / 4, address);
    }
  }

  template <int i>
  static CUTWATER_INLINE void settle(u32* bits) {
    if constexpr (i == loader && !is_fixed)
      shift_down<size, word_bytes, (length * size + 3) / 4>(bits, bits[shift_slot]);
  }
};

}  // namespace cutwater::kernels
