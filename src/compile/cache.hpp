#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compile/job.hpp"

namespace cutwater::compiler {

/// Adds `field` to `record` so that no two sequences of fields give the same bytes.
void append_field(std::string& record, std::string_view field);

/// The compiler's outputs on disk, a file for each. Any number of processes may share the folder. A failure
/// of any kind is a miss, or an entry not kept, and never an error.
class Cache {
 public:
  /// The one that the settings name.
  Cache();
  explicit Cache(std::string folder, std::uint64_t capacity = default_capacity);

  /// Empty where the user has no home.
  const std::string& folder() const noexcept { return folder_; }

  std::optional<Output> find(std::string_view key) const;
  void store(std::string_view key, const Output& output) const;

  struct Usage {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
  };

  /// These two leave out any files in the folder that are not the cache's.
  Usage usage() const;
  void clear() const;

 private:
  static constexpr std::uint64_t default_capacity = std::uint64_t{1} << 30;

  bool is_trusted() const;
  void trim() const;

  std::string folder_;
  std::uint64_t capacity_;
};

}  // namespace cutwater::compiler
