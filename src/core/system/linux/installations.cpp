#include "core/system/installations.hpp"

#include <charconv>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"

namespace cutwater {

std::string driver_file() { return "libcuda.so.1"; }

std::string nvidia_library_file(std::string_view stem, int version) {
  return system_library_file(stem, version);
}

std::string nvrtc_builtins_file(int major, int minor) {
  return cat("libnvrtc-builtins.so.", major, '.', minor);
}

std::optional<int> nvrtc_version_in(std::string_view file) {
  const std::size_t suffix = file.rfind(".so.");
  if (suffix == npos) return std::nullopt;
  int version = 0;
  std::from_chars(file.data() + suffix + 4, file.data() + file.size(), version);
  return version;
}

std::string path_for_nvrtc(const std::string& path) { return path; }

std::string name_for_nvrtc(const std::string& name) { return name; }

std::string system_library_file(std::string_view stem, int version) {
  return cat("lib", stem, ".so.", version);
}

std::string own_library_file(std::string_view stem) { return cat("lib", stem, ".so"); }

std::vector<std::string> lapack_files() {
  std::vector<std::string> names;
  if (const std::string prefix = environment_variable("CONDA_PREFIX"); !prefix.empty())
    names = {prefix + "/lib/liblapack.so.3", prefix + "/lib/libmkl_rt.so.2"};
  names.insert(names.end(), {"libopenblas.so.0", "libflexiblas.so.3", "liblapack.so.3", "libmkl_rt.so.2"});
  return names;
}

std::string wheels_library_folder(const std::string& nvidia_folder, std::string_view wheel) {
  return cat(nvidia_folder, '/', wheel, "/lib");
}

std::vector<std::string> library_folders_under(const std::string& prefix) {
  return {prefix + "/lib64", prefix + "/lib"};
}

std::string prefix_above(const std::string& library_folder) { return parent_folder(library_folder); }

std::vector<std::string> site_packages_under(const std::string& prefix) {
  std::vector<std::string> folders;
  for (const std::string& name : list_folder(prefix + "/lib")) {
    if (name.starts_with("python")) folders.push_back(cat(prefix, "/lib/", name, "/site-packages"));
  }
  return folders;
}

std::vector<std::string> usual_library_folders() {
  std::vector<std::string> folders = library_folders_under("/usr/local/cuda");
  const std::string loaders_path = environment_variable("LD_LIBRARY_PATH");
  for (const std::string_view folder : split_at(loaders_path, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

std::string users_cache_folder() {
  if (std::string chosen = environment_variable("XDG_CACHE_HOME"); is_absolute(chosen)) return chosen;
  const std::string home = environment_variable("HOME");
  return is_absolute(home) ? home + "/.cache" : "";
}

}  // namespace cutwater
