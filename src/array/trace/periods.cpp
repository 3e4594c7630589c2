#include "array/trace/periods.hpp"

namespace cutwater::detail {

std::optional<Repetition> find_repetition(std::span<const std::uint16_t> tokens) {
  const std::int64_t count = std::ssize(tokens);
  const std::int64_t anchor = count - count / 8;
  Repetition inner{};  // The longest that was too short, such as a loop inside a step.
  for (std::int64_t period = 1; 2 * period <= count; ++period) {
    // A multiple of its period repeats only as far as it does.
    if (inner.period != 0 && period % inner.period == 0 && 2 * period <= inner.end - inner.start) continue;
    Repetition found{anchor, anchor, period};
    while (found.start > period && tokens[found.start - 1] == tokens[found.start - 1 - period]) --found.start;
    while (found.end < count && tokens[found.end] == tokens[found.end - period]) ++found.end;
    found.start -= period;
    const std::int64_t length = found.end - found.start;
    if (length < 2 * period) continue;
    if (2 * length >= count) return found;
    if (length > inner.end - inner.start) inner = found;
  }
  return std::nullopt;
}

}  // namespace cutwater::detail
