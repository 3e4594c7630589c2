#include "core/system/shared_library.hpp"

#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/system/windows/win32.hpp"
#include "core/text.hpp"

namespace cutwater {
namespace {

/// The library that holds this code is never unloaded, since its threads may be running.
[[maybe_unused]] const bool is_pinned = [] {
  HMODULE own = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            reinterpret_cast<const wchar_t*>(&own_binary), &own) != 0;
}();

/// It shows no dialog box for a damaged file.
HMODULE load_library(const std::wstring& name, DWORD search) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
  HMODULE module = LoadLibraryExW(name.c_str(), nullptr, search);
  const DWORD error = GetLastError();
  SetThreadErrorMode(mode, nullptr);
  SetLastError(error);
  return module;
}

HMODULE load_path(const std::string& path) {
  return load_library(win32::wide_path(path),
                      LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/// Looks beside the program, in the system's folder and on PATH. The usual search would also take any file of
/// that name from the current folder.
HMODULE load_name(const std::string& name) {
  if (HMODULE module = load_library(win32::wide(name), LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) return module;
  const DWORD error = GetLastError();
  for (const std::string& folder : usual_library_folders()) {
    const std::string path = cat(folder, '/', name);
    if (HMODULE module = file_status(path) ? load_path(path) : nullptr) return module;
  }
  SetLastError(error);
  return nullptr;
}

}  // namespace

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& reason) {
  if (HMODULE module = name == last_part_of(name) ? load_name(name) : load_path(name))
    return SharedLibrary(module);
  reason = cat(name, ": ", win32::last_error());
  return std::nullopt;
}

std::optional<SharedLibrary> SharedLibrary::find_loaded(const std::string& soname) {
  HMODULE module = nullptr;
  if (GetModuleHandleExW(0, win32::wide(soname).c_str(), &module)) return SharedLibrary(module);
  return std::nullopt;
}

std::string SharedLibrary::path() const { return win32::file_of(static_cast<HMODULE>(handle_)); }

void* SharedLibrary::find_address(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

}  // namespace cutwater
