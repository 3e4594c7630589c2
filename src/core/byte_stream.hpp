#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

namespace cutwater {

/// Bytes that are read once, in order.
struct ByteSource {
  /// Fills the target unless the bytes end first, and returns how many it gave.
  std::function<std::size_t(std::span<char> target)> read;
  std::optional<std::uint64_t> size;  ///< Of them all, where that is known beforehand.
};

/// Writes all of its argument, or throws.
using ByteSink = std::function<void(std::string_view)>;

/// The source refers to `bytes`.
inline ByteSource source_of(std::string_view bytes) {
  const auto read = [rest = bytes](std::span<char> target) mutable {
    const std::size_t count = rest.copy(target.data(), target.size());
    rest.remove_prefix(count);
    return count;
  };
  return {read, bytes.size()};
}

}  // namespace cutwater
