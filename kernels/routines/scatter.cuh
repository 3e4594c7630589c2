#pragma once

// Writes at offsets that an earlier kernel has computed and checked.

#include "routines/scatter.hpp"
#include "words.cuh"

namespace cutwater::kernels {

CUTWATER_INLINE i64 offset_of(const Claims& claims, i64 index) {
  return *global_pointer<const i64>(claims.offsets + 8 * index);
}

/// The slot for `offset`, and its claim. `visit` gives a slot's claim, or 0 to settle for that slot.
template <class Visit>
CUTWATER_INLINE Pair<u32*, u32> find_slot(const Claims& claims, i64 offset, const Visit& visit) {
  const bool hashed = claims.hash_bits != 0;
  i64 distance = offset - claims.lowest;
  u64 slot = divide(distance, claims.step);
  if (hashed) slot = slot * 0x9e3779b97f4a7c15 >> (64 - claims.hash_bits);
  for (;; slot = (slot + 1) & ((u64{1} << claims.hash_bits) - 1)) {
    u32* const place = global_pointer<u32>(claims.slots + 4 * slot);
    const u32 claim = visit(place);
    if (!hashed || claim == 0 || offset_of(claims, claim - 1) == offset) return {place, claim};
  }
}

struct Claim {
  static constexpr int threads = ScatterParameters::threads;
  using Parameters = Claims;

  static CUTWATER_INLINE void run(const Claims& claims) {
    const i64 index = i64{blockIdx.x} * threads + threadIdx.x;
    const i64 offset = index < claims.count ? offset_of(claims, index) : nowhere;
    if (offset < nowhere / 2) return;
    const auto own = static_cast<u32>(index + 1);
    const auto take_if_free = [&](u32* slot) { return claims.hash_bits != 0 ? atomicCAS(slot, 0, own) : 0; };
    atomicMax(find_slot(claims, offset, take_if_free).first, own);
  }
};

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
    Item item{parameters.target, 0, nowhere, {}};
    if (number >= parameters.count) return item;
    u64 value = parameters.values;
#pragma unroll 1
    for (int axis = 0; axis < parameters.rank; ++axis) {
      const ScatterAxis& steps = parameters.axes[axis];
      const i64 rest = axis + 1 < parameters.rank ? divide(number, steps.length) : 0;
      item.target += number * steps.target;
      item.index += number * steps.index;
      value += number * steps.value;
      number = rest;
    }
    item.offset = offset_of(parameters.claims, item.index);
    load_aligned<Writer::size>(item.bits, value);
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
    for (int k = 0; k < unroll; ++k)
      items[k] = fetch(parameters, (i64{blockIdx.x} * unroll + k) * threads + threadIdx.x);
#pragma unroll
    for (int k = 0; k < unroll; ++k) wanted[k] = is_wanted(parameters.claims, items[k]);
#pragma unroll
    for (int k = 0; k < unroll; ++k) {
      if (wanted[k])
        Writer::write(items[k].target + items[k].offset * parameters.element_size, items[k].bits);
    }
  }
};

}  // namespace cutwater::kernels
