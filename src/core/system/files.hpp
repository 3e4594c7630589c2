#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_stream.hpp"

namespace cutwater {

struct FileStatus {
  std::uint64_t bytes = 0;
  std::int64_t modified = 0;  ///< Nanoseconds since 1970.
  bool is_folder = false;
  bool is_trusted = false;  ///< It belongs to this user or to root, and not everyone may write to it.
};

/// Follows links. Empty where there is nothing at `path`.
std::optional<FileStatus> file_status(const std::string& path);

/// The whole of a regular file of at most `limit` bytes. On failure, says why in `reason`.
std::optional<std::string> read_file(const std::string& path, std::size_t limit, std::string& reason);

/// A regular file, to be read in parts; a read that fails throws LoadError. On failure, says why in `reason`.
std::optional<ByteSource> open_file(const std::string& path, std::string& reason);

/// Up to `bytes` from the start of a file; none if it cannot be read.
std::string read_start(const std::string& path, std::size_t bytes);

/// Makes or replaces a regular file with what `fill` writes, whole or not at all. It follows a link, and
/// keeps an earlier file's permissions. Throws Error, or what `fill` does.
void replace_file(const std::string& path, const std::function<void(const ByteSink&)>& fill);

/// Puts a file that only its owner can read at `path`, whole or not at all. Returns whether it did.
bool publish_file(const std::string& path, std::string_view contents);

/// Makes a folder and its parents, for their owner only. Returns whether the folder is now there.
bool make_private_folder(const std::string& path);

/// The names in a folder, sorted; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

/// Each does nothing where it is not allowed.
void remove_file(const std::string& path) noexcept;
void touch_file(const std::string& path) noexcept;

/// The absolute path with no links in it, or `path` where there is no such file.
std::string real_path(const std::string& path);

/// All of `path` before its last part.
std::string parent_folder(std::string_view path);

/// Whether `text` fits a shell's pattern, in which `*` stands for anything.
bool matches_pattern(const std::string& pattern, const std::string& text);

/// The program or shared library that holds this code.
std::string own_binary();

/// The same for the code at any address. Null gives the program.
std::string binary_at(const void* address);

/// Adds to a file in one write, so that processes may share it. It makes the file if need be, and ignores
/// failure.
void append_to_file(const std::string& path, std::string_view bytes) noexcept;

/// A new private folder among the system's temporary files, which goes with all that it holds. Throws Error.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& prefix);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const noexcept { return path_; }

 private:
  std::string path_;
};

}  // namespace cutwater
