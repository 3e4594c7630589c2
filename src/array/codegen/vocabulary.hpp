#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cutwater/dtype.hpp"

namespace cutwater::detail {

/// What a command does: an operation, with its types. See kernels/commands.cuh.
struct Word {
  enum class Kind : std::uint8_t { copy, apply, reduce, position, locate, gather };

  std::uint32_t bits() const noexcept {
    std::uint32_t all = static_cast<std::uint32_t>(kind) << 8 | op;
    for (const DType dtype : {result, inputs[0], inputs[1], inputs[2]})
      all = all << 4 | static_cast<std::uint32_t>(dtype);
    return all;
  }

  Kind kind{};
  std::uint8_t op = 0;  ///< An Op, or a Reducer, which takes `inputs[0]` as an `inputs[1]`.
  DType result{};
  std::array<DType, 3> inputs{};
};

/// The words that a device's kernel for commands has code for. All of them would take seconds to compile, so
/// it learns those that programs use. Which others it knows changes no result.
class Vocabulary {
 public:
  /// Says whether any were new.
  bool learn(std::span<const Word> words);

  std::string key() const;
  std::string source() const;

  static constexpr const char* entry = "cutwater_commands";

 private:
  bool add(const Word& word);

  std::vector<std::uint32_t> bits_;  // Sorted.
  std::vector<Word> words_;          // In the same order.
};

}  // namespace cutwater::detail
