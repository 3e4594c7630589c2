#pragma once

#include <string>
#include <vector>

namespace cutwater::ptx {

struct Linked {
  std::string text;
  std::vector<std::string>
      undefined;  ///< What is declared `.extern`, and that neither a unit nor a GPU supplies.
};

/// Joins separately compiled modules into one. Names that are private to a unit are kept apart, and of weak
/// definitions one is kept. Throws LoadError for text that is not PTX, and for two definitions of one name.
Linked link(const std::vector<std::string>& units);

}  // namespace cutwater::ptx
