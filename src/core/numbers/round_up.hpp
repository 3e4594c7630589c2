#pragma once

#include <cstdint>

namespace cutwater {

/// For sizes and addresses. The result must fit.
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace cutwater
