#pragma once

// A word is the `P::width` neighbouring elements, or lanes, that a thread handles together: at most 16 bytes
// of any operand. A load touches only aligned words that hold a live lane, so it stays in mapped memory.

#include "indexing.cuh"

namespace cutwater::kernels {

/// One bit a lane, set for those that exist.
using Mask = u32;

template <int lanes>
constexpr Mask all_lanes = ~0U >> (32 - lanes);

/// The live lanes of the word at `start` in a row of `length`.
template <int width, class Index>
CUTWATER_INLINE Mask live_lanes(Index start, Index length) {
  const int first = static_cast<int>(max(Index{0}, min(-start, Index{width})));
  const int end = static_cast<int>(max(Index{0}, min(length - start, Index{width})));
  return ((1U << end) - 1) >> first << first;
}

/// Where single elements are gathered, the words that pass through once leave the caches to the table. On an
/// H100 that gains 1 to 5%.
template <class P>
constexpr bool streams = P::gathers && (P::rank == 1 || P::flat);

template <int bytes, bool once = false>
CUTWATER_INLINE void load_aligned(u32* bits, u64 address) {
  if constexpr (bytes == 16 && once) {
    asm volatile("ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(bits[0]), "=r"(bits[1]), "=r"(bits[2]), "=r"(bits[3])
                 : "l"(address)
                 : "memory");
  } else if constexpr (bytes == 16) {
    const uint4 word = *global_pointer<const uint4>(address);
    bits[0] = word.x, bits[1] = word.y, bits[2] = word.z, bits[3] = word.w;
  } else if constexpr (bytes == 8) {
    const uint2 word = *global_pointer<const uint2>(address);
    bits[0] = word.x, bits[1] = word.y;
  } else {
    bits[0] = *global_pointer<const Unsigned<bytes>>(address);
  }
}

/// Written in C++, a wide store is split up to share code with the narrow ones at a row's ends.
template <int bytes, bool once = false>
CUTWATER_INLINE void store_aligned(u64 address, const u32* bits) {
  if constexpr (bytes == 16 && once) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits[0]), "r"(bits[1]),
                 "r"(bits[2]), "r"(bits[3])
                 : "memory");
  } else if constexpr (bytes == 8 && once) {
    asm volatile("st.global.cs.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(bits[0]), "r"(bits[1]) : "memory");
  } else if constexpr (bytes == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits[0]), "r"(bits[1]),
                 "r"(bits[2]), "r"(bits[3])
                 : "memory");
  } else if constexpr (bytes == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(bits[0]), "r"(bits[1]) : "memory");
  } else {
    *global_pointer<Unsigned<bytes>>(address) = bits[0];
  }
}

/// Moves the first `count` registers' worth of elements down by `shift` bytes, less than an aligned word has.
template <int size, int word_bytes, int count>
CUTWATER_INLINE void shift_down(u32* bits, u32 shift) {
  constexpr int step = word_bytes / 8;
  if constexpr (4 * step >= size) {
#pragma unroll
    for (int k = 0; k < count + step; ++k) bits[k] = (shift & 4 * step) != 0 ? bits[k + step] : bits[k];
    shift_down<size, word_bytes / 2, count>(bits, shift);
  } else if constexpr (size < 4) {
#pragma unroll
    for (int k = 0; k < count; ++k) bits[k] = __funnelshift_r(bits[k], bits[k + 1], 8 * shift);
  }
}

/// It is in window.cuh.
template <class P, int loader>
struct Window;

/// One word of each operand, in registers. The compiler drops the loads of inputs that go unused.
template <class P>
class Words {
 public:
  using Index = typename P::Index;

  Mask existing;  ///< The lanes that are in the array.

  /// Starts loading operand `i`, whose lane j is at `offset_of(j)`. Call `settle` before `get`.
  template <int i, class OffsetOf>
  CUTWATER_INLINE void fetch(const Parameters<P>& parameters, Mask live, const OffsetOf& offset_of) {
    constexpr OperandClass operand = P::operand(i);
    constexpr int size = operand.size;
    if constexpr (operand.guards[0].position != 0) live = guarded<i>(parameters, live);
    memset(bits_[i], 0, sizeof bits_[i]);
    if constexpr (size == 0) {
#pragma unroll
      for (int j = 0; j < width; ++j) {
        const Index offset = counts<i> ? offset_of(0) + j : offset_of(operand.mode == Mode::repeated ? 0 : j);
        set<i>(j, parameters.operands[i].address + offset);
      }
    } else if constexpr (operand.mode == Mode::repeated) {
      if (live != 0) load_aligned<size>(bits_[i], address_of<i>(parameters, offset_of(0)));
    } else if constexpr (!packed<i>) {
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (live >> j & 1) load_aligned<size>(bits_[i] + 2 * j, address_of<i>(parameters, offset_of(j)));
      }
    } else if constexpr (shifted<i>) {
      fetch_both_sides<i>(parameters, reversed<i> ? __brev(live) >> (32 - width) : live, offset_of);
    } else if (live != 0) {
      load_aligned<width * size, streams<P>>(
          bits_[i], address_of<i>(parameters, offset_of(0) - (reversed<i> ? width - 1 : 0)));
    }
  }

  /// Those of the `live` lanes in which operand `i` exists. Its guards' positions have been fetched.
  template <int i>
  CUTWATER_INLINE Mask guarded(const Parameters<P>& parameters, Mask live) const {
    for_each<0, most_guards>([&](auto number) {
      constexpr Guard guard = P::operand(i).guards[decltype(number)::value];
      if constexpr (guard.position != 0) live &= lanes_in_range<guard.position>(parameters, guard.bounds);
    });
    return live;
  }

  /// The registers of the window that operand `i` loads. See window.cuh.
  template <int i>
  CUTWATER_INLINE u32* window() {
    return bits_[i];
  }

  /// Stands in for `fetch` where the operand is gathered, keeping the offsets until they can be moved.
  template <int i, class OffsetOf>
  CUTWATER_INLINE void postpone(const OffsetOf& offset_of) {
#pragma unroll
    for (int j = 0; j < width; ++j) set<i>(j, offset_of(j));
  }

  template <int i>
  CUTWATER_INLINE Index postponed(int lane) const {
    return joined(bits_[i] + 2 * lane);
  }

  /// The first use of what `fetch` loaded. It stands apart so that all of a thread's loads are in flight at
  /// once.
  template <int i>
  CUTWATER_INLINE void settle() {
    constexpr int size = P::operand(i).size;
    if constexpr (shifted<i>)
      shift_down<size, width * size, width * size / 4>(bits_[i], bits_[i][shift_slot]);
    if constexpr (P::operand(i).mode == Mode::tap)
      Window<P, P::operand(i).tap.loader>::template settle<i>(bits_[i]);
  }

  /// For an operand that is not loaded as whole words. An element of 16 bytes takes lanes 0 and 1.
  template <int i>
  CUTWATER_INLINE void set(int lane, u64 value) {
    bits_[i][2 * lane] = value;
    bits_[i][2 * lane + 1] = value >> 32;
  }

  /// The bits of one lane of output `i`.
  template <int i>
  CUTWATER_INLINE u32* output(int lane) {
    return bits_[i] + 2 * lane;
  }

  /// The register in which an aligned or shifted operand has a lane, among its neighbours.
  template <int i>
  CUTWATER_INLINE u32 holding(int lane) const {
    return bits_[i][lane * P::operand(i).size / 4];
  }

  template <class T, int i>
  CUTWATER_INLINE T get(int lane) const {
    constexpr Mode mode = P::operand(i).mode;
    constexpr int holder = mode == Mode::tap ? P::operand(i).tap.loader : i;
    int j = reversed<i> ? width - 1 - lane : mode == Mode::repeated ? 0 : lane;
    if constexpr (mode == Mode::tap) j += Window<P, holder>::place_of(i);
    const int byte = j * (packed<i> || mode == Mode::tap ? sizeof(T) : 8);
    const u32* bits = bits_[holder] + byte / 4;
    if constexpr (sizeof(T) == 16) {
      return {from_bits<double>(joined(bits)), from_bits<double>(joined(bits + 2))};
    } else if constexpr (sizeof(T) == 8) {
      return from_bits<T>(joined(bits));
    } else {
      return from_bits<T>(bits[0] >> 8 * (byte % 4));
    }
  }

 private:
  static constexpr int width = P::width;
  static constexpr int shift_slot = 8;

  template <int i>
  static constexpr bool counts = P::operand(i).size == 0 && P::operand(i).mode == Mode::aligned;
  template <int i>
  static constexpr bool packed = P::operand(i).size != 0 && P::operand(i).mode <= Mode::reversed_shifted;
  template <int i>
  static constexpr bool reversed = P::operand(i).mode == Mode::reversed
                                   || P::operand(i).mode == Mode::reversed_shifted;
  template <int i>
  static constexpr bool shifted = P::operand(i).mode == Mode::shifted
                                  || P::operand(i).mode == Mode::reversed_shifted;

  static CUTWATER_INLINE u64 joined(const u32* bits) { return bits[0] | static_cast<u64>(bits[1]) << 32; }

  /// It works from the twin's address where it can, so that the compiler finds the shift once for them both.
  template <int i, class OffsetOf>
  CUTWATER_INLINE void fetch_both_sides(const Parameters<P>& parameters, Mask live,
                                        const OffsetOf& offset_of) {
    constexpr OperandClass operand = P::operand(i);
    constexpr int guide = operand.in_phase ? operand.twin : i;
    constexpr int bytes = width * operand.size;
    const auto word_at = [&](u64 address) {
      return (address & ~u64{bytes - 1}) +
             (parameters.operands[i].address - parameters.operands[guide].address);
    };
    const u64 address = address_of<guide>(parameters, offset_of(0) - (reversed<i> ? width - 1 : 0));
    const u32 shift = address % bytes & ~(operand.size - 1);
    const int in_first = width - shift / operand.size;
    // A rolled row may wrap round between the two words.
    const bool may_wrap = operand.rolled != 0 && !reversed<i>;
    const u64 second =
        may_wrap ? word_at(address_of<guide>(parameters, offset_of(width - 1))) : word_at(address) + bytes;
    if ((live & ((1U << in_first) - 1)) != 0) load_aligned<bytes>(bits_[i], word_at(address));
    if (live >> in_first != 0) load_aligned<bytes>(bits_[i] + bytes / 4, second);
    bits_[i][shift_slot] = shift;
  }

  template <int guard>
  CUTWATER_INLINE Mask lanes_in_range(const Parameters<P>& parameters, int bounds) const {
    const Index first = scalar<Index>(parameters, bounds);
    const Index end = scalar<Index>(parameters, bounds + 1);
    if constexpr (counts<guard>) return live_lanes<width>(get<Index, guard>(0) - first, end - first);
    Mask inside = 0;
#pragma unroll
    for (int j = 0; j < width; ++j) {
      const Index position = get<Index, guard>(j);
      inside |= position >= first && position < end ? 1U << j : 0;
    }
    return inside;
  }

  u32 bits_[P::operands][P::has_windows ? 33 : 2 * width > shift_slot ? 2 * width : shift_slot + 1];
};

/// What a generated expression sees: one element of each operand.
template <class P>
struct Element {
  Words<P>& words;
  int lane;
};

template <class T, int i, class P>
CUTWATER_INLINE T get(const Element<P>& x) {
  return x.words.template get<T, i>(x.lane);
}

// Parts of a concatenation whose elements are narrow are joined a register at a time. The lanes of a register
// all write the same steps, which the compiler takes once.

template <int i, class P>
CUTWATER_INLINE u32 holding(const Element<P>& x) {
  return x.words.template holding<i>(x.lane);
}

/// The lanes of `first` in which operand `position` is less than `end`, and the rest of `second`.
template <class T, int position, class P>
CUTWATER_INLINE u32 splice(const Element<P>& x, typename P::Index end, u32 first, u32 second) {
  using Index = typename P::Index;
  constexpr int size = sizeof(T);
  const Index lanes = max(Index{0}, min(end - x.words.template get<Index, position>(0), Index{P::width}));
  const int bits = 8 * size * static_cast<int>(lanes) - x.lane * size / 4 * 32;
  u32 mask = __funnelshift_lc(~0U, 0, max(bits, 0));
  // This is `first & mask | second & ~mask`, which the compiler would take apart into bytes again.
  asm("lop3.b32 %0, %0, %1, %2, 0xca;" : "+r"(mask) : "r"(first), "r"(second));
  return mask;
}

template <class T, class P>
CUTWATER_INLINE T lane_in(const Element<P>& x, u32 bits) {
  return from_bits<T>(bits >> 8 * (x.lane * sizeof(T) % 4));
}

template <class P>
CUTWATER_INLINE bool is_live(const Element<P>& x) {
  return (x.words.existing >> x.lane & 1) != 0;
}

/// Writes the bytes of an aligned word from `first` up to `end`, one of which is the word's own edge, as at
/// most one piece of each size.
template <int size, int bytes>
CUTWATER_INLINE void store_edge(u64 address, const u32 (&bits)[4], u32 first, u32 end) {
  if constexpr (size < bytes) {
    const u32 count = end - first;
    const u32 larger = count & ~(2 * size - 1);  // The larger pieces lie nearer to the word's edge.
    const u32 offset = first == 0 ? larger : bytes - larger - size;
    const bool upper = bytes > 8 && (offset & 8) != 0;
    const u32 low = upper ? bits[2] : bits[0];
    const u32 high = upper ? bits[3] : bits[1];
    const u32 piece[] = {(bytes > 4 && (offset & 4) != 0 ? high : low) >> 8 * (offset & 3 & ~(size - 1U)),
                         high};
    if ((count & size) != 0) store_aligned<size>(address + offset, piece);
    store_edge<2 * size, bytes>(address, bits, first, end);
  }
}

template <class T>
CUTWATER_INLINE void split(T value, u32* bits) {
  if constexpr (sizeof(T) == 16) {
    split(value.real, bits);
    split(value.imag, bits + 2);
  } else {
    bits[0] = to_bits(value);
    if constexpr (sizeof(T) == 8) bits[1] = to_bits(value) >> 32;
  }
}

/// Gives output `i` its value for this element. It stays in registers until `store_word`.
template <int i, class P, class T>
CUTWATER_INLINE void put(const Element<P>& x, T value) {
  split(value, x.words.template output<i>(x.lane));
}

/// As `put`, for an aligned output. The first of a register's lanes brings them all.
template <int i, class P>
CUTWATER_INLINE void put_register(const Element<P>& x, u32 bits) {
  *x.words.template output<i>(x.lane) = x.lane * P::operand(i).size % 4 == 0 ? bits : 0;
}

template <class P, class Expression>
CUTWATER_INLINE void for_each_lane(Words<P>& words, const Expression& expression) {
#pragma unroll
  for (int j = 0; j < P::width; ++j) expression(Element<P>{words, j});
}

/// It is in quick.cuh.
template <class P, class Expression, class... Result>
CUTWATER_INLINE void compute_quickly(Words<P>& words, Mask live, const Expression& expression,
                                     Result*... results);

/// Writes the live lanes of one word of output `i`. `step` is for an output that is not `aligned`.
template <int i, class P>
CUTWATER_INLINE void store_word(u64 address, i64 step, Mask live, Words<P>& words) {
  constexpr int size = P::operand(i).size;
  constexpr int width = P::width;
  constexpr bool aligned = P::operand(i).mode == Mode::aligned;
  u32 bits[4] = {};
#pragma unroll
  for (int j = 0; aligned && j < width; ++j) {
#pragma unroll
    for (int k = 0; 4 * k < size; ++k)
      bits[j * size / 4 + k] |= words.template output<i>(j)[k] << 8 * (j * size % 4);
  }
  if constexpr (aligned && (P::fills_words || width == 1)) {
    if (live != 0) store_aligned<width * size>(address, bits);
  } else if (aligned && live == all_lanes<width>) {
    store_aligned<width * size, streams<P>>(address, bits);
  } else if (aligned && width > 4 && (live & (1U | 1U << (width - 1))) != 0) {
    store_edge<size, width * size>(address, bits, (__ffs(live) - 1) * size, (32 - __clz(live)) * size);
  } else if (live != 0) {
#pragma unroll
    for (int j = 0; j < width; ++j) {
      const u32 narrow = aligned ? bits[j * size / 4] >> 8 * (j * size % 4) : *words.template output<i>(j);
      if (live >> j & 1)
        store_aligned<size>(address + j * (aligned ? 1 : step) * size,
                            size < 4 ? &narrow : words.template output<i>(j));
    }
  }
}

/// Writes one word of outputs that all have it at the same `offset`, with its lanes side by side.
template <class P>
CUTWATER_INLINE void store_words(const Parameters<P>& parameters, typename P::Index offset, Mask live,
                                 Words<P>& words) {
  for_each<0, P::outputs>([&](auto number) {
    constexpr int i = decltype(number)::value;
    store_word<i>(address_of<i>(parameters, offset), 1, live, words);
  });
}

/// How many elements of the first output come before the one at `offset`, in an aligned `grain` of them.
template <class P>
CUTWATER_INLINE int elements_before(const Parameters<P>& parameters, typename P::Index offset,
                                    int grain = P::width) {
  constexpr int size = P::operand(0).size;
  return (static_cast<u32>(parameters.operands[0].address) / size + static_cast<u32>(offset)) & (grain - 1);
}

}  // namespace cutwater::kernels
