#include "core/system/files.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

std::optional<std::string> read_file(const std::string& path, std::size_t limit, std::string& reason) {
  const std::optional<ByteSource> file = open_file(path, reason);
  if (!file) return std::nullopt;
  const std::uint64_t size = file->size.value_or(0);
  if (size > limit) {
    reason = cat("It has more than ", limit, " bytes");
    return std::nullopt;
  }
  std::string contents(size, '\0');
  try {
    contents.resize(file->read(contents));
  } catch (const LoadError& error) {
    reason = error.what();
    return std::nullopt;
  }
  return contents;
}

std::string read_start(const std::string& path, std::size_t bytes) {
  std::string reason;
  const std::optional<ByteSource> file = open_file(path, reason);
  if (!file) return {};
  std::string start(bytes, '\0');
  try {
    start.resize(file->read(start));
  } catch (const LoadError&) {
    return {};
  }
  return start;
}

std::string parent_folder(std::string_view path) {
  const std::string plain = with_forward_slashes(std::string(path));
  const std::size_t slash = plain.rfind('/');
  if (slash == npos) return ".";
  const std::string_view folder = std::string_view(plain).substr(0, slash);
  const bool is_root = is_absolute(plain) && !is_absolute(folder);  // "/" and "C:/" keep their slash.
  return plain.substr(0, is_root ? slash + 1 : slash);
}

std::string last_part_of(std::string_view path) {
  const std::string plain = with_forward_slashes(std::string(path));
  return plain.substr(plain.rfind('/') + 1);
}

std::string own_binary() { return binary_at(reinterpret_cast<void*>(&own_binary)); }

}  // namespace cutwater
