#include "array/libraries/nvidia.hpp"

#include <optional>
#include <string>
#include <vector>

#include "compile/toolkit.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

struct File {
  const char* stem;
  const char* wheel;
  int in_cuda_12;  ///< The version in its soname, as is the next.
  int in_cuda_13;

  std::string soname(int cuda) const {
    return nvidia_library_file(stem, cuda == 12 ? in_cuda_12 : in_cuda_13);
  }
};

constexpr File linker{"nvJitLink", "nvjitlink", 12, 13};
constexpr File cublas_lt{"cublasLt", "cublas", 12, 13};
constexpr File cublas{"cublas", "cublas", 12, 13};
constexpr File cusparse{"cusparse", "cusparse", 12, 12};
constexpr File cusolver{"cusolver", "cusolver", 11, 12};
constexpr File cufft{"cufft", "cufft", 11, 12};

struct Product {
  const char* name;
  File file;
  std::vector<File> dependencies;  ///< Each before those that need it.
};

Product product_of(NvidiaLibrary which) {
  if (which == NvidiaLibrary::cublas) return {"cuBLAS", cublas, {cublas_lt}};
  if (which == NvidiaLibrary::cufft) return {"cuFFT", cufft, {linker}};
  return {"cuSOLVER", cusolver, {linker, cublas_lt, cublas, cusparse}};
}

/// The wheels for CUDA 12 have a folder each, where the loader may not look. It takes what is loaded already.
void load_dependencies(const Product& product, int cuda, const std::string& folder) {
  for (const File& file : product.dependencies) {
    const std::string soname = file.soname(cuda);
    if (SharedLibrary::find_loaded(soname)) continue;
    for (const std::string& place : {folder, wheels_library_folder(folder + "/../..", file.wheel)}) {
      std::string reason;
      if (SharedLibrary::open(cat(place, '/', soname), reason)) break;
    }
  }
}

std::vector<int> versions_on(const backend::Properties& device) {
  return compiler::cuda_versions_for(
      {.architecture = device.architecture, .driver_version = device.driver_version});
}

}  // namespace

std::string how_to_get(NvidiaLibrary which, const backend::Properties& device) {
  const int cuda = versions_on(device).front();
  return cat("Get it with ", compiler::install_command(cuda), ", with `conda install lib",
             product_of(which).file.stem, " cuda-version=", cuda, "` or with the toolkit of CUDA ", cuda,
             '.');
}

SharedLibrary open_library(NvidiaLibrary which, const backend::Properties& device) {
  about_to_block();
  const Product product = product_of(which);
  const std::vector<int> versions = versions_on(device);

  for (const int cuda : versions) {
    if (const auto library = SharedLibrary::find_loaded(product.file.soname(cuda))) return *library;
  }
  std::string failures;
  const std::vector<std::string> folders = compiler::library_folders(product.file.wheel);
  for (const std::string& folder : folders) {
    for (const int cuda : versions) {
      const std::string path = cat(folder, '/', product.file.soname(cuda));
      if (!file_status(path)) continue;
      load_dependencies(product, cuda, folder);
      std::string reason;
      if (const auto library = SharedLibrary::open(path, reason)) return *library;
      failures += cat(' ', path, " could not be loaded: ", reason, '.');
    }
  }
  for (const int cuda : versions) {
    std::string reason;
    if (const auto library = SharedLibrary::open(product.file.soname(cuda), reason)) return *library;
  }
  throw LoadError(cat("This needs ", product.name, " (", product.file.soname(versions.front()),
                      "), which was not found. ", how_to_get(which, device), failures,
                      " Searched: ", join(folders), " and the system's folders."));
}

void refuse_missing_symbol(const SharedLibrary& library, const char* symbol) {
  throw LoadError(cat(library.path(), " has no ", symbol, ". Install a later version of it."));
}

}  // namespace cutwater::detail
