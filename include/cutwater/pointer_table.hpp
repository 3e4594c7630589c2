#pragma once

#include <span>
#include <vector>

#include "cutwater/argument.hpp"

namespace cutwater {

/// The addresses of some arrays or buffers, in device memory, for a parameter such as `const float* const*`.
/// It keeps them alive, and a launch checks and orders each as if it were an argument.
class PointerTable {
 public:
  /// Each entry is dense device memory on the stream's device, or null. Throws ValueError otherwise.
  explicit PointerTable(std::span<const Argument> entries, const Stream& stream = Stream::current());
  PointerTable(std::initializer_list<Argument> entries, const Stream& stream = Stream::current())
      : PointerTable(std::span(entries), stream) {}

  std::size_t size() const noexcept { return entries_.size(); }

  /// The table itself.
  const Buffer<std::uint64_t>& addresses() const noexcept { return addresses_; }

  std::span<const Argument::View> entries() const noexcept { return entries_; }

 private:
  std::vector<Argument::View> entries_;
  std::vector<Memory> kept_;
  Buffer<std::uint64_t> addresses_;
};

}  // namespace cutwater
