#pragma once

// The order of elements, given only their bits, so that types of one size share a kernel.

#include "routines/blocks.cuh"
#include "routines/sort.hpp"

namespace cutwater::kernels {

template <int size>
struct Keys {
  using Element = Unsigned<size>;
  using Key = Bits<size>;

  static constexpr Key sign = Key{1} << (8 * size - 1);
  static constexpr Key last = sign | (sign - 1);

  /// Both zeros have one key, and every NaN has the last, whichever way the others run.
  static CUTWATER_INLINE Key of(Key bits, const KeyCoding& coding, bool floating) {
    bits ^= static_cast<Key>(coding.flip);
    if (!floating) return bits;
    const Key magnitude = bits & (sign - 1);
    if (magnitude > static_cast<Key>(coding.infinity)) return last;
    return bits >= sign ? sign - magnitude : sign + magnitude;
  }

  static CUTWATER_INLINE Key of(Key bits, const KeyCoding& coding) {
    return of(bits, coding, coding.infinity != 0);
  }
};

}  // namespace cutwater::kernels
