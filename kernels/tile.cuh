#pragma once

// Element-wise kernels in which some inputs run across the output's rows. A block copies one tile of each
// such input to shared memory as it lies, in aligned 16-byte words, whatever its element size and alignment.
// Threads then gather from there, compute, and write aligned words of the output.
//
// An element's place is the sum of two terms, one for its output run and one for its position in that run.
// Each block tabulates both, so the cost of an element does not grow with the rank.

#include "cursor.cuh"

namespace cutwater::kernels {

CUTWATER_INLINE void copy_to_shared(char* target, u64 address) {
#if __CUDA_ARCH__ >= 800
  const auto shared = static_cast<u32>(__cvta_generic_to_shared(target));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(address) : "memory");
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
    TileDigit digits[3 * P::rank];
  };

  const Parameters<P>& parameters;
  const Geometry& geometry;
  Offsets<P> origin = {};
  int input_steps = 0;  // This tile's length on the input axis, which is less at the array's edge.
  int output_steps = 0;

  template <class Expression>
  CUTWATER_INLINE void store(const Expression& expression) {
    locate_tile();
    for_each<1, P::operands>([&](auto i) { stage<decltype(i)::value>(); });
    const int runs = count(geometry.output_run_count, input_steps);
    const int length = geometry.positions_per_step * output_steps;
    tabulate_runs(runs);
    tabulate_positions(length);
    wait_for_copies();
    __syncthreads();

    const auto group = static_cast<int>(geometry.group.value);
    int last_run = runs - 1;
    const int items = (divide(last_run, geometry.group) + 1) * group * static_cast<int>(geometry.words.value);
#pragma unroll(P::unroll)
    for (int item = threadIdx.x; item < items; item += P::threads) {
      int run = item;
      int word = divide(run, geometry.group);
      run += group * divide(word, geometry.words);
      if (run < runs) write_word(run, word, length, expression);
    }
  }

 private:
  template <int i>
  static constexpr bool staged = P::operand(i).mode == Mode::staged;
  template <int i>
  static constexpr bool has_positions = staged<i> || P::operand(i).mode == Mode::indexed;

  /// A staged operand's tables hold bytes of shared memory; any other's hold elements of global memory.
  template <int i>
  using RunEntry = typename Choose<staged<i>, int, Index>::Type;
  template <int i>
  using Entry = typename Choose<staged<i>, u16, Index>::Type;

  template <class T>
  static CUTWATER_INLINE T* shared(int byte) {
    extern __shared__ uint4 memory[];
    return reinterpret_cast<T*>(reinterpret_cast<char*>(memory) + byte);
  }

  static CUTWATER_INLINE int count(const TileCount& rule, int steps) {
    return rule.fixed + rule.per_step * steps;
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
    input_steps = geometry.input_length;
    output_steps = geometry.output_length;
    for_each_digit(geometry.tiles, blockIdx.x, [&](const TileDigit& digit, int value) {
      const Index start = static_cast<Index>(value) * digit.weight;
      origin.step(parameters, digit.axis, start);
      const int steps =
          min(static_cast<Index>(parameters.extents[digit.axis].value) - start, Index{digit.weight});
      if (digit.axis == geometry.input_axis) input_steps = steps;
      if (digit.axis == geometry.output_axis) output_steps = steps;
    });
  }

  template <int i>
  CUTWATER_INLINE int byte_stride(int axis) const {
    constexpr int size = P::operand(i).size;
    return static_cast<int>(parameters.operands[i].strides[axis]) * size;
  }

  /// The bytes from an input run's first element to its lowest.
  template <int i>
  CUTWATER_INLINE int lowest() const {
    return geometry.operands[i].low + min(0, (input_steps - 1) * byte_stride<i>(geometry.input_axis));
  }

  template <int i>
  CUTWATER_INLINE int slot(u32 run) const {
    return run * geometry.operands[i].pitch + run / width * geometry.operands[i].skew;
  }

  template <int i>
  CUTWATER_INLINE void stage() const {
    if constexpr (staged<i>) {
      const TileOperand& place = geometry.operands[i];
      const int span = place.span + (input_steps - 1) * abs(byte_stride<i>(geometry.input_axis));
      const int items = count(geometry.input_run_count, output_steps) * static_cast<int>(place.words.value);
#pragma unroll 1
      for (int item = threadIdx.x; item < items; item += P::threads) {
        int word = item;
        const int run = divide(word, place.words);
        Offsets<P> offsets = origin;
        for_each_digit(geometry.input_runs, run, [&](const TileDigit& digit, int value) {
          offsets.step(parameters, digit.axis, value);
        });
        const u64 start = address_of<i>(parameters, offsets.of[i]) + lowest<i>();
        const int from_start = 16 * word - static_cast<int>(start % 16);
        if (from_start < span)
          copy_to_shared(shared<char>(place.data + slot<i>(run) + 16 * word), start + from_start);
      }
    }
  }

  CUTWATER_INLINE void tabulate_runs(int runs) const {
#pragma unroll 1
    for (int run = threadIdx.x; run < runs; run += P::threads) {
      Offsets<P> offsets = {};
      for_each_digit(geometry.output_runs, run,
                     [&](const TileDigit& digit, int value) { offsets.step(parameters, digit.axis, value); });
      for_each<0, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        constexpr int size = P::operand(i).size;
        shared<RunEntry<i>>(geometry.operands[i].run_table)[run] =
            staged<i> ? offsets.of[i] * size : origin.of[i] + offsets.of[i];
      });
    }
  }

  /// The tables reach a word further on each side, so that every lane of a word has an entry.
  CUTWATER_INLINE void tabulate_positions(int length) const {
    const int entries = min(static_cast<int>(geometry.period.value), length) + 2 * width;
#pragma unroll 1
    for (int entry = threadIdx.x; entry < entries; entry += P::threads) {
      Offsets<P> along = {};   // Within an input run.
      Offsets<P> across = {};  // From one input run to another.
      int input_run = 0;
      for_each_digit(geometry.positions, max(0, min(entry - width, length - 1)),
                     [&](const TileDigit& digit, int value) {
                       along.step(parameters, digit.axis, digit.weight == 0 ? value : 0);
                       across.step(parameters, digit.axis, digit.weight == 0 ? 0 : value);
                       input_run += value * digit.weight;
                     });
      for_each<1, P::operands>([&](auto number) {
        constexpr int i = decltype(number)::value;
        constexpr int size = P::operand(i).size;
        auto* table = shared<Entry<i>>(geometry.operands[i].position_table);
        if constexpr (staged<i>) {
          const u64 start = address_of<i>(parameters, origin.of[i] + across.of[i]) + lowest<i>();
          table[entry] = slot<i>(input_run) + static_cast<int>(start % 16) - lowest<i>() + along.of[i] * size;
        } else if constexpr (has_positions<i>) {
          table[entry] = along.of[i] + across.of[i];
        }
      });
    }
  }

  template <class Expression>
  CUTWATER_INLINE void write_word(int run, int word, int length, const Expression& expression) const {
    const Index first = shared<Index>(geometry.operands[0].run_table)[run];
    const int start = word * width - lanes_before(parameters, first);
    if (start >= length) return;
    const Mask live = live_lanes<width>(start, length);
    int entry = max(start, 0);
    const int periods = divide(entry, geometry.period);
    entry += min(start, 0) + width;

    Words<P> words;
    for_each<1, P::operands>([&](auto number) {
      constexpr int i = decltype(number)::value;
      const TileOperand& place = geometry.operands[i];
      const auto base = shared<RunEntry<i>>(place.run_table)[run];
      const Entry<i>* table = shared<Entry<i>>(place.position_table) + entry;
      if constexpr (staged<i>) {
        using Stored = Unsigned<P::operand(i).size>;
        const int from = place.data + base + periods * byte_stride<i>(geometry.output_axis);
#pragma unroll
        for (int j = 0; j < width; ++j) words.template set<i>(j, *shared<Stored>(from + table[j]));
      } else if constexpr (has_positions<i>) {
        const Index from =
            base + periods * static_cast<Index>(parameters.operands[i].strides[geometry.output_axis]);
        words.template fetch<i>(parameters, live, [&](int lane) { return from + table[lane]; });
      } else {
        constexpr int step = P::operand(i).mode == Mode::repeated ? 0 : 1;
        words.template fetch<i>(parameters, live, [&](int lane) { return base + (start + lane) * step; });
      }
    });
    settle(words);
    store_word(address_of<0>(parameters, first + start), 1, live, words, expression);
  }
};

}  // namespace cutwater::kernels
