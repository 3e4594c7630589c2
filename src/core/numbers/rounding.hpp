#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace cutwater {

/// How many groups of `by` hold `count`. The result has 64 bits, and is signed if `count` is.
template <std::integral Count>
constexpr auto divide_up(Count count, std::integral auto by) {
  using Wide = std::conditional_t<std::is_signed_v<Count>, std::int64_t, std::uint64_t>;
  const auto whole = static_cast<Wide>(count);
  const auto group = static_cast<Wide>(by);
  return whole / group + (whole % group > 0 ? 1 : 0);
}

/// The least multiple that is at least `value`, with the type that `divide_up` gives. It must fit.
constexpr auto round_up(std::integral auto value, std::integral auto multiple) {
  const auto groups = divide_up(value, multiple);
  return groups * static_cast<decltype(groups)>(multiple);
}

}  // namespace cutwater
