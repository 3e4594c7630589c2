#pragma once

#include <optional>
#include <string>

namespace cutwater {

/// A library opened at run time. It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Opens a path, or a bare name by the system's search. On failure, says why in `reason`. Throws
  /// OutOfMemoryError if it is there, and does not fit in the process's address space.
  static std::optional<SharedLibrary> open(const std::string& name, std::string& reason);

  /// The library with this soname, if something in the process has loaded one.
  static std::optional<SharedLibrary> find_loaded(const std::string& soname);

  /// The function called `name`, or null.
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(find_address(name));
  }

  /// The file that was loaded.
  std::string path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* find_address(const char* name) const;

  void* handle_;
};

}  // namespace cutwater
