#include "compile/search_path.hpp"

#include <mutex>

#include "core/system/environment.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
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

}  // namespace

void add_search_folder(std::string folder) {
  const ForkSafeLock lock(added().mutex);
  if (!folder.empty()) added().folders.push_back(std::move(folder));
}

Paths wheel_roots() {
  const std::string own_folder = parent_folder(own_binary());
  Paths roots{own_folder};
  for (std::string folder = own_folder; folder != parent_folder(folder); folder = parent_folder(folder)) {
    if (folder.ends_with("/site-packages") || folder.ends_with("/dist-packages")) roots.push_back(folder);
  }
  {
    const ForkSafeLock lock(added().mutex);
    roots.insert(roots.end(), added().folders.begin(), added().folders.end());
  }
  // The Python package's command hands its `sys.path` on, with a folder on each line.
  const std::string pythons_path = environment_variable("CUTWATER_PYTHON_PATH");
  for (const std::string_view folder : split_at(pythons_path, '\n')) {
    if (!folder.empty()) roots.emplace_back(folder);
  }
  if (const std::string prefix = environment_variable("VIRTUAL_ENV"); !prefix.empty()) {
    for (std::string& folder : site_packages_under(prefix)) roots.push_back(std::move(folder));
  }
  return roots;
}

Paths library_folders(std::string_view wheel) {
  Paths folders;
  const auto add = [&](const Paths& more) { folders.insert(folders.end(), more.begin(), more.end()); };
  for (const std::string& root : wheel_roots()) {
    folders.push_back(wheels_library_folder(root + "/nvidia", "cu13"));
    folders.push_back(wheels_library_folder(root + "/nvidia", wheel));
  }
  for (const char* variable : {"CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"}) {
    if (const std::string prefix = environment_variable(variable); !prefix.empty())
      add(library_folders_under(prefix));
  }
  add(usual_library_folders());
  return folders;
}

}  // namespace cutwater::compiler
