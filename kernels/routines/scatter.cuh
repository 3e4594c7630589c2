#pragma once

// Writes at offsets that an earlier kernel has computed and checked.

#include "routines/claims.cuh"
#include "routines/scatter.hpp"
#include "words.cuh"

namespace cutwater::kernels {

template <int bytes>
struct Store {
  static constexpr int size = bytes;
  static CUTWATER_INLINE void write(u64 address, const u32* bits) { store_aligned<size>(address, bits); }
};

template <class T>
struct Add {
  static constexpr int size = sizeof(T);

  static CUTWATER_INLINE void add_by_exchange(u64 address, T value) {
    for (Unsigned<size> expected = 1, seen = 0; seen != expected;) {
      expected = seen;
      seen = atomicCAS(global_pointer<Unsigned<size>>(address), expected,
                       to_bits(from_bits<T>(expected) + value));
    }
  }

  static CUTWATER_INLINE void write(u64 address, const u32* bits) {
    const T value = from_bits<T>(bits[0] | static_cast<u64>(bits[1]) << 32);
    if constexpr (is_same<T, double> && __CUDA_ARCH__ < 600) {
      add_by_exchange(address, value);
    } else if (!is_same<T, float> || !(value < 0x1p-100F && -value < 0x1p-100F)) {
      atomicAdd(global_pointer<T>(address), value);
    } else if (value != 0) {
      // The atomic sum takes subnormal numbers as zero. Beside a greater value, they are lost to rounding
      // anyway.
      add_by_exchange(address, value);
    }
  }
};

/// Where one piece lies along the axes.
struct ScatterPoint {
  u64 target;
  u64 value;
  i64 index;

  static CUTWATER_INLINE ScatterPoint of(const ScatterParameters& parameters, i64 number) {
    ScatterPoint point{parameters.target, parameters.values, 0};
#pragma unroll 1
    for (int axis = 0; axis < parameters.rank; ++axis) {
      const ScatterAxis& steps = parameters.axes[axis];
      const i64 rest = axis + 1 < parameters.rank ? divide(number, steps.length) : 0;
      point.target += number * steps.target;
      point.value += number * steps.value;
      point.index += number * steps.index;
      number = rest;
    }
    return point;
  }
};

CUTWATER_INLINE i64 piece_number(int item) {
  return (i64{blockIdx.x} * ScatterParameters::unroll + item) * ScatterParameters::threads + threadIdx.x;
}

/// Goes through the indices, and writes each one's values at its place.
template <class Writer>
struct Scatter {
  using Parameters = ScatterParameters;
  static constexpr int threads = Parameters::threads;
  static constexpr int unroll = Parameters::unroll;

  struct Item {
    u64 target;
    i64 index;
    i64 offset;
    u32 bits[4];
  };

  static CUTWATER_INLINE Item fetch(const Parameters& parameters, i64 number) {
    if (number >= parameters.count) return {0, 0, nowhere, {}};
    const ScatterPoint point = ScatterPoint::of(parameters, number);
    Item item{point.target, point.index, offset_of(parameters.claims, point.index), {}};
    load_aligned<Writer::size>(item.bits, point.value);
    return item;
  }

  static CUTWATER_INLINE bool is_wanted(const Claims& claims, const Item& item) {
    if (item.offset < nowhere / 2) return false;
    return claims.slots == 0 ||
           find_slot(claims, item.offset, [](const u32* slot) { return *slot; }).second == item.index + 1;
  }

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    Item items[unroll];
    bool wanted[unroll];
#pragma unroll
    for (int k = 0; k < unroll; ++k) items[k] = fetch(parameters, piece_number(k));
#pragma unroll
    for (int k = 0; k < unroll; ++k) wanted[k] = is_wanted(parameters.claims, items[k]);
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (wanted[k])
        Writer::write(items[k].target + items[k].offset * parameters.element_size, items[k].bits);
    }
  }
};

/// Goes through the places, and fetches the values of the index that claimed each. A narrow read at random
/// costs less than half of what a narrow write does. The axes' `index` counts slots.
template <int size>
struct FetchClaimed {
  using Parameters = ScatterParameters;
  static constexpr int threads = Parameters::threads;
  static constexpr int unroll = Parameters::unroll;

  static CUTWATER_INLINE void run(const Parameters& parameters) {
    ScatterPoint points[unroll];
    u32 claims[unroll] = {};
    u32 bits[unroll][4] = {};
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      points[k] = ScatterPoint::of(parameters, min(piece_number(k), parameters.count - 1));
      if (piece_number(k) < parameters.count)
        claims[k] = element_at<const u32>(parameters.claims.slots, points[k].index);
    }
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (claims[k] != 0)
        load_aligned<size>(bits[k], points[k].value + (claims[k] - 1) * parameters.value_step);
    }
    const i64 lowest = parameters.claims.lowest * parameters.element_size;
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (claims[k] != 0) store_aligned<size>(points[k].target + lowest, bits[k]);
    }
  }
};

}  // namespace cutwater::kernels
