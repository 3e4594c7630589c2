#pragma once

#include <cstdint>

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// Throws CaptureError if work on the array is being captured, since `operation` must wait to learn the size
/// of its result.
void expect_to_wait_for_size(const char* operation, const Array& array);

/// The nonzero elements of a mask, counted once for any number of uses. The mask must not change meanwhile.
class Compaction {
 public:
  /// Waits for the count, unless this was the last mask to be counted.
  Compaction(const char* operation, const Array& mask);

  std::int64_t count() const noexcept { return count_; }

  /// Where they are in the flattened mask.
  Array positions() const;

  /// The elements at those positions of an array that has the mask's size.
  Array select(const Array& array) const;

 private:
  Array compact(const Array* source) const;

  Array mask_;
  std::int64_t chunk_;
  Array counts_;
  std::int64_t count_;
};

}  // namespace cutwater::detail
