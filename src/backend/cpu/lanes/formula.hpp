#pragma once

// A formula is a pure function of one thread's values. `vectorised<f>` and `lane_by_lane<f>` make one from
// an ordinary C++ function, whose parameter types say how wide the lanes are and how to read them.

#include <bit>
#include <type_traits>
#include <utility>

#include "backend/cpu/lanes/value.hpp"
#include "backend/cpu/lanes/versions.hpp"

namespace cutwater::backend::cpu {

constexpr int most_sources = 5;

struct Affine {
  u64 base = 0;
  u64 step = 0;
};

/// Gives the result for `threads` in affine form, where it has one. No source is varying.
using Shortcut = bool(const Value* const* sources, Range threads, Affine& result);

struct Formula {
  u64 (*scalar)(const u64* arguments) = nullptr;
  /// Null unless it is vectorised. These run idle lanes too, so the function must take any bits.
  Versions<void(std::byte* output, const Input* inputs, Range warps)> loops{};
  Shortcut* shortcut = nullptr;
  bool wide = false;
  u8 wide_sources = 0;  ///< A bit for each.
};

template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
T from_lane(Lane<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
Lane<T> to_lane(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Lane<T>>(value);
  } else {
    return static_cast<Lane<T>>(value);
  }
}

template <class To, class From>
To converted(From value) {
  return static_cast<To>(value);
}

template <class Result, class... Arguments>
std::index_sequence_for<Arguments...> positions_of(Result (*)(Arguments...));

template <auto f, class Pointer = decltype(f), class Positions = decltype(positions_of(f))>
struct Lifted;

template <auto f, class Result, class... Arguments, std::size_t... position>
struct Lifted<f, Result (*)(Arguments...), std::index_sequence<position...>> {
  static constexpr bool wide = sizeof(Result) == 8;
  static constexpr u8 wide_sources = (((sizeof(Arguments) == 8 ? 1 : 0) << position) | ...);

  static u64 scalar(const u64* arguments) { return to_lane(f(from_lane<Arguments>(arguments[position])...)); }

  static void loop(std::byte* lanes, const Input* sources, Range warps) {
    const Input inputs[] = {{sources[position].lanes, sources[position].stride}...};
    auto* output = reinterpret_cast<Lane<Result>*>(lanes) + warps.first * warp_size;
    for (int warp = warps.first; warp < warps.end; ++warp, output += warp_size) {
      one_warp(output, inputs[position].template warp<Lane<Arguments>>(warp)...);
    }
  }

  static void one_warp(Lane<Result>* output, const Lane<Arguments>*... inputs) {
    CUTWATER_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane)
      output[lane] = to_lane(f(from_lane<Arguments>(inputs[lane])...));
  }
};

template <auto f, Shortcut* shortcut = nullptr>
inline constexpr Formula vectorised{Lifted<f>::scalar, versions_of<Lifted<f>::loop>, shortcut,
                                    Lifted<f>::wide, Lifted<f>::wide_sources};

/// For what is rare, or gains nothing from vectors.
template <auto f, Shortcut* shortcut = nullptr>
inline constexpr Formula lane_by_lane{
    Lifted<f>::scalar, {}, shortcut, Lifted<f>::wide, Lifted<f>::wide_sources};

}  // namespace cutwater::backend::cpu
