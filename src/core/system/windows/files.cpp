#include "core/system/files.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>

#include "core/best_effort.hpp"
#include "core/system/windows/permissions.hpp"
#include "core/system/windows/win32.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

using win32::Handle;
using win32::last_error;
using win32::wide_path;

/// One call takes a count of 32 bits, and a network drive far less.
constexpr std::size_t most_bytes_at_once = std::size_t{16} << 20;

/// Others may write, replace or remove the file meanwhile, as on other systems. It opens a folder too.
Handle open_handle(const std::wstring& path, DWORD access, DWORD disposition = OPEN_EXISTING,
                   SECURITY_ATTRIBUTES* permissions = nullptr) {
  HANDLE file = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                            permissions, disposition, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  return Handle(file == INVALID_HANDLE_VALUE ? nullptr : file);
}

const char* problem_with(const std::string& path) {
  if (path.find('\0') != npos) return "The path holds a zero byte";
  return !path.empty() && win32::wide(path).empty() ? "The path is not UTF-8" : nullptr;
}

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

/// Empty for a device or a pipe.
std::optional<FileStatus> status_of(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION facts;
  if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &facts)) return std::nullopt;
  constexpr std::int64_t ticks_until_1970 = 116'444'736'000'000'000;  // Of 100 ns, from 1601.
  constexpr std::int64_t most_ticks = INT64_MAX / 100;
  const auto ticks = static_cast<std::int64_t>(
      joined(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime));
  return FileStatus{.bytes = joined(facts.nFileSizeHigh, facts.nFileSizeLow),
                    .modified = std::clamp<std::int64_t>(ticks - ticks_until_1970, 0, most_ticks) * 100,
                    .is_folder = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
}

bool is_regular(HANDLE file) {
  const std::optional<FileStatus> status = status_of(file);
  return status && !status->is_folder;
}

std::size_t read_all(HANDLE file, std::span<char> target) {
  std::size_t filled = 0;
  for (DWORD got = 1; got != 0 && filled < target.size(); filled += got) {
    const auto bytes = static_cast<DWORD>(std::min(target.size() - filled, most_bytes_at_once));
    if (!ReadFile(file, target.data() + filled, bytes, &got, nullptr)) throw LoadError(last_error());
  }
  return filled;
}

bool write_all(HANDLE file, std::string_view contents) {
  for (DWORD written = 0; !contents.empty(); contents.remove_prefix(written)) {
    const auto bytes = static_cast<DWORD>(std::min(contents.size(), most_bytes_at_once));
    if (!WriteFile(file, contents.data(), bytes, &written, nullptr) || written == 0) return false;
  }
  return true;
}

bool move_over(const std::string& draft, const std::string& target) {
  return MoveFileExW(wide_path(draft).c_str(), wide_path(target).c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
}

std::string unique_word() {
  return cat(GetCurrentThreadId(), '-', std::chrono::system_clock::now().time_since_epoch().count());
}

}  // namespace

std::optional<FileStatus> file_status(const std::string& path) {
  const Handle file = open_handle(wide_path(path), FILE_READ_ATTRIBUTES);
  if (!file) return std::nullopt;
  return status_of(file.get()).value_or(FileStatus{});
}

std::optional<ByteSource> open_file(const std::string& path, std::string& reason) {
  const auto fail = [&](std::string why) {
    reason = std::move(why);
    return std::nullopt;
  };
  if (const char* problem = problem_with(path)) return fail(problem);
  Handle opened = open_handle(wide_path(path), GENERIC_READ);
  if (!opened) return fail(last_error());
  const std::shared_ptr<void> file = std::move(opened);
  const std::optional<FileStatus> status = status_of(file.get());
  if (!status || status->is_folder) return fail("It is not a regular file");
  return ByteSource{[file](std::span<char> target) { return read_all(file.get(), target); }, status->bytes};
}

void replace_file(const std::string& path, const std::function<void(const ByteSink&)>& fill) {
  const auto fail = [&](std::string_view why) {
    throw Error(
        cat("Cannot write ", path, ": ", why, ". Choose a file that you may write, in a folder with room."));
  };
  if (const char* problem = problem_with(path)) fail(problem);
  const std::string target = real_path(path);
  const std::wstring wide_target = wide_path(target);
  Handle earlier = open_handle(wide_target, FILE_READ_ATTRIBUTES);
  const bool exists = earlier != nullptr;
  if (exists && !is_regular(earlier.get())) fail("It is not a regular file");
  if (exists && !open_handle(wide_target, GENERIC_WRITE)) fail(last_error());
  earlier.reset();

  // The file's own name may be as long as a name can be, so the draft's does not build on it.
  const std::string draft = cat(parent_folder(target), "/.cutwater-", unique_word());
  win32::Permissions permissions = win32::Permissions::like(wide_target);
  Handle file = open_handle(wide_path(draft), GENERIC_WRITE, CREATE_NEW, permissions.attributes());
  if (!file) fail(last_error());
  try {
    fill([&](std::string_view bytes) {
      if (!write_all(file.get(), bytes)) fail(last_error());
    });
    // A network disk may report that it is full only now.
    if (exists && !FlushFileBuffers(file.get())) fail(last_error());
    file.reset();
    if (!move_over(draft, target)) fail(last_error());
  } catch (...) {
    file.reset();
    remove_file(draft);
    throw;
  }
}

bool publish_file(const std::string& path, std::string_view contents) {
  const std::string draft = cat(path, '.', unique_word());
  win32::Permissions permissions = win32::Permissions::for_owner();
  Handle file = open_handle(wide_path(draft), GENERIC_WRITE, CREATE_NEW, permissions.attributes());
  if (!file) return false;
  const bool is_written = write_all(file.get(), contents);
  file.reset();
  if (is_written && move_over(draft, path)) return true;
  remove_file(draft);
  return false;
}

bool make_private_folder(const std::string& path) {
  if (!file_status(path)) {
    win32::Permissions permissions = win32::Permissions::for_owner();
    const std::string plain = with_forward_slashes(path);
    for (std::size_t end = 0; end != npos;) {
      end = plain.find('/', end + 1);
      CreateDirectoryW(wide_path(plain.substr(0, end)).c_str(), permissions.attributes());
    }
  }
  const auto status = file_status(path);
  return status && status->is_folder;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry;
  HANDLE search =
      path.empty() ? INVALID_HANDLE_VALUE : FindFirstFileW(wide_path(path + "/*").c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  const std::unique_ptr<void, decltype(&FindClose)> closer(search, &FindClose);
  do {
    std::string name = win32::narrow(entry.cFileName);
    if (name != "." && name != "..") names.push_back(std::move(name));
  } while (FindNextFileW(search, &entry));
  std::ranges::sort(names);
  return names;
}

void remove_file(const std::string& path) noexcept {
  best_effort([&] { DeleteFileW(wide_path(path).c_str()); });
}

void touch_file(const std::string& path) noexcept {
  best_effort([&] {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (const Handle file = open_handle(wide_path(path), FILE_WRITE_ATTRIBUTES))
      SetFileTime(file.get(), nullptr, &now, &now);
  });
}

std::string real_path(const std::string& path) {
  const std::wstring full = wide_path(path);
  const Handle file = open_handle(full, FILE_READ_ATTRIBUTES);
  if (!file) return with_forward_slashes(path);
  const std::wstring real = win32::text_from(
      [&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file.get(), text, size, 0); });
  return win32::narrow_path(real.empty() ? full : real);  // Some drives, such as RAM disks, cannot say.
}

bool is_absolute(std::string_view path) {
  if (path.size() > 2 && std::isalpha(static_cast<unsigned char>(path[0])) != 0 && path[1] == ':')
    path.remove_prefix(2);
  return path.starts_with('/') || path.starts_with('\\');
}

std::string with_forward_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string binary_at(const void* address) { return real_path(win32::file_of(win32::module_at(address))); }

}  // namespace cutwater
