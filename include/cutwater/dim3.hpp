#pragma once

#include <concepts>
#include <cstdint>

namespace cutwater {

/// The size of a grid or a block, or a position in one. It is wide and signed so that a launch can
/// refuse a bad size instead of wrapping it.
struct Dim3 {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  constexpr Dim3() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X width, Y height = 1, Z depth = 1)
      : x(static_cast<std::int64_t>(width)),
        y(static_cast<std::int64_t>(height)),
        z(static_cast<std::int64_t>(depth)) {}

  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

}  // namespace cutwater
