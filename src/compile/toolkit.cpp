#include "compile/toolkit.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "compile/digest.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/system/shared_library.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::compiler {
namespace {

using Paths = std::vector<std::string>;
using Versions = std::vector<int>;

struct Search {
  std::mutex mutex;
  std::map<Versions, Toolkit> found;
};

Search& search() {
  static auto* const instance = new Search;  // Never destroyed: threads may outlive main.
  return *instance;
}

std::string library_name(int version) { return nvidia_library_file("nvrtc", version); }

/// Where the system's loader finds a library, or "". Only opening it tells, so each search tries this last.
std::string ask_the_loader(const std::string& name) {
  const ForkGuard no_fork;  // Opening runs the library's constructors.
  std::string reason;
  const auto library = SharedLibrary::open(name, reason);
  return library ? library->path() : "";
}

std::optional<Toolkit> identify(const std::string& path, int version) {
  const auto status = file_status(path);
  if (!status || status->is_folder) return std::nullopt;
  return Toolkit{real_path(path), identify_library(path), version};
}

std::optional<Toolkit> find_in(const std::string& folder, const Versions& versions) {
  for (const int version : versions) {
    if (auto toolkit = identify(cat(folder, '/', library_name(version)), version)) return toolkit;
  }
  return std::nullopt;
}

Toolkit find_chosen(const std::string& chosen, const Versions& versions) {
  if (auto toolkit = find_in(chosen, versions)) return *toolkit;
  const std::string file = real_path(chosen);
  const std::optional<int> named = nvrtc_version_in(last_part_of(file));
  for (const int version : versions) {
    if (named.value_or(version) != version) continue;
    if (auto toolkit = identify(file, version)) return *toolkit;
  }
  throw CompileError(
      cat("The nvrtc setting (CUTWATER_NVRTC) is \"", chosen, "\", but this device needs NVRTC ",
          join(versions, " or "), ", which is not there. Name ", library_name(versions.front()),
          " or its folder, or clear the setting. ", install_command(versions.front()), " brings it."));
}

Toolkit look_for(const Versions& versions) {
  if (const std::string chosen = settings().nvrtc; !chosen.empty()) return find_chosen(chosen, versions);
  const Paths folders = library_folders("cuda_nvrtc");
  for (const std::string& folder : folders) {
    if (auto toolkit = find_in(folder, versions)) return *toolkit;
  }
  for (const int version : versions) {
    if (auto toolkit = identify(ask_the_loader(library_name(version)), version)) return *toolkit;
  }
  throw CompileError(
      cat("Compiling needs NVRTC ", join(versions, " or "), ", which was not found. Get it with ",
          install_command(versions.front()), ", alone with `pip install nvidia-cuda-nvrtc",
          versions.front() == 12 ? "-cu12" : "", "`, with `conda install cuda-nvrtc=", versions.front(),
          "` or with the CUDA toolkit; if it is installed, set ",
          "CUTWATER_NVRTC to its folder. Searched: ", join(folders), " and the system's folders."));
}

/// A header from each package.
constexpr const char* header_signs[] = {"/cuda_fp16.h", "/cuda/std/version", "/nv/target", "/crt/mma.h",
                                        "/curand_kernel.h"};

/// The headers of the installation whose libraries are in `folder`.
Paths headers_beside(const std::string& folder) {
  const std::string prefix = prefix_above(folder);
  Paths candidates{prefix + "/include"};
  if (prefix.ends_with("/nvidia/cuda_nvrtc")) {  // The wheels for CUDA 12 have a folder each.
    for (const char* wheel : {"cuda_runtime", "cuda_cccl", "cuda_nvcc", "curand"}) {
      candidates.push_back(cat(parent_folder(prefix), '/', wheel, "/include"));
    }
  }
  for (const std::string& target : list_folder(prefix + "/targets")) {
    candidates.push_back(cat(prefix, "/targets/", target, "/include"));
  }
  if (prefix == "/usr/lib") candidates.emplace_back("/usr/include");  // As Debian's packages have it.

  Paths found;
  const auto consider = [&](const std::string& path) {
    for (const char* sign : header_signs) {
      if (!file_status(path + sign)) continue;
      std::string real = real_path(path);
      if (std::ranges::find(found, real) == found.end()) found.push_back(std::move(real));
      return;
    }
  };
  for (const std::string& candidate : candidates) {
    consider(candidate);
    consider(candidate + "/cccl");
  }
  return found;
}

}  // namespace

// A driver loads no cubin from a later major version, and CUDA 13 has dropped the architectures before sm_75.
Versions cuda_versions_for(const Target& target) {
  if ((target.driver_version != 0 && target.driver_version < 13000) || target.architecture < 75) return {12};
  return {13, 12};
}

const Toolkit& find_toolkit(Target target) {
  const Versions versions = cuda_versions_for(target);
  {
    const ForkSafeLock lock(search().mutex);
    if (const auto known = search().found.find(versions); known != search().found.end()) return known->second;
  }
  Toolkit toolkit = look_for(versions);
  const ForkSafeLock lock(search().mutex);
  return search().found.try_emplace(versions, std::move(toolkit)).first->second;
}

std::string install_command(int major_version) {
  return cat("`pip install 'cutwater[cuda", major_version, "]'`");
}

// The first page has the build's identifier and the size of each segment.
std::string identify_library(const std::string& path) {
  const auto status = file_status(path);
  return cat(status ? status->bytes : 0, ' ', digest(read_start(path, 4096)));
}

std::string find_linker(const Toolkit& toolkit) {
  const std::string name = nvidia_library_file("nvJitLink", toolkit.major_version);
  const std::string beside = parent_folder(toolkit.library);
  Paths folders = library_folders("cuda_nvrtc");
  folders.insert(folders.begin(),
                 {beside, wheels_library_folder(parent_folder(prefix_above(beside)), "nvjitlink")});
  for (const std::string& folder : folders) {
    if (std::string path = cat(folder, '/', name); file_status(path)) return path;
  }
  if (std::string path = ask_the_loader(name); !path.empty()) return path;
  throw CompileError(cat("Linking needs ", name, ", which was not found. Get it with ",
                         install_command(toolkit.major_version), " or with the CUDA toolkit."));
}

// PyTorch's wheels bring NVRTC with only some of the headers. Another installation may have the rest.
std::vector<std::string> find_include_folders(const Toolkit& toolkit) {
  Paths found = headers_beside(parent_folder(toolkit.library));
  const auto is_lacking = [&](const char* sign) {
    return std::ranges::none_of(
        found, [&](const std::string& folder) { return file_status(folder + sign).has_value(); });
  };
  for (const std::string& folder : library_folders("cuda_nvrtc")) {
    if (std::ranges::none_of(header_signs, is_lacking)) break;
    if (!find_in(folder, {toolkit.major_version})) continue;
    for (std::string& other : headers_beside(folder)) {
      const auto adds = [&](const char* sign) { return file_status(other + sign) && is_lacking(sign); };
      if (std::ranges::any_of(header_signs, adds)) found.push_back(std::move(other));
    }
  }
  return found;
}

}  // namespace cutwater::compiler
