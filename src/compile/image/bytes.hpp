#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {

/// Part of a little-endian file that nobody has checked. Any read outside it is a LoadError.
class Bytes {
 public:
  /// `format` is what messages call the file.
  Bytes(std::string_view bytes, const char* format) : bytes_(bytes), format_(format) {}

  std::string_view view() const noexcept { return bytes_; }
  std::size_t size() const noexcept { return bytes_.size(); }

  Bytes part(std::uint64_t offset, std::uint64_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) {
      fail(cat("it needs ", size, " bytes at offset ", offset, " of ", bytes_.size()));
    }
    return {bytes_.substr(offset, size), format_};
  }

  template <class T>
  T read(std::uint64_t offset) const {
    T value{};
    part(offset, sizeof value).bytes_.copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// The string that starts at `offset` and ends with a zero byte.
  std::string_view text(std::uint64_t offset) const {
    const std::size_t end = bytes_.find('\0', offset);
    if (end == std::string_view::npos) fail("a name lies outside its table");
    return bytes_.substr(offset, end - offset);
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw LoadError(cat("The ", format_, " is truncated or damaged: ", problem, ". Build or copy it again."));
  }

 private:
  std::string_view bytes_;
  const char* format_;
};

}  // namespace cutwater::compiler
