#pragma once

#include <string>
#include <vector>

#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater {

/// The reports that the settings `ignore` and `suppressions` switch off.
class Suppressions {
 public:
  /// Throws ValueError for a kind that does not exist, or a file that cannot be read.
  explicit Suppressions(const Settings& settings);

  bool cover(const KernelFault::Site& site) const;

 private:
  /// Each part is a shell's pattern.
  struct Rule {
    std::string kind;
    std::string kernel = "*";
    std::string place = "*";
  };

  void add(Rule rule, const std::string& origin);

  std::vector<Rule> rules_;
};

/// Those of the settings in force.
std::shared_ptr<const Suppressions> suppressions();

}  // namespace cutwater
