#include "core/reports/suppressions.hpp"

#include <algorithm>
#include <sstream>

#include "core/formats/pattern.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"

namespace cutwater {
namespace {

constexpr std::size_t largest_suppressions = 1 << 20;

constexpr const char* report_kinds[] = {"absent_lane",
                                        "assert",
                                        "divergent_barrier",
                                        "invalid_address_space",
                                        "invalid_barrier",
                                        "invalid_free",
                                        "invalid_jump",
                                        "misaligned",
                                        "misuse",
                                        "out_of_bounds",
                                        "race",
                                        "read_only",
                                        "stack_overflow",
                                        "trap",
                                        "unsupported",
                                        "unwritten",
                                        "use_after_free"};

}  // namespace

Suppressions::Suppressions(const Settings& settings) {
  for (const std::string_view kind : split_at(settings.ignore, ',')) {
    if (!kind.empty()) add({std::string(kind)}, "The ignore setting (CUTWATER_IGNORE)");
  }
  if (settings.suppressions.empty()) return;
  std::string reason;
  const std::optional<std::string> text = read_file(settings.suppressions, largest_suppressions, reason);
  if (!text) {
    throw ValueError(cat("Cannot read ", settings.suppressions, ": ", reason,
                         ". Correct the suppressions setting (CUTWATER_SUPPRESSIONS), or unset it."));
  }
  int number = 0;
  for (const std::string_view line : split_at(without_byte_order_mark(*text), '\n')) {
    const std::string origin = cat(settings.suppressions, ':', ++number);
    std::istringstream words(std::string(line.substr(0, line.find('#'))));
    Rule rule;
    if (!(words >> rule.kind)) continue;
    if (std::string extra; words >> rule.kernel >> rule.place >> extra) {
      throw ValueError(
          cat(origin, " has more than a kind, a kernel and a place. Write * for a space in a name."));
    }
    add(std::move(rule), origin);
  }
}

void Suppressions::add(Rule rule, const std::string& origin) {
  if (std::ranges::none_of(report_kinds, [&](const char* kind) { return matches_pattern(rule.kind, kind); }))
    throw ValueError(
        cat(origin, " names no kind of report: \"", rule.kind, "\". Choose from: ", join(report_kinds), '.'));
  rules_.push_back(std::move(rule));
}

bool Suppressions::cover(const KernelFault::Site& site) const {
  return std::ranges::count(report_kinds, site.kind) != 0 &&
         std::ranges::any_of(rules_, [&](const Rule& rule) {
           return matches_pattern(rule.kind, site.kind) && matches_pattern(rule.kernel, site.kernel) &&
                  (matches_pattern(rule.place, site.file) ||
                   matches_pattern(rule.place, cat(site.file, ':', site.line)));
         });
}

}  // namespace cutwater
