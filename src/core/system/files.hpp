#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_stream.hpp"

// On Windows a path is UTF-8, and may have either kind of slash. The paths that these functions give have
// only forward ones, so that the code above knows one separator.

namespace cutwater {

struct FileStatus {
  std::uint64_t bytes = 0;
  std::int64_t modified = 0;  ///< Nanoseconds since 1970.
  bool is_folder = false;
};

/// Follows links. Empty where there is nothing at `path`.
std::optional<FileStatus> file_status(const std::string& path);

/// Whether a file or folder belongs to this user or to the administrator, and not everyone may write to it.
bool is_trusted_file(const std::string& path);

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
std::string last_part_of(std::string_view path);

bool is_absolute(std::string_view path);

/// The same path, with the system's own separator replaced.
std::string with_forward_slashes(std::string path);

/// The program or shared library that holds this code.
std::string own_binary();

/// The same for the code at any address. Null gives the program.
std::string binary_at(const void* address);

}  // namespace cutwater
