#include "compile/search_path.hpp"

#include <mutex>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"

namespace cutwater::compiler {
namespace {

using Paths = std::vector<std::string>;

struct Added {
  std::mutex mutex;
  Paths folders;
};

Added& added() {
  static auto* const instance = new Added;  // Never destroyed: threads may outlive main.
  return *instance;
}

void add_site_packages(Paths& paths, const std::string& prefix) {
  if (prefix.empty()) return;
  for (const std::string& name : list_folder(prefix + "/lib")) {
    if (name.starts_with("python")) paths.push_back(cat(prefix, "/lib/", name, "/site-packages"));
  }
}

}  // namespace

void add_search_folder(std::string folder) {
  const ForkSafeLock lock(added().mutex);
  if (!folder.empty()) added().folders.push_back(std::move(folder));
}

Paths wheel_roots() {
  const std::string own_folder = parent_folder(own_binary());
  Paths roots{own_folder};
  for (std::string folder = own_folder; folder.size() > 1; folder = parent_folder(folder)) {
    if (folder.ends_with("/site-packages") || folder.ends_with("/dist-packages")) roots.push_back(folder);
  }
  {
    const ForkSafeLock lock(added().mutex);
    roots.insert(roots.end(), added().folders.begin(), added().folders.end());
  }
  add_site_packages(roots, environment_variable("VIRTUAL_ENV"));
  return roots;
}

Paths library_folders(std::string_view wheel) {
  Paths folders;
  for (const std::string& root : wheel_roots()) {
    folders.push_back(root + "/nvidia/cu13/lib");
    folders.push_back(cat(root, "/nvidia/", wheel, "/lib"));
  }
  for (const std::string& prefix : {environment_variable("CONDA_PREFIX"), environment_variable("CUDA_HOME"),
                                    environment_variable("CUDA_PATH"), std::string("/usr/local/cuda")}) {
    if (prefix.empty()) continue;
    folders.push_back(prefix + "/lib64");
    folders.push_back(prefix + "/lib");
  }
  const std::string loaders_path = environment_variable("LD_LIBRARY_PATH");
  for (const std::string_view folder : split_at(loaders_path, ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace cutwater::compiler
