#include "core/system/installations.hpp"

#include <algorithm>
#include <charconv>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/system/windows/win32.hpp"
#include "core/text.hpp"

namespace cutwater {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// With the names that MS-DOS would see, on a drive that keeps those.
std::string short_path(const std::string& path) {
  const std::wstring full = win32::wide_path(path);
  const std::wstring shorter = win32::text_from(
      [&](wchar_t* text, DWORD size) { return GetShortPathNameW(full.c_str(), text, size); });
  return shorter.empty() ? path : win32::narrow_path(shorter);
}

}  // namespace

std::string driver_file() { return "nvcuda.dll"; }

std::string nvidia_library_file(std::string_view stem, int version) {
  if (stem == "nvrtc") return cat("nvrtc64_", version, "0_0.dll");
  if (stem == "nvJitLink") return cat("nvJitLink_", version, "0_0.dll");
  return cat(stem, "64_", version, ".dll");
}

std::string nvrtc_builtins_file(int major, int minor) {
  return cat("nvrtc-builtins64_", major, minor, ".dll");
}

std::optional<int> nvrtc_version_in(std::string_view file) {
  constexpr std::string_view start = "nvrtc64_";
  if (!file.starts_with(start)) return std::nullopt;
  int version = 0;
  std::from_chars(file.data() + start.size(), file.data() + file.size(), version);
  return version / 10;
}

std::string path_for_nvrtc(const std::string& path) {
  if (is_ascii(path)) return path;
  const std::string shorter = short_path(path);
  if (is_ascii(shorter)) return shorter;
  // The call takes a similar letter for a missing one, which would name another file.
  const std::wstring letters = win32::wide(shorter);
  std::string bytes(shorter.size() * 2, '\0');
  BOOL lacks_a_letter = FALSE;
  bytes.resize(WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, letters.data(),
                                   static_cast<int>(letters.size()), bytes.data(),
                                   static_cast<int>(bytes.size()), nullptr, &lacks_a_letter));
  return bytes.empty() || lacks_a_letter ? path : bytes;  // It is empty where the code page is UTF-8.
}

std::string name_for_nvrtc(const std::string& name) {
  if (is_ascii(name)) return name;
  std::string alias;
  for (const char byte :
       is_absolute(name) ? cat(short_path(parent_folder(name)), '/', last_part_of(name)) : name)
    alias += is_ascii({&byte, 1}) ? std::string(1, byte) : cat('_', static_cast<unsigned char>(byte));
  return alias;
}

std::string system_library_file(std::string_view stem, int /*version*/) { return cat("lib", stem, ".dll"); }

std::string own_library_file(std::string_view stem) { return cat(stem, ".dll"); }

std::vector<std::string> lapack_files() {
  std::vector<std::string> names;
  if (const std::string prefix = environment_variable("CONDA_PREFIX"); !prefix.empty())
    names = {prefix + "/Library/bin/liblapack.dll", prefix + "/Library/bin/mkl_rt.2.dll"};
  names.insert(names.end(), {"libopenblas.dll", "openblas.dll", "liblapack.dll", "mkl_rt.2.dll"});
  return names;
}

std::string wheels_library_folder(const std::string& nvidia_folder, std::string_view wheel) {
  return cat(nvidia_folder, '/', wheel, wheel == "cu13" ? "/bin/x86_64" : "/bin");
}

// CUDA 13 has its libraries in bin/x64, and CUDA 12 in bin. Conda puts either under Library.
std::vector<std::string> library_folders_under(const std::string& prefix) {
  const std::string top = with_forward_slashes(prefix);
  return {top + "/bin/x64", top + "/bin", top + "/Library/bin/x64", top + "/Library/bin"};
}

std::string prefix_above(const std::string& library_folder) {
  const std::string name = last_part_of(library_folder);
  return parent_folder(name == "x64" || name == "x86_64" ? parent_folder(library_folder) : library_folder);
}

std::vector<std::string> site_packages_under(const std::string& prefix) {
  return {with_forward_slashes(prefix) + "/Lib/site-packages"};
}

// The toolkit's installer adds its folder to PATH. A relative entry would trust whichever folder is current.
std::vector<std::string> usual_library_folders() {
  std::string path = with_forward_slashes(environment_variable("PATH"));
  std::erase(path, '"');
  std::vector<std::string> folders;
  for (const std::string_view folder : split_at(path, ';')) {
    if (is_absolute(folder)) folders.emplace_back(folder.substr(0, folder.find_last_not_of('/') + 1));
  }
  return folders;
}

std::string users_cache_folder() {
  const std::string folder = environment_variable("LOCALAPPDATA");
  return is_absolute(folder) ? with_forward_slashes(folder) : "";
}

}  // namespace cutwater
