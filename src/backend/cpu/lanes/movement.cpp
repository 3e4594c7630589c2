#include "backend/cpu/lanes/movement.hpp"

#include <cstring>
#include <utility>

#include "backend/cpu/lanes/formula.hpp"

namespace cutwater::backend::cpu {
namespace {

template <class T = u32>
constexpr std::array<T, warp_size> lane_bits = [] {
  std::array<T, warp_size> bits{};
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
      const T chosen = (bits & lane_bits<>[lane]) != 0 ? ~T{0} : 0;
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
  // One of these bits is set in `offset | last - offset` if the offset is below zero, too high or misaligned.
  const T flaw_bits = ~T{0} << 31 | (in.bytes - 1);
  const T last = in.last_offset & ~(in.bytes - 1);
  T flaws = static_cast<T>(in.start) & (in.bytes - 1);
  constexpr int width = 64 / sizeof(T);
  T lane_flaws[width] = {};
  for (int warp = in.warps.first; warp < in.warps.end; ++warp) {
    const u32 bits = in.threads->warps[warp];
    const T* addresses = in.addresses.warp<T>(warp);
    u32* offsets = &placement.offsets[warp * warp_size];
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) offsets[lane] = static_cast<u32>(addresses[lane] + bias);
    const auto note_flaws = [&](auto is_present) {
#pragma GCC unroll 4
      for (int first = 0; first < warp_size; first += width) {
        for (int lane = 0; lane < width; ++lane) {
          const T offset = addresses[first + lane] + bias;
          lane_flaws[lane] |= (offset | (last - offset)) & (is_present(first + lane) ? ~T{0} : 0);
        }
      }
    };
    if (bits == whole_warp) {
      note_flaws([](int /*lane*/) { return true; });
    } else {
      note_flaws([&](int lane) { return (bits & lane_bits<T>[lane]) != 0; });
    }
  }
  for (const T flaw : lane_flaws) flaws |= flaw;
  placement.complete = (flaws & flaw_bits) == 0;
  placement.dense_warps = 0;
  for (int warp = in.warps.first; warp < in.warps.end; ++warp) {
    u32 bits = in.threads->warps[warp];
    for_each_bit(placement.complete ? 0 : bits, [&](int lane) {
      const T offset = in.addresses.warp<T>(warp)[lane] + bias;
      if (offset > in.last_offset || ((offset + in.start) & (in.bytes - 1)) != 0) bits &= ~(1U << lane);
    });
    placement.lanes[warp] = bits;
    if (bits == whole_warp && is_dense(&placement.offsets[warp * warp_size], in.bytes))
      placement.dense_warps |= 1U << warp;
  }
}

void collect(const std::byte* lanes, Range warps, Mask& threads) {
  for (int warp = warps.first; warp < warps.end; ++warp) {
    const u32* input = reinterpret_cast<const u32*>(lanes) + warp * warp_size;
    u32 bits = 0;
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) bits |= (0 - input[lane]) & lane_bits<>[lane];
    threads.warps[warp] = bits;
  }
}

/// With AVX-512, two registers hold a warp, and one instruction chooses from both.
template <bool whole_vectors>
void choose(u32* output, const u32* offered, const u32* choices) {
#if __has_builtin(__builtin_shuffle)
  if constexpr (whole_vectors) {
    using Half [[gnu::vector_size(64), gnu::aligned(4)]] = u32;
    const auto* from = reinterpret_cast<const Half*>(offered);
    for (int half = 0; half < 2; ++half) {
      reinterpret_cast<Half*>(output)[half] =
          __builtin_shuffle(from[0], from[1], reinterpret_cast<const Half*>(choices)[half]);
    }
    return;
  }
#endif
#pragma GCC unroll 8
  for (int lane = 0; lane < warp_size; ++lane) output[lane] = offered[choices[lane] % warp_size];
}

template <bool whole_vectors>
void permute(std::byte* lanes, Input values, Input choices, const Mask& present, Range warps) {
  for (int warp = warps.first; warp < warps.end; ++warp) {
    u32 offered[warp_size];
    for (int lane = 0; lane < warp_size; ++lane) {
      offered[lane] =
          values.warp<u32>(warp)[lane] & ((present.warps[warp] & lane_bits<>[lane]) != 0 ? ~u32{0} : 0);
    }
    u32* output = reinterpret_cast<u32*>(lanes) + warp * warp_size;
    choose<whole_vectors>(output, offered, choices.warp<u32>(warp));
  }
}

template <class T>
constexpr LaneLoops loops_for{versions_of<fill<T>>, versions_of<broadcast<T>>, versions_of<blend<T>>,
                              versions_of<all_equal<T>>, versions_of<scan<T>>};

template <class T, std::size_t... element>
struct Access {
  using Stored [[gnu::may_alias]] = T;
  static constexpr std::size_t count = sizeof...(element);
  static constexpr std::size_t bytes = count * sizeof(T);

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
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  }

  // A whole warp's vectors move in one piece each, through a dense copy that vector loops take apart.
  static void gather(std::byte* const* registers, const std::byte* memory, const u32* offsets, int warp,
                     u32 bits) {
    offsets += warp * warp_size;
    if (count > 1 && bits == whole_warp) {
      alignas(64) std::byte dense[warp_size * bytes];
      for_each_lane(bits,
                    [&](int lane) { std::memcpy(dense + lane * bytes, memory + offsets[lane], bytes); });
      return load_dense(registers, dense, {warp, warp + 1});
    }
    Lane<T>* const lanes[] = {reinterpret_cast<Lane<T>*>(registers[element]) + warp * warp_size...};
    for_each_lane(bits, [&](int lane) {
      const auto* stored = reinterpret_cast<const Stored*>(memory + offsets[lane]);
      ((lanes[element][lane] = stored[element]), ...);
    });
  }

  template <class Step>
  static void load_each(std::byte* const* registers, const Stored* stored, Step step, Range warps) {
    Lane<T>* const lanes[] = {reinterpret_cast<Lane<T>*>(registers[element]) + warps.first * warp_size...};
    const s64 threads = s64{warps.end - warps.first} * warp_size;
    CUTWATER_INDEPENDENT_LANES
    for (s64 thread = 0; thread < threads; ++thread)
      ((lanes[element][thread] = stored[thread * step + s64{element}]), ...);
  }

  // With a constant step the loop takes vectors apart: for a reversed row, and for one channel of pixels.
  static void load_strided(std::byte* const* registers, const std::byte* memory, s64 step, Range warps) {
    const auto* stored = reinterpret_cast<const Stored*>(memory);
    step /= static_cast<s64>(sizeof(T));
    if constexpr (count == 1) {
      if (step == -1) return load_each(registers, stored, std::integral_constant<s64, -1>{}, warps);
      if (step == 2) return load_each(registers, stored, std::integral_constant<s64, 2>{}, warps);
      if (step == 3) return load_each(registers, stored, std::integral_constant<s64, 3>{}, warps);
      if (step == 4) return load_each(registers, stored, std::integral_constant<s64, 4>{}, warps);
    }
    load_each(registers, stored, step, warps);
  }

  static void scatter(const Input* registers, std::byte* memory, const u32* offsets, int warp, u32 bits) {
    offsets += warp * warp_size;
    if (count > 1 && std::popcount(bits) > 4) {
      alignas(64) std::byte dense[warp_size * bytes];
      store_dense(registers, dense, {warp, warp + 1});
      return for_each_lane(
          bits, [&](int lane) { std::memcpy(memory + offsets[lane], dense + lane * bytes, bytes); });
    }
    const Lane<T>* const lanes[] = {registers[element].template warp<Lane<T>>(warp)...};
    for_each_lane(bits, [&](int lane) {
      auto* stored = reinterpret_cast<Stored*>(memory + offsets[lane]);
      ((stored[element] = static_cast<T>(lanes[element][lane])), ...);
    });
  }

  static constexpr AccessLoops loops{versions_of<load_dense>, versions_of<store_dense>, versions_of<gather>,
                                     versions_of<load_strided>, versions_of<scatter>};
};

template <class T>
constexpr std::array<AccessLoops, 3> shapes_of{Access<T, 0>::loops, Access<T, 0, 1>::loops,
                                               Access<T, 0, 1, 2, 3>::loops};

}  // namespace

constexpr std::array<LaneLoops, 2> lane_loops{loops_for<u32>, loops_for<u64>};

constexpr Versions<void(const std::byte*, Range, Mask&)> collect_predicate = versions_of<collect>;

constexpr Versions<void(std::byte*, Input, Input, const Mask&, Range)> permute_lanes{
    versions_of<permute<false>>[portable], versions_of<permute<false>>[avx2],
    versions_of<permute<true>>[avx512]};

const AccessLoops& access_loops(int bytes, int elements) {
  static constexpr std::array table{shapes_of<u8>, shapes_of<u16>, shapes_of<u32>, shapes_of<u64>};
  return table[std::countr_zero<u32>(bytes)][elements / 2];
}

}  // namespace cutwater::backend::cpu
