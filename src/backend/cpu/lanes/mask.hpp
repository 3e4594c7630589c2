#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace cutwater::backend::cpu {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

constexpr int warp_size = 32;
constexpr int most_warps = 32;
constexpr int most_threads = warp_size * most_warps;
constexpr u32 whole_warp = ~u32{0};

/// Calls `visit` with the position of each set bit, from the lowest.
template <class Visit>
void for_each_bit(u32 bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// A set of the threads of one block. A thread's number in its block is also its lane in every register.
struct Mask {
  std::array<u32, most_warps> warps{};

  static Mask of_first(int threads) {
    Mask mask;
    for (int warp = 0; threads > 0; ++warp, threads -= warp_size) {
      mask.warps[warp] = threads >= warp_size ? whole_warp : (1U << threads) - 1;
    }
    return mask;
  }

  bool has(int thread) const { return (warps[thread / warp_size] >> thread % warp_size & 1U) != 0; }
  void add(int thread) { warps[thread / warp_size] |= 1U << thread % warp_size; }
  void remove(int thread) { warps[thread / warp_size] &= ~(1U << thread % warp_size); }

  bool any() const {
    u32 all = 0;
    for (const u32 bits : warps) all |= bits;
    return all != 0;
  }

  int count() const {
    int total = 0;
    for (const u32 bits : warps)
      total += bits == 0 ? 0 : bits == whole_warp ? warp_size : std::popcount(bits);
    return total;
  }

  /// The lowest and the highest thread. The set must not be empty.
  int first() const {
    int warp = 0;
    while (warps[warp] == 0) ++warp;
    return warp * warp_size + std::countr_zero(warps[warp]);
  }
  int last() const {
    int warp = most_warps - 1;
    while (warps[warp] == 0) --warp;
    return warp * warp_size + warp_size - 1 - std::countl_zero(warps[warp]);
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (int warp = 0; warp < most_warps; ++warp) {
      for_each_bit(warps[warp], [&](int lane) { visit(warp * warp_size + lane); });
    }
  }

  Mask& operator|=(const Mask& other) {
    for (int warp = 0; warp < most_warps; ++warp) warps[warp] |= other.warps[warp];
    return *this;
  }
  Mask& operator-=(const Mask& other) {
    for (int warp = 0; warp < most_warps; ++warp) warps[warp] &= ~other.warps[warp];
    return *this;
  }
  friend Mask operator-(Mask left, const Mask& right) { return left -= right; }
  friend Mask operator&(Mask left, const Mask& right) {
    for (int warp = 0; warp < most_warps; ++warp) left.warps[warp] &= right.warps[warp];
    return left;
  }
  friend bool operator==(const Mask&, const Mask&) = default;
};

}  // namespace cutwater::backend::cpu
