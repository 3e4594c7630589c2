#pragma once

// Element-wise kernels in which some inputs run across the output's rows. A block copies one tile of each
// such input to shared memory as it lies, in aligned 16-byte words, whatever its element size and alignment.
// Its strides there equal its strides in global memory, modulo 16, so aligned words land on aligned words.
// Threads then gather from there, compute, and write aligned words of the output. Several outputs have the
// same strides, and "the output" is the first of them.
//
// An element's place is the sum of two terms, one for its output run and one for its position in that run.
// Each block tabulates both, and its input runs, so the cost of an element does not grow with the rank.
//
// A sector of the output that two blocks write a part each of costs many times a whole one. So where runs do
// not start on sectors, tiles overlap, and each run is moved back to the start of its first sector.

#include "cursor.cuh"

namespace cutwater::kernels {

CUTWATER_INLINE void copy_to_shared(char* target, u64 address) {
#if __CUDA_ARCH__ >= 800
  const auto shared = static_cast<u32>(__cvta_generic_to_shared(target));
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(shared), "l"(address) : "memory");
#else
  *reinterpret_cast<uint4*>(target) = *global_pointer<const uint4>(address);
#endif
}

CUTWATER_INLINE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

template <class P>
struct Tile {
  using Index = typename P::Index;
  static constexpr int width = P::width;

  struct Geometry : TileGeometry {
    TileOperand operands[P::operands];
    int shared_strides[P::operands][P::rank];  ///< The output's count positions.
    TileDigit digits[3 * P::rank];
  };

  const Parameters<P>& parameters;
  const Geometry& geometry;
  Offsets<P> origin = {};
  int cut_lengths[2] = {};
  int shared_positions = 0;  ///< Those that the tile before also reads.

  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) {
    locate_tile();
    tabulate_sources();
    __syncthreads();
    for_each<P::outputs, P::operands>([&](auto i) { stage<decltype(i)::value>(); });
    const int length = geometry.positions_per_step * length_on(geometry.output_axis, geometry.output_length);
    tabulate_runs();
    tabulate_positions();
    wait_for_copies();
    __syncthreads();

    const int items = geometry.output_run_count * static_cast<int>(geometry.words.value);
#pragma unroll 1
    for (int item = threadIdx.x; item < items; item += P::threads) {
      int run = item;
      int word = divide(run, geometry.group);
      run += static_cast<int>(geometry.group.value) * divide(word, geometry.words);
      write_word(run, word, length, expression);
    }
  }

 private:
  /// In the output's table, a run that lies beyond the array's edge.
  static constexpr Index no_run = -1;

  template <int i>
  static constexpr bool staged = P::operand(i).mode == Mode::staged;
  template <int i>
  static constexpr bool has_positions = staged<i> || P::operand(i).mode == Mode::indexed;

  /// A staged operand's tables hold bytes of shared memory; any other's hold elements of global memory.
  template <int i>
  using RunEntry = typename Choose<staged<i>, int, Index>::Type;
  template <int i>
  using Entry = typename Choose<staged<i>, u16, Index>::Type;

  /// The aligned words that hold an input run. Places count words too.
  struct alignas(2 * sizeof(Index)) Source {
    Index from;  ///< Beside the word of the operand's `address`.
    u16 to;
    u16 words;
  };

  template <class T>
  static CUTWATER_INLINE T* shared(int byte) {
    extern __shared__ uint4 memory[];
    return reinterpret_cast<T*>(reinterpret_cast<char*>(memory) + byte);
  }

  /// Calls `visit(digit, value)` for each digit of `number`, fastest first. The last takes all that is left.
  template <class Visit>
  CUTWATER_INLINE void for_each_digit(const DigitRange& range, int number, const Visit& visit) const {
#pragma unroll 1
    for (int d = range.first; d < range.end - 1; ++d) {
      const int rest = divide(number, geometry.digits[d].radix);
      visit(geometry.digits[d], number);
      number = rest;
    }
    if (range.first < range.end) visit(geometry.digits[range.end - 1], number);
  }

  CUTWATER_INLINE void locate_tile() {
    for_each_digit(geometry.tiles, blockIdx.x, [&](const TileDigit& digit, int value) {
      const int back = digit.axis == geometry.output_axis && value != 0 ? geometry.overlap : 0;
      const Index start = static_cast<Index>(value) * digit.length - back;
      origin.step(parameters, digit.axis, start);
      shared_positions += back * geometry.positions_per_step;
      const int length =
          min(static_cast<Index>(parameters.extents[digit.axis].value) - start, Index{digit.length + back});
      if (digit.axis == geometry.cut_axes[0]) cut_lengths[0] = length;
      if (digit.axis == geometry.cut_axes[1]) cut_lengths[1] = length;
    });
  }

  /// This tile's length on an axis where a whole tile has `length`.
  CUTWATER_INLINE int length_on(int axis, int length) const {
    return axis == geometry.cut_axes[0]   ? cut_lengths[0]
           : axis == geometry.cut_axes[1] ? cut_lengths[1]
                                          : length;
  }

  /// A point of the tile: each operand's offset in elements, or a staged operand's in bytes of shared memory.
  struct Point {
    Offsets<P> global = {};
    int bytes[P::operands] = {};
    int position = 0;
    bool inside = true;
  };

  CUTWATER_INLINE Point locate(const DigitRange& range, int number) const {
    Point point;
    for_each_digit(range, number, [&](const TileDigit& digit, int value) {
      point.global.step(parameters, digit.axis, value);
      const int words = digit.axis == geometry.skewed_axis ? static_cast<u32>(value) / width : 0;
#pragma unroll
      for (int i = P::outputs; i < P::operands; ++i) {
        point.bytes[i] += value * geometry.shared_strides[i][digit.axis] + words * geometry.operands[i].skew;
      }
      point.position += value * geometry.shared_strides[0][digit.axis];
      point.inside = point.inside && value < length_on(digit.axis, digit.length);
    });
    return point;
  }

  template <int i>
  CUTWATER_INLINE int first_element() const {
    return geometry.operands[i].data + static_cast<int>(address_of<i>(parameters, origin.of[i]) % 16);
  }

  template <int i>
  CUTWATER_INLINE Source source_of(const Point& run) const {
    const TileOperand& place = geometry.operands[i];
    const int extent = (length_on(geometry.input_axis, geometry.input_length) - 1) *
                       geometry.shared_strides[i][geometry.input_axis];
    const int lowest = place.low + min(extent, 0);
    const int start = first_element<i>() + lowest + run.bytes[i];
    const u64 address = address_of<i>(parameters, origin.of[i] + run.global.of[i]) + lowest;
    const bool needed = run.inside && run.position >= shared_positions - geometry.reach;
    return {static_cast<Index>((address >> 4) - (parameters.operands[i].address >> 4)),
            static_cast<u16>(start >> 4),
            static_cast<u16>(needed ? ((start & 15) + place.span + abs(extent) + 15) >> 4 : 0)};
  }

  CUTWATER_INLINE void tabulate_sources() const {
#pragma unroll 1
    for (int run = threadIdx.x; run < geometry.input_run_count; run += P::threads) {
      const Point point = locate(geometry.input_runs, run);
      for_each<P::outputs, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        if constexpr (staged<i>) shared<Source>(geometry.operands[i].source_table)[run] = source_of<i>(point);
      });
    }
  }

  template <int i>
  CUTWATER_INLINE void stage() const {
    if constexpr (staged<i>) {
      const TileOperand& place = geometry.operands[i];
      const int items = geometry.input_run_count * static_cast<int>(place.words.value);
#pragma unroll 1
      for (int item = threadIdx.x; item < items; item += P::threads) {
        int word = item;
        const Source source = shared<Source>(place.source_table)[divide(word, place.words)];
        if (word < source.words) {
          copy_to_shared(shared<char>(16 * (source.to + word)),
                         (parameters.operands[i].address & ~u64{15}) + 16 * i64{source.from + word});
        }
      }
    }
  }

  CUTWATER_INLINE void tabulate_runs() const {
#pragma unroll 1
    for (int run = threadIdx.x; run < geometry.output_run_count; run += P::threads) {
      const Point point = locate(geometry.output_runs, run);
      for_each<0, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        RunEntry<i>& entry = shared<RunEntry<i>>(geometry.operands[i].run_table)[run];
        if constexpr (staged<i>) {
          entry = first_element<i>() + point.bytes[i] - geometry.operands[i].data;
        } else if constexpr (i == 0 || i >= P::outputs) {
          entry = i != 0 || point.inside ? origin.of[i] + point.global.of[i] : no_run;
        }
      });
    }
  }

  template <int i>
  CUTWATER_INLINE Entry<i>* position_entry(u32 entry) const {
    return shared<Entry<i>>(geometry.operands[i].position_table) +
           (entry / width * position_row_entries(width) + entry % width);
  }

  /// The tables reach a word further on each side, so that every lane of a word has an entry.
  CUTWATER_INLINE void tabulate_positions() const {
#pragma unroll 1
    for (int entry = threadIdx.x; entry < static_cast<int>(geometry.period.value) + 2 * width;
         entry += P::threads) {
      const Point point = locate(geometry.positions, max(0, entry - width));
      for_each<P::outputs, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        if constexpr (has_positions<i>) {
          const Entry<i> value = staged<i> ? geometry.operands[i].data + point.bytes[i] : point.global.of[i];
          *position_entry<i>(entry) = value;
          if (entry >= width) position_entry<i>(entry - width)[width] = value;
        }
      });
    }
  }

  template <class Expression>
  CUTWATER_INLINE void write_word(int run, int word, int length, const Expression& expression) const {
    const Index first = shared<Index>(geometry.operands[0].run_table)[run];
    const int before = elements_before(parameters, first + shared_positions, geometry.grain);
    const int start = shared_positions - before + word * width;
    const bool owned = (word * width | (geometry.grain - 1)) - before < geometry.owned;
    if (first == no_run || !owned || start <= -width || start >= length) return;
    const Mask live = live_lanes<width>(start, length);
    int entry = max(start, 0);
    const int periods = divide(entry, geometry.period);
    entry += min(start, 0) + width;

    Words<P> words;
    words.existing = live;
    for_each<P::outputs, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      const TileOperand& place = geometry.operands[i];
      const auto base = shared<RunEntry<i>>(place.run_table)[run];
      const Entry<i>* table = position_entry<i>(entry);
      if constexpr (staged<i>) {
        const int from = base + periods * place.period;
        if constexpr (P::operand(i).size == 16) {
          const ulonglong2 halves = *shared<ulonglong2>(from + table[0]);
          words.template set<i>(0, halves.x);
          words.template set<i>(1, halves.y);
        } else {
          using Stored = Unsigned<P::operand(i).size>;
#pragma unroll
          for (int j = 0; j < width; ++j) words.template set<i>(j, *shared<Stored>(from + table[j]));
        }
      } else if constexpr (has_positions<i>) {
        const auto step = static_cast<Index>(parameters.operands[i].strides[geometry.output_axis]);
        const Index from = base + periods * geometry.steps_per_period * step;
        words.template fetch<i>(parameters, live, [&](int lane) { return from + table[lane]; });
      } else {
        constexpr int step = P::operand(i).mode == Mode::repeated ? 0 : 1;
        words.template fetch<i>(parameters, live, [&](int lane) { return base + (start + lane) * step; });
      }
    });
    settle(words);
    for_each_lane(words, expression);
    store_words(parameters, first + start, live, words);
  }
};

}  // namespace cutwater::kernels
