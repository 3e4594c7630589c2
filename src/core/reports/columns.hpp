#pragma once

// What the forms of a KernelReport share.

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "cutwater/kernel_report.hpp"

namespace cutwater {

using CountedField = std::uint64_t LineCounts::*;

inline constexpr CountedField counted_fields[] = {&LineCounts::runs,
                                                  &LineCounts::global_requests,
                                                  &LineCounts::sectors,
                                                  &LineCounts::shared_requests,
                                                  &LineCounts::bank_conflicts,
                                                  &LineCounts::branches,
                                                  &LineCounts::divergent_branches};

/// A count, or its ratio to another.
struct Column {
  std::string_view title;
  CountedField count;
  CountedField per = nullptr;
  std::uint64_t most_sound_tenths = 0;  ///< A greater ratio is worth a look.

  std::uint64_t tenths(const LineCounts& line) const {
    return (10 * line.*count + line.*per / 2) / line.*per;
  }

  bool is_high(const LineCounts& line) const {
    return per != nullptr && line.*per != 0 && tenths(line) > most_sound_tenths;
  }

  std::string text(const LineCounts& line) const {
    if (line.*(per != nullptr ? per : count) == 0) return "";
    return per != nullptr ? cat(tenths(line) / 10, '.', tenths(line) % 10) : cat(line.*count);
  }
};

/// A warp that reads 16 neighbouring bytes a thread needs 16 sectors.
inline constexpr Column report_columns[] = {
    {"Warp runs", &LineCounts::runs},
    {"Global requests", &LineCounts::global_requests},
    {"Sectors each", &LineCounts::sectors, &LineCounts::global_requests, 160},
    {"Shared requests", &LineCounts::shared_requests},
    {"Conflicts each", &LineCounts::bank_conflicts, &LineCounts::shared_requests, 5},
    {"Branches", &LineCounts::branches},
    {"Share divergent", &LineCounts::divergent_branches, &LineCounts::branches, 2}};

/// Roughly the passes beyond those of a warp that reads neighbouring floats and stays together.
inline std::uint64_t waste_of(const LineCounts& line) {
  return line.sectors - std::min(line.sectors, 4 * line.global_requests) + line.bank_conflicts +
         line.divergent_branches;
}

inline std::size_t count_reached(std::span<const LineCounts> lines) {
  return lines.size() - std::ranges::count(lines, 0U, &LineCounts::runs);
}

inline std::string describe_coverage(std::span<const LineCounts> lines) {
  if (lines.empty()) return "No kernel with line information ran. Compile with -lineinfo.";
  return cat(count_reached(lines), " of ", lines.size(), " lines of device code ran.");
}

/// Calls `visit` with the lines of each file, which are next to each other.
template <class Visit>
void for_each_file(std::span<const LineCounts> lines, const Visit& visit) {
  while (!lines.empty()) {
    const auto end =
        std::ranges::find_if(lines, [&](const auto& line) { return line.file != lines[0].file; });
    visit(lines.first(end - lines.begin()));
    lines = {end, lines.end()};
  }
}

}  // namespace cutwater
