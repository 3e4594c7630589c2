#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace cutwater::detail {

/// What the flushes that a value has come through looked like. It tells a loop whose branches keep combining
/// a few statements in new orders, each of which would be a new kernel. Since it travels with the data, and
/// not with the process or a cache, a program is cut the same way each time that it runs.
class Lineage {
 public:
  /// Notes a flush by a hash of its lines, and says whether it is one of the last few.
  bool recognises(std::uint16_t flush) noexcept {
    if (std::ranges::count(recent_, flush) != 0) {
      novelty_ -= novelty_ != 0 ? 1 : 0;
      return true;
    }
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_[0] = flush;
    return false;
  }

  /// Notes the statements of a flush that was not recognised, as a bit for each hash.
  void learn(std::uint64_t statements) noexcept {
    const bool are_known = (statements & ~vocabulary_) == 0;
    novelty_ = are_known ? std::min(novelty_ + 1, most_novelty) : 0;
    vocabulary_ |= statements;
    if (std::popcount(vocabulary_) > most_statements) vocabulary_ = 0;
  }

  bool keeps_changing() const noexcept { return novelty_ > patience; }

  /// Notes a flush by a hash of its offsets and lengths, and gives how many in a row have had new ones.
  int count_move(std::uint16_t geometry) noexcept {
    if (std::ranges::count(places_, geometry) != 0) return moves_ = 0;
    std::shift_right(places_.begin(), places_.end(), 1);
    places_[0] = geometry;
    return moves_ = std::min(moves_ + 1, most_novelty);
  }

  static constexpr int patience = 3;

 private:
  static constexpr int most_novelty = 16;
  static constexpr int most_statements = 12;

  std::array<std::uint16_t, 8> recent_{};
  std::uint64_t vocabulary_ = 0;
  int novelty_ = 0;
  std::array<std::uint16_t, 6> places_{};
  int moves_ = 0;
};

}  // namespace cutwater::detail
