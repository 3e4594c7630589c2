#include "backend/cpu/lanes/movement.hpp"

#include <cstring>
#include <utility>

#include "backend/cpu/lanes/formula.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr std::array<u32, warp_size> lane_bits = [] {
  std::array<u32, warp_size> bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

template <class T>
void fill(std::byte* lanes, u64 base, u64 step, Range warps) {
  T first[warp_size];
  auto value = static_cast<T>(base);
  for (T& lane : first) lane = std::exchange(value, value + static_cast<T>(step));
  for (int warp = warps.first; warp < warps.end; ++warp) {
    T* output = reinterpret_cast<T*>(lanes) + warp * warp_size;
    const auto rise = static_cast<T>(step * warp * warp_size);
    for (int lane = 0; lane < warp_size; ++lane) output[lane] = first[lane] + rise;
  }
}

template <class T>
void blend(std::byte* lanes, Input source, const Mask& threads, Range warps) {
  for (int warp = warps.first; warp < warps.end; ++warp) {
    const u32 bits = threads.warps[warp];
    T* output = reinterpret_cast<T*>(lanes) + warp * warp_size;
    const T* input = source.warp<T>(warp);
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) {
      const T chosen = (bits & lane_bits[lane]) != 0 ? ~T{0} : 0;
      output[lane] = (input[lane] & chosen) | (output[lane] & ~chosen);
    }
  }
}

template <class T>
void broadcast(std::byte* warp, u64 value) {
  for (int lane = 0; lane < warp_size; ++lane) reinterpret_cast<T*>(warp)[lane] = static_cast<T>(value);
}

template <class T>
bool all_equal(const std::byte* lanes, u64 value, Range threads) {
  T differences = 0;
  for (int i = threads.first; i < threads.end; ++i)
    differences |= reinterpret_cast<const T*>(lanes)[i] ^ static_cast<T>(value);
  return differences == 0;
}

bool is_dense(const u32* offsets, u32 bytes) {
  if (offsets[warp_size - 1] - offsets[0] != (warp_size - 1) * bytes) return false;
  u32 uneven = 0;
  u32 expected = offsets[0];
  for (int lane = 0; lane < warp_size; ++lane, expected += bytes) uneven |= offsets[lane] ^ expected;
  return uneven == 0;
}

template <class T>
void scan(const AddressScan& request, Placement& placement) {
  const AddressScan in = request;
  const auto bias = static_cast<T>(in.displacement - in.start);
  const auto start = static_cast<u32>(in.start);
  // Not zero for an offset that is below zero, above the last, or misaligned.
  const auto flaw_of = [&](T wide_offset) {
    const auto offset = static_cast<u32>(wide_offset);
    return static_cast<u32>(u64{wide_offset} >> 32) | (offset | (in.last_offset - offset)) >> 31 |
           ((offset + start) & (in.bytes - 1));
  };
  u32 flaws[warp_size] = {};
  for (int warp = in.warps.first; warp < in.warps.end; ++warp) {
    const u32 bits = in.threads->warps[warp];
    const T* addresses = in.addresses.warp<T>(warp);
    u32* offsets = placement.offsets + warp * warp_size;
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) {
      const T offset = addresses[lane] + bias;
      offsets[lane] = static_cast<u32>(offset);
      flaws[lane] |= flaw_of(offset) & ((bits & lane_bits[lane]) != 0 ? ~u32{0} : 0);
    }
  }
  u32 any_flaw = 0;
  for (const u32 flaw : flaws) any_flaw |= flaw;
  for (int warp = in.warps.first; warp < in.warps.end; ++warp) {
    u32 bits = in.threads->warps[warp];
    for_each_bit(any_flaw != 0 ? bits : 0, [&](int lane) {
      if (flaw_of(in.addresses.warp<T>(warp)[lane] + bias) != 0) bits &= ~(1U << lane);
    });
    placement.threads.warps[warp] = bits;
    if (bits == whole_warp && is_dense(placement.offsets + warp * warp_size, in.bytes))
      placement.dense_warps |= 1U << warp;
  }
}

void collect(const std::byte* lanes, Range warps, Mask& threads) {
  for (int warp = warps.first; warp < warps.end; ++warp) {
    const u32* input = reinterpret_cast<const u32*>(lanes) + warp * warp_size;
    u32 bits = 0;
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) bits |= (0 - input[lane]) & lane_bits[lane];
    threads.warps[warp] = bits;
  }
}

void permute(std::byte* lanes, Input values, Input choices, const Mask& present, Range warps) {
  for (int warp = warps.first; warp < warps.end; ++warp) {
    u32 offered[warp_size];
    for (int lane = 0; lane < warp_size; ++lane) {
      offered[lane] =
          values.warp<u32>(warp)[lane] & ((present.warps[warp] & lane_bits[lane]) != 0 ? ~u32{0} : 0);
    }
    u32* output = reinterpret_cast<u32*>(lanes) + warp * warp_size;
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane)
      output[lane] = offered[choices.warp<u32>(warp)[lane] % warp_size];
  }
}

template <class T>
constexpr LaneLoops loops_for{versions_of<fill<T>>, versions_of<broadcast<T>>, versions_of<blend<T>>,
                              versions_of<all_equal<T>>, versions_of<scan<T>>};

template <class T, std::size_t... element>
struct Access {
  using Stored [[gnu::may_alias]] = T;
  static constexpr std::size_t count = sizeof...(element);

  static void load_dense(std::byte* const* registers, const std::byte* memory, Range warps) {
    Lane<T>* const lanes[] = {reinterpret_cast<Lane<T>*>(registers[element])...};
    const auto* stored = reinterpret_cast<const Stored*>(memory);
    for (std::ptrdiff_t warp = warps.first; warp < warps.end; ++warp, stored += warp_size * count) {
      CUTWATER_INDEPENDENT_LANES
      for (int lane = 0; lane < warp_size; ++lane) {
        ((lanes[element][warp * warp_size + lane] = stored[lane * count + element]), ...);
      }
    }
  }

  static void store_dense(const Input* registers, std::byte* memory, Range warps) {
    auto* stored = reinterpret_cast<Stored*>(memory);
    for (int warp = warps.first; warp < warps.end; ++warp, stored += warp_size * count) {
      const Lane<T>* const lanes[] = {registers[element].template warp<Lane<T>>(warp)...};
      CUTWATER_INDEPENDENT_LANES
      for (int lane = 0; lane < warp_size; ++lane) {
        ((stored[lane * count + element] = static_cast<T>(lanes[element][lane])), ...);
      }
    }
  }

  template <class Visit>
  static void for_each_lane(u32 bits, Visit visit) {
    if (bits != whole_warp) return for_each_bit(bits, visit);
#pragma GCC unroll 4
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  }

  static void gather(std::byte* const* registers, const std::byte* memory, const u32* offsets, int warp,
                     u32 bits) {
    Lane<T>* const lanes[] = {reinterpret_cast<Lane<T>*>(registers[element]) + warp * warp_size...};
    offsets += warp * warp_size;
    for_each_lane(bits, [&](int lane) {
      const auto* stored = reinterpret_cast<const Stored*>(memory + offsets[lane]);
      ((lanes[element][lane] = stored[element]), ...);
    });
  }

  static void scatter(const Input* registers, std::byte* memory, const u32* offsets, int warp, u32 bits) {
    const Lane<T>* const lanes[] = {registers[element].template warp<Lane<T>>(warp)...};
    offsets += warp * warp_size;
    for_each_lane(bits, [&](int lane) {
      auto* stored = reinterpret_cast<Stored*>(memory + offsets[lane]);
      ((stored[element] = static_cast<T>(lanes[element][lane])), ...);
    });
  }

  static constexpr AccessLoops loops{versions_of<load_dense>, versions_of<store_dense>, gather, scatter};
};

template <class T>
constexpr std::array<AccessLoops, 3> shapes_of{Access<T, 0>::loops, Access<T, 0, 1>::loops,
                                               Access<T, 0, 1, 2, 3>::loops};

}  // namespace

constexpr std::array<LaneLoops, 2> lane_loops{loops_for<u32>, loops_for<u64>};

constexpr Versions<void(const std::byte*, Range, Mask&)> collect_predicate = versions_of<collect>;

constexpr Versions<void(std::byte*, Input, Input, const Mask&, Range)> permute_lanes = versions_of<permute>;

const AccessLoops& access_loops(int bytes, int elements) {
  static constexpr std::array table{shapes_of<u8>, shapes_of<u16>, shapes_of<u32>, shapes_of<u64>};
  return table[std::countr_zero<u32>(bytes)][elements / 2];
}

}  // namespace cutwater::backend::cpu
