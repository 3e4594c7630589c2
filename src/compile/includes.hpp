#pragma once

#include <map>
#include <string>
#include <vector>

#include "compile/job.hpp"

namespace cutwater::compiler {

/// The files that a job may read. NVRTC does not say which it did, so this follows every `#include` into
/// every folder, whatever conditions surround it: it may list too many, but never too few.
struct Includes {
  struct File {
    std::string path;
    std::string text;
    bool is_toolkits = false;
  };

  std::vector<File> files;
  bool complete = true;  ///< False where a user's `#include` names a macro, which only compiling can expand.

  /// NVRTC reads a byte-order mark as code, and refuses letters outside ASCII in names. These headers, by
  /// name, stand in for the files that have either.
  std::map<std::string, std::string> stand_ins;
};

/// Searches the folders that the job's options name, which include `toolkit_folders`.
Includes find_includes(const Job& job, const std::vector<std::string>& toolkit_folders);

}  // namespace cutwater::compiler
