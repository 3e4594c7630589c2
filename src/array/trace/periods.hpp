#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace cutwater::detail {

/// A stretch in which each token equals the one a period before it.
struct Repetition {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t period = 0;
  friend bool operator==(const Repetition&, const Repetition&) = default;
};

/// The repetition with the shortest period that has at least two periods, and covers at least half of the
/// tokens and some of their last eighth.
std::optional<Repetition> find_repetition(std::span<const std::uint16_t> tokens);

}  // namespace cutwater::detail
