#pragma once

#include <map>
#include <string>

#include "core/system/files.hpp"

namespace cutwater::testing {

/// The small files of one kind, such as "cubin", from which the fuzzers start, by name.
inline std::map<std::string, std::string> read_seeds(const std::string& kind) {
  const std::string folder = SEED_FOLDER "/" + kind + '/';
  std::map<std::string, std::string> seeds;
  std::string reason;
  for (const std::string& name : list_folder(folder))
    seeds[name] = read_file(folder + name, 1 << 20, reason).value();
  return seeds;
}

}  // namespace cutwater::testing
