#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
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

/// The words that a kernel for commands has code for. All of them would take seconds to compile, so it learns
/// those that programs use. Which others it knows changes no result.
class Vocabulary {
 public:
  bool knows(std::span<const Word> words) const;
  void learn(std::span<const Word> words);

  std::string key() const;
  std::string source() const;

  static constexpr const char* entry = "cutwater_commands";

 private:
  bool add(const Word& word);

  std::vector<std::uint32_t> bits_;  // Sorted.
  std::vector<Word> words_;          // In the same order.
};

/// A device's vocabularies, one for each set of types. So work on other types does not lengthen a compile.
class Vocabularies {
 public:
  /// Makes `current` know the words, and says whether it has changed.
  bool choose(std::span<const Word> words);

  const Vocabulary& current() const noexcept { return current_; }

 private:
  std::map<std::uint32_t, Vocabulary> by_types_;
  Vocabulary current_;
};

}  // namespace cutwater::detail
