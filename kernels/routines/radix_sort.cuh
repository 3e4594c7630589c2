#pragma once

// A stable sort of long rows, by one byte of the keys after another, from the lowest. One kernel counts the
// digits for all the passes. Each pass then reads and writes the row once: a block sorts its tile in shared
// memory, and learns where each digit's run belongs from the tiles before it (Adinets and Merrill,
// "Onesweep").
//
// `Count` holds the length of a row, with two bits to spare.

#include "routines/keys.cuh"

namespace cutwater::kernels {

/// The bits that digits are taken from. An integer's are not flipped, since it is cheaper to take the values
/// of a digit in another order.
template <int size, bool floating>
CUTWATER_INLINE Bits<size> digits_of(Bits<size> bits, const KeyCoding& coding) {
  return floating ? Keys<size>::of(bits, coding, true) : bits;
}

template <int size, bool floating, class Count>
struct CountDigits {
  using Parameters = RadixSortParameters;
  using Element = typename Keys<size>::Element;
  using Key = typename Keys<size>::Key;
  static constexpr int threads = counting_threads;
  static constexpr int items = 8;

  static CUTWATER_INLINE void run(const Parameters& p) {
    __shared__ u32 counts[size * digit_values];
    int block = blockIdx.x;
    const i64 row = divide(block, p.blocks);
    const u64 source = p.source + row * p.length * size;
    for (int i = threadIdx.x; i < size * digit_values; i += threads) counts[i] = 0;
    __syncthreads();

    const Key model = digits_of<size, floating>(element_at<const Element>(source, 0), p.coding);
    Key differences = 0;
    const i64 step = p.blocks.value * threads * items;
    for (i64 first = i64{block} * threads * items + threadIdx.x; first < p.length; first += step) {
      const int left = min(p.length - first, i64{threads * items});
      Key loaded[items] = {};
#pragma unroll
      for (int k = 0; k < items; ++k) {
        if (k * threads < left) loaded[k] = element_at<const Element>(source + first * size, k * threads);
      }
#pragma unroll
      for (int k = 0; k < items && k * threads < left; ++k) {
        const Key key = digits_of<size, floating>(loaded[k], p.coding);
        differences |= key ^ model;
#pragma unroll
        for (int pass = 0; pass < size; ++pass)
          atomicAdd(&counts[pass * digit_values + (key >> 8 * pass & 0xff)], 1);
      }
    }

    Count passes = 0;
#pragma unroll
    for (int pass = 0; pass < size; ++pass) {
      if (__syncthreads_or((differences >> 8 * pass & 0xff) != 0)) passes |= 1 << pass;
    }
    if (threadIdx.x == 0) atomicOr(&element_at<Count>(p.passes, row), passes);
    for (int i = threadIdx.x; i < size * digit_values; i += threads) {
      if (counts[i] != 0)
        atomicAdd(&element_at<Count>(p.counts, row * size * digit_values + i), Count{counts[i]});
    }
  }
};

/// What a tile tells later ones about one digit: first how many it holds, and then where their run ends.
///
/// A word's top two bits say which. They go on counting from one pass to the next, so that what the last pass
/// left reads as nothing yet, and the words are cleared only once.
template <class Count>
struct Progress {
  static constexpr int window = 4;
  static constexpr Count step = Count{1} << (8 * sizeof(Count) - 2);
  static constexpr Count counted = step;
  static constexpr Count placed = 2 * step;

  u64 address;
  Count nothing_yet;

  CUTWATER_INLINE void publish(Count stage, Count value) const {
    element_at<volatile Count>(address, 0) = nothing_yet + stage + value;
  }

  /// Where the run of the tile before this one ends. A row's first tile is only ever `placed`.
  ///
  /// Tiles start faster than one read returns, so several are read at once.
  CUTWATER_INLINE Count look_back(int earlier_tiles) const {
    Count sum = 0;
    for (int passed = 0;;) {
      Count words[window];
#pragma unroll
      for (int k = 0; k < window; ++k) {
        words[k] =
            element_at<volatile Count>(address, -i64{digit_values} * min(passed + k + 1, earlier_tiles));
      }
#pragma unroll
      for (int k = 0; k < window; ++k) {
        const Count word = words[k] - nothing_yet;
        if (word < counted) break;
        sum += word % step;
        if (word >= placed) return sum;
        ++passed;
      }
    }
  }
};

/// Picks out one pass's digit.
template <int size, bool floating>
struct Digit {
  KeyCoding coding;
  int pass;

  CUTWATER_INLINE u32 operator()(Bits<size> bits) const {
    const Bits<size> digits = digits_of<size, floating>(bits, coding);
    if constexpr (size == 8) {
      return __byte_perm(digits, digits >> 32, pass) & 0xff;
    } else {
      return __byte_perm(digits, 0, 0x4440 + pass);
    }
  }
};

/// One pass, in which each thread takes `items` elements.
template <int size, bool floating, class Count, bool with_positions, int items>
struct SortByDigit {
  using Parameters = RadixSortParameters;
  using Element = typename Keys<size>::Element;
  using Key = typename Keys<size>::Key;
  using Progress = kernels::Progress<Count>;
  static constexpr int block = radix_threads;
  static constexpr int threads = 2 * block;  ///< Limits the registers, so that two blocks are resident.
  static constexpr int warps = block / 32;
  static constexpr int tile = block * items;

  struct Shared {
    Digit<size, floating> digit_of;
    Count shifts[digit_values];  ///< From a place in the sorted tile to one in the row.
    /// A warp's count of a digit, and then its next place in the sorted tile.
    u32 cursors[warps][digit_values];
    Element elements[tile];
    Count positions[with_positions ? tile : 1];
  };
  static_assert(sizeof(Shared) <= radix_shared_bytes(size + (with_positions ? sizeof(Count) : 0), items));

  const Parameters& p;
  Shared& shared;
  i64 row;
  int tile_number;
  int count;
  int earlier_passes;
  int later_passes;

  /// The lanes whose digit is this one's, by a vote on each bit.
  static CUTWATER_INLINE u32 peers_of(u32 digit) {
    u32 alike[8];
#pragma unroll
    for (int bit = 0; bit < 8; ++bit) {
      asm volatile(
          "{ .reg .pred set;"
          "  setp.ne.u32 set, %1, 0;"
          "  vote.sync.ballot.b32 %0, set, -1;"
          "  @!set not.b32 %0, %0; }"
          : "=r"(alike[bit])
          : "r"(digit & 1 << bit));
    }
    // The assembler would join them two at a time, not three.
#pragma unroll
    for (int bit = 1; bit < 7; bit += 2) {
      asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(alike[0]) : "r"(alike[bit]), "r"(alike[bit + 1]));
    }
    return alike[0] & alike[7];
  }

  /// The passes that are left decide which buffer this one writes, so that the last writes the result.
  CUTWATER_INLINE u64 elements_before(int passes) const {
    return p.sorted[passes % 2] + row * p.length * size;
  }

  CUTWATER_INLINE u64 positions_before(int passes) const {
    return p.positions[passes % 2] + row * p.length * (passes % 2 == 0 ? sizeof(i64) : sizeof(Count));
  }

  /// A short tile is padded with the last key, which stays at its end.
  template <bool whole>
  CUTWATER_INLINE void load(Key (&elements)[items], Count (&positions)[items]) const {
    const int own = first_in_warp_order(items);
    const i64 first = i64{tile_number} * tile + own;
    const u64 source =
        earlier_passes == 0 ? p.source + row * p.length * size : elements_before(later_passes + 1);
    const Key padding = Keys<size>::last ^ static_cast<Key>(p.coding.flip);
#pragma unroll
    for (int k = 0; k < items; ++k) {
      elements[k] =
          whole || 32 * k < count - own ? element_at<const Element>(source + first * size, 32 * k) : padding;
      positions[k] = first + 32 * k;
    }
    if (!with_positions || earlier_passes == 0) return;
    const u64 moved = positions_before(later_passes + 1) + first * sizeof(Count);
#pragma unroll
    for (int k = 0; k < items; ++k) {
      if (whole || 32 * k < count - own) positions[k] = element_at<const Count>(moved, 32 * k);
    }
  }

  CUTWATER_INLINE void sort_tile(const Key (&elements)[items], const Count (&positions)[items]) const {
    u32* const cursors = shared.cursors[warp_number()];
    const auto digit_of = shared.digit_of;
    const u32 through_this_lane = 2 * earlier_lanes() + 1;
#pragma unroll
    for (int k = 0; k < items; ++k) {
      const u32 digit = digit_of(elements[k]);
      const u32 peers = peers_of(digit);
      const u32 next = cursors[digit] + __popc(peers & through_this_lane);
      __syncwarp();
      if (peers <= through_this_lane) cursors[digit] = next;
      __syncwarp();
      shared.elements[next - 1] = elements[k];
      if constexpr (with_positions) shared.positions[next - 1] = positions[k];
    }
  }

  template <bool whole, class Position>
  CUTWATER_INLINE void store() const {
    const auto digit_of = shared.digit_of;
    // A place is beyond this only if another thread has changed the row since it was counted.
    const Count last = p.length - 1;
    u64 target = elements_before(later_passes);
    u64 positions = positions_before(later_passes);
    asm("" : "+l"(target), "+l"(positions));  // Or they are worked out again for each element.
#pragma unroll(whole ? items : 1)
    for (int k = 0; k < items; ++k) {
      const int i = threadIdx.x + k * block;
      if (!whole && i >= count) break;
      const Element element = shared.elements[i];
      const Count place = min(shared.shifts[digit_of(element)] + i, last);
      element_at<Element>(target, place) = element;
      if constexpr (with_positions) element_at<Position>(positions, place) = shared.positions[i];
    }
  }

  CUTWATER_INLINE void sort() const {
    Key elements[items];
    Count positions[items];
    count == tile ? load<true>(elements, positions) : load<false>(elements, positions);

    // The later steps take this from memory. Seeing that it is the same, the compiler would keep every digit,
    // and spill registers.
    const Digit<size, floating> digit_of{p.coding, p.pass};
    if (threadIdx.x == 0) shared.digit_of = digit_of;

    // Counting before sorting lets later tiles know the counts early.
    u32* const cursors = shared.cursors[warp_number()];
#pragma unroll
    for (int k = 0; k < digit_values; k += 32) cursors[k + lane_number()] = 0;
    __syncwarp();
#pragma unroll
    for (const Key element : elements) atomicAdd(&cursors[digit_of(element)], 1);
    __syncthreads();

    // Each of the first threads looks after one value of the digit, in their order.
    const int digit = threadIdx.x ^ (floating ? 0 : digit_of(p.coding.flip));
    const bool has_digit = digit < digit_values;
    const Progress progress{
        p.progress + ((row * p.blocks.value + tile_number) * digit_values + digit) * sizeof(Count),
        earlier_passes * Progress::placed};
    const bool publishes = has_digit && tile_number + 1 < p.blocks.value;
    u32 total = 0;
    if (has_digit) {
#pragma unroll
      for (int warp = 0; warp < warps; ++warp) total += shared.cursors[warp][digit];
    }
    Count in_row = 0;
    if (tile_number == 0) {
      const i64 counted = (row * size + p.pass) * digit_values + digit;
      in_row = prefix_of_threads<block>(has_digit ? element_at<const Count>(p.counts, counted) : 0).before;
      __syncthreads();
    }
    if (publishes) progress.publish(tile_number == 0 ? Progress::placed : Progress::counted, in_row + total);
    const u32 in_tile = prefix_of_threads<block>(total).before;
    if (has_digit) {
      u32 next = in_tile;
#pragma unroll
      for (int warp = 0; warp < warps; ++warp) {
        const u32 in_warp = shared.cursors[warp][digit];
        shared.cursors[warp][digit] = next;
        next += in_warp;
      }
    }
    __syncthreads();

    sort_tile(elements, positions);
    if (has_digit && tile_number != 0) in_row = progress.look_back(tile_number);
    if (publishes) progress.publish(Progress::placed, in_row + total);
    if (has_digit) shared.shifts[digit] = in_row - in_tile;
    __syncthreads();
    if (with_positions && later_passes == 0) {
      count == tile ? store<true, i64>() : store<false, i64>();
    } else {
      count == tile ? store<true, Count>() : store<false, Count>();
    }
  }

  /// A digit that all of a row's keys share needs no pass, but the row must be copied at least once.
  static CUTWATER_INLINE void run(const Parameters& p) {
    extern __shared__ u64 shared[];
    int tile_number = take_ticket(p.tickets + p.pass * sizeof(Count));
    const i64 row = divide(tile_number, p.blocks);
    const u32 passes = max(static_cast<u32>(element_at<const Count>(p.passes, row)), 1U);
    if ((passes >> p.pass & 1) == 0) return;
    const int count = min(p.length - i64{tile_number} * tile, i64{tile});
    const int later = __popc(passes >> p.pass) - 1;
    const int earlier = __popc(passes) - later - 1;
    SortByDigit{p, *reinterpret_cast<Shared*>(shared), row, tile_number, count, earlier, later}.sort();
  }
};

}  // namespace cutwater::kernels
