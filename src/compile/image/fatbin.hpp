#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cutwater::compiler {

/// PTX or a cubin within a fatbin's bytes.
struct FatbinEntry {
  enum class Compression : std::uint8_t { none, lz4, zstd };

  bool is_ptx = false;
  int architecture = 0;
  Compression compression = Compression::none;
  std::string_view payload;
  std::uint64_t expanded_bytes = 0;
};

inline bool is_fatbin(std::string_view bytes) { return bytes.starts_with("\x50\xed\x55\xba"); }

/// Throws LoadError if the fatbin is not whole.
std::vector<FatbinEntry> list_fatbin(std::string_view bytes);

/// Whether the library that `extract` would need is installed.
bool can_extract(const FatbinEntry& entry);

/// The entry's contents. It opens the system's zstd or LZ4 library when it first needs one. Throws LoadError.
std::string extract(const FatbinEntry& entry);

}  // namespace cutwater::compiler
