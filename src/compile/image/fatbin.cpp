#include "compile/image/fatbin.hpp"

#include <memory>

#include "compile/image/bytes.hpp"
#include "compile/image/image.hpp"
#include "core/system/installations.hpp"
#include "core/system/shared_library.hpp"

// A fatbin is a 16-byte header, then entries that each have a header and a payload. NVIDIA does not document
// the fields; those read here were found by comparing nvcc's output under each of its compression modes.

namespace cutwater::compiler {
namespace {

using Compression = FatbinEntry::Compression;

constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint16_t cubin_kind = 2;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;

// A few bytes can expand to any size. Code shrinks less than 20 times; a mostly empty table, far more.
constexpr std::uint64_t free_expansion = std::uint64_t{128} << 20;
constexpr std::uint64_t most_growth = 100;

using ZstdDecompress = std::size_t(void* target, std::size_t capacity, const void* source, std::size_t bytes);
using Lz4Decompress = int(const char* source, char* target, int bytes, int capacity);

template <class Function>
Function* find_function(const std::string& library_name, const char* name) {
  std::string reason;
  const auto library = SharedLibrary::open(library_name, reason);
  return library ? library->find<Function>(name) : nullptr;
}

ZstdDecompress* zstd() {
  return find_function<ZstdDecompress>(system_library_file("zstd", 1), "ZSTD_decompress");
}
Lz4Decompress* lz4() {
  return find_function<Lz4Decompress>(system_library_file("lz4", 1), "LZ4_decompress_safe");
}

FatbinEntry read_entry(const Bytes& header, const Bytes& payload) {
  FatbinEntry entry{.is_ptx = header.read<std::uint16_t>(0) == ptx_kind,
                    .architecture = header.read<std::uint16_t>(28),
                    .payload = payload.view()};
  const auto flags = header.read<std::uint64_t>(40);
  if ((flags & (lz4_flag | zstd_flag)) == 0) return entry;
  entry.compression = (flags & zstd_flag) != 0 ? Compression::zstd : Compression::lz4;
  entry.payload = payload.part(0, header.read<std::uint32_t>(16)).view();  // The rest is padding.
  entry.expanded_bytes = header.read<std::uint64_t>(56);
  if (entry.expanded_bytes >= largest_image) header.fail("an entry claims to expand to 2 GB or more");
  return entry;
}

}  // namespace

std::vector<FatbinEntry> list_fatbin(std::string_view bytes) {
  const Bytes file(bytes, "fatbin");
  const Bytes body = file.part(file.read<std::uint16_t>(6), file.read<std::uint64_t>(8));
  std::vector<FatbinEntry> entries;
  for (std::size_t at = 0; at < body.size();) {
    const Bytes header = body.part(at, body.read<std::uint32_t>(at + 4));
    const Bytes payload = body.part(at + header.size(), header.read<std::uint64_t>(8));
    const auto kind = header.read<std::uint16_t>(0);
    if (kind == ptx_kind || kind == cubin_kind) entries.push_back(read_entry(header, payload));
    at += header.size() + payload.size();
  }
  return entries;
}

bool can_extract(const FatbinEntry& entry) {
  if (entry.compression == Compression::none) return true;
  return entry.compression == Compression::zstd ? zstd() != nullptr : lz4() != nullptr;
}

std::string extract(const FatbinEntry& entry) {
  if (entry.compression == Compression::none) return std::string(entry.payload);
  if (entry.expanded_bytes > free_expansion + most_growth * entry.payload.size()) {
    throw LoadError(cat("The fatbin has an entry of ", entry.payload.size(),
                        " bytes that claims to expand to ", entry.expanded_bytes,
                        ". Build it again, with nvcc --compress-mode=none."));
  }
  const bool is_zstd = entry.compression == Compression::zstd;
  if (!can_extract(entry)) {
    throw LoadError(cat("The fatbin is compressed, and reading it needs ",
                        is_zstd ? system_library_file("zstd", 1) : system_library_file("lz4", 1),
                        ". Install that, or build the fatbin with nvcc --compress-mode=none."));
  }
  // Left unset, so that a damaged size costs no memory.
  const std::size_t size = entry.expanded_bytes;
  const auto expanded = std::make_unique_for_overwrite<char[]>(size);
  const std::string_view source = entry.payload;
  const bool whole = is_zstd ? zstd()(expanded.get(), size, source.data(), source.size()) == size
                             : lz4()(source.data(), expanded.get(), static_cast<int>(source.size()),
                                     static_cast<int>(size)) == static_cast<int>(size);
  if (!whole) Bytes(source, "fatbin").fail("an entry does not decompress");
  return {expanded.get(), size};
}

}  // namespace cutwater::compiler
