#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "array/plan/tile_shape.hpp"

namespace cutwater::detail {

/// Remembers the tile for each recent layout, since the search costs several launches' time.
class TileChoices {
 public:
  template <class Search>
  const std::optional<TileShape>& find(const Program& program, const Search& search) {
    key_.clear();
    append(std::ssize(program.shape));
    append(std::ssize(program.outputs()));
    for (const std::int64_t length : program.shape) append(length);
    for (const KernelOperand& operand : program.operands) {
      append(static_cast<std::int64_t>(operand.address % sector_bytes) << 16 | (operand.exact ? 256 : 0) |
             operand.size);
      for (const std::int64_t stride : operand.strides) append(stride);
    }
    if (const auto found = tiles_.find(key_); found != tiles_.end()) return found->second;
    if (tiles_.size() == capacity) tiles_.clear();
    return tiles_[key_] = search();
  }

 private:
  static constexpr std::size_t capacity = 1024;

  void append(std::int64_t number) { key_.append(reinterpret_cast<const char*>(&number), sizeof number); }

  std::string key_;
  std::unordered_map<std::string, std::optional<TileShape>> tiles_;
};

}  // namespace cutwater::detail
