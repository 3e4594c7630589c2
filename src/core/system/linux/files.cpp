#include "core/system/files.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

 private:
  int number_;
};

/// The system would stop at a zero byte, and so open some other file.
bool is_path(const std::string& path) { return path.find('\0') == std::string::npos; }

std::string last_error() { return std::generic_category().message(errno); }

std::size_t read_all(int file, std::span<char> target) {
  std::size_t filled = 0;
  while (filled < target.size()) {
    const ssize_t got = read(file, target.data() + filled, target.size() - filled);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw LoadError(last_error());
    if (got == 0) break;
    filled += static_cast<std::size_t>(got);
  }
  return filled;
}

bool write_all(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    contents.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::optional<FileStatus> file_status(const std::string& path) {
  struct stat status {};
  if (!is_path(path) || stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{.bytes = static_cast<std::uint64_t>(status.st_size),
                    .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
                    .is_folder = S_ISDIR(status.st_mode)};
}

bool is_trusted_file(const std::string& path) {
  struct stat status {};
  return is_path(path) && stat(path.c_str(), &status) == 0 &&
         (status.st_uid == geteuid() || status.st_uid == 0) && (status.st_mode & S_IWOTH) == 0;
}

std::optional<ByteSource> open_file(const std::string& path, std::string& reason) {
  const auto fail = [&](std::string why) {
    reason = std::move(why);
    return std::nullopt;
  };
  if (!is_path(path)) return fail("The path holds a zero byte");
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const auto file = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (file->number() < 0 || fstat(file->number(), &status) != 0) return fail(last_error());
  if (!S_ISREG(status.st_mode)) return fail("It is not a regular file");
  return ByteSource{[file](std::span<char> target) { return read_all(file->number(), target); },
                    static_cast<std::uint64_t>(status.st_size)};
}

void replace_file(const std::string& path, const std::function<void(const ByteSink&)>& fill) {
  const auto fail = [&](std::string_view why) {
    throw Error(
        cat("Cannot write ", path, ": ", why, ". Choose a file that you may write, in a folder with room."));
  };
  if (!is_path(path)) fail("The path holds a zero byte");
  const std::string target = real_path(path);
  struct stat earlier {};
  const bool exists = stat(target.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) fail("It is not a regular file");
  if (exists && faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) != 0) fail(last_error());

  // The file's own name may be as long as a name can be, so the draft's does not build on it.
  const std::string draft = cat(parent_folder(target), "/.cutwater-", syscall(SYS_gettid), '-',
                                std::chrono::system_clock::now().time_since_epoch().count());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number() < 0) fail(last_error());
  try {
    if (exists) fchmod(file.number(), earlier.st_mode & 0777);
    fill([&](std::string_view bytes) {
      if (!write_all(file.number(), bytes)) fail(last_error());
    });
    // A network disk may report that it is full only now.
    if (exists && fdatasync(file.number()) != 0 && errno != EINVAL) fail(last_error());
    if (std::rename(draft.c_str(), target.c_str()) != 0) fail(last_error());
  } catch (...) {
    remove_file(draft);
    throw;
  }
}

bool publish_file(const std::string& path, std::string_view contents) {
  std::string draft = path + ".XXXXXX";
  const Descriptor file(is_path(path) ? mkostemp(draft.data(), O_CLOEXEC) : -1);
  if (file.number() < 0) return false;
  if (write_all(file.number(), contents) && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  remove_file(draft);
  return false;
}

bool make_private_folder(const std::string& path) {
  if (!is_path(path)) return false;
  if (!file_status(path)) {
    for (std::size_t end = 0; end != std::string::npos;) {
      end = path.find('/', end + 1);
      mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
  }
  const auto status = file_status(path);
  return status && status->is_folder;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), &closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void remove_file(const std::string& path) noexcept { unlink(path.c_str()); }

void touch_file(const std::string& path) noexcept { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(path.c_str(), nullptr), &std::free);
  return real ? real.get() : path;
}

bool is_absolute(std::string_view path) { return path.starts_with('/'); }

std::string with_forward_slashes(std::string path) { return path; }

std::string binary_at(const void* address) {
  Dl_info symbol{};
  link_map* map = nullptr;
  dladdr1(address, &symbol, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  return real_path(map != nullptr && *map->l_name != '\0' ? map->l_name : "/proc/self/exe");
}

}  // namespace cutwater
