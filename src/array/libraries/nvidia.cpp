#include "array/libraries/nvidia.hpp"

#include <optional>
#include <string>
#include <vector>

#include "compile/search_path.hpp"
#include "core/system/files.hpp"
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
    return cat("lib", stem, ".so.", cuda == 12 ? in_cuda_12 : in_cuda_13);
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
  const char* extra;  ///< Of our own wheel.
  File file;
  std::vector<File> dependencies;  ///< Each before those that need it.
};

Product product_of(NvidiaLibrary which) {
  if (which == NvidiaLibrary::cublas) return {"cuBLAS", "linalg", cublas, {cublas_lt}};
  if (which == NvidiaLibrary::cufft) return {"cuFFT", "fft", cufft, {linker}};
  return {"cuSOLVER", "linalg", cusolver, {linker, cublas_lt, cublas, cusparse}};
}

/// The wheels for CUDA 12 have a folder each, where the loader may not look. It takes what is loaded already.
void load_dependencies(const Product& product, int cuda, const std::string& folder) {
  for (const File& file : product.dependencies) {
    const std::string soname = file.soname(cuda);
    if (SharedLibrary::find_loaded(soname)) continue;
    for (const std::string& place : {folder, cat(folder, "/../../", file.wheel, "/lib")}) {
      std::string reason;
      if (SharedLibrary::open(cat(place, '/', soname), reason)) break;
    }
  }
}

}  // namespace

SharedLibrary open_library(NvidiaLibrary which, const backend::Properties& device) {
  about_to_block();
  const Product product = product_of(which);
  // CUDA 13 needs a driver of its own, and has dropped the architectures before sm_75.
  const bool is_old = device.driver_version < 13000 || device.architecture < 75;
  const std::vector<int> versions = is_old ? std::vector{12} : std::vector{13, 12};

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
  const std::string wheel =
      is_old ? cat("nvidia-", product.file.wheel, "-cu12") : cat("'cutwater[", product.extra, "]'");
  throw LoadError(cat("This needs ", product.name, " (", product.file.soname(versions.front()),
                      "), which was not found. Get it with `pip install ", wheel,
                      "`, with `conda install lib", product.file.stem, "` or with the CUDA toolkit.",
                      failures, " Searched: ", join(folders), " and the system's folders."));
}

void refuse_missing_symbol(const SharedLibrary& library, const char* symbol) {
  throw LoadError(cat(library.path(), " has no ", symbol, ". Install a later version of it."));
}

}  // namespace cutwater::detail
