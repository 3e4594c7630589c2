#pragma once

#include <array>
#include <cstddef>

namespace cutwater {

/// The memory of a few ended objects of one size, for the next ones. Each line of an array program makes and
/// ends two, and this spares it a tenth of its time. The user guards it, and it lasts as long as the process.
class SpareObjects {
 public:
  /// Null if there is none.
  void* take() noexcept { return count_ != 0 ? spare_[--count_] : nullptr; }

  /// Says whether it had room.
  bool keep(void* memory) noexcept {
    if (count_ == spare_.size()) return false;
    spare_[count_++] = memory;
    return true;
  }

 private:
#ifdef __SANITIZE_ADDRESS__
  std::array<void*, 0> spare_{};  // So that a use after an object's end is seen.
#else
  std::array<void*, 32> spare_{};
#endif
  std::size_t count_ = 0;
};

}  // namespace cutwater
