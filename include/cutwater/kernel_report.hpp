#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace cutwater {

/// What one line of source did. A request is one warp's run of one instruction.
struct LineCounts {
  std::string file;
  int line = 0;
  std::uint64_t runs = 0;             ///< By warps.
  std::uint64_t global_requests = 0;  ///< Loads, stores and atomics.
  std::uint64_t sectors = 0;          ///< The aligned runs of 32 bytes that each of those touched, in all.
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;  ///< The further passes that those would take on a GPU.
  std::uint64_t branches = 0;
  std::uint64_t divergent_branches = 0;  ///< Those that parted a warp.
};

/// Says why a kernel would be slow on a GPU, and which of its lines ran. The CPU device fills the one in
/// `Settings::report` as each of your kernels ends. Any thread may use it.
class KernelReport {
 public:
  /// By file and line. Those that never ran are among them.
  std::vector<LineCounts> lines() const;

  /// The lines that touched memory or parted a warp, the most wasteful first.
  std::string table() const;

  /// One page, which needs no other file, with the counts beside the source.
  std::string html() const;

  /// Line coverage, as an lcov tracefile.
  std::string lcov() const;

  /// Adds to the line's counts.
  void add(const LineCounts& counts);

  /// Gives `html` the text of a source that is no file.
  void add_source(const std::string& name, std::string text);

 private:
  std::string source_of(const std::string& file) const;

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, int>, LineCounts> lines_;
  std::map<std::string, std::string> sources_;
};

}  // namespace cutwater
