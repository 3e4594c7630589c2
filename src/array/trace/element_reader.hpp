#pragma once

// Reads single elements for the host, as `for i in range(n): start = int(rows[i])` does.
//
// Each download waits for the device, and a thousand bytes take no longer than one. So the run of memory
// around an element is kept on the host, and serves later reads until the storage is next written. That is
// known only of storage whose address nobody else has, so any other is read in the usual way.

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "array/trace/contents.hpp"
#include "runtime/stream/stream_state.hpp"

namespace cutwater::detail {

/// One device's. It takes the device's lock itself.
class ElementReader {
 public:
  /// Copies the element at `offset`, if it is one of a larger stored array or a pending copy of such a one.
  bool try_read(StreamState& stream, Storage& storage, std::size_t offset, std::span<std::byte> element);

 private:
  static constexpr std::size_t run_bytes = 1024;

  struct Run {
    Contents tag;
    std::array<std::byte, run_bytes> bytes;
  };

  struct Source {
    Storage* storage;
    std::size_t start;   // Of the run, in the storage.
    std::size_t offset;  // Of the element, in the run.
    Contents tag;
  };

  static std::optional<Source> source_of(Storage& storage, std::size_t offset, std::size_t size);

  std::array<Run, 4> runs_;  // A loop seldom reads more arrays in turn.
  std::size_t oldest_ = 0;
};

}  // namespace cutwater::detail
