#include "blas/lapack.hpp"

#include <vector>

#include "compile/search_path.hpp"
#include "core/system/files.hpp"
#include "core/system/installations.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

constexpr Lapack::Dialect dialects[] = {{"scipy_", "_64_", DType::int64},
                                        {"", "_64_", DType::int64},
                                        {"scipy_", "_", DType::int32},
                                        {"", "_", DType::int32}};

/// Paths and bare names, best first. NumPy's own gives NumPy's results, and is often loaded already.
std::vector<std::string> candidates() {
  std::vector<std::string> names;
  const std::vector<std::string> roots = compiler::wheel_roots();
  for (const char* wheel :
       {"/numpy.libs/", "/scipy_openblas64/lib/", "/scipy.libs/", "/scipy_openblas32/lib/"}) {
    for (const std::string& root : roots) {
      for (const std::string& name : list_folder(root + wheel)) {
        if (name.starts_with("libscipy_openblas") || name.starts_with("libopenblas")) {
          names.push_back(cat(root, wheel, name));
        }
      }
    }
  }
  for (std::string& name : lapack_files()) names.push_back(std::move(name));
  return names;
}

}  // namespace

const Lapack* Lapack::search() {
  for (const std::string& name : candidates()) {
    std::string reason;
    const auto library = SharedLibrary::open(name, reason);
    if (!library) continue;
    for (const Dialect& dialect : dialects) {
      if (library->find<void()>(cat(dialect.prefix, "dgesdd", dialect.suffix).c_str()) != nullptr) {
        return new Lapack(*library, dialect);
      }
    }
  }
  return nullptr;
}

const Lapack* Lapack::find() {
  about_to_block();
  static const Lapack* const instance = search();  // Never destroyed: work may be in flight at exit.
  return instance;
}

const Lapack& Lapack::get() {
  if (const Lapack* const found = find()) return *found;
  throw LoadError(
      "Linear algebra on the CPU device needs LAPACK, which was not found. Get it with `pip install "
      "scipy-openblas64`, with `conda install liblapack`, or as your system's OpenBLAS package.");
}

LapackRoutine Lapack::routine(DType dtype, std::string_view real, std::string_view complex) const {
  const char letter = "sdcz"[static_cast<int>(dtype) - static_cast<int>(DType::float32)];
  const std::string_view stem = is_complex(dtype) && !complex.empty() ? complex : real;
  const std::string name = cat(dialect_.prefix, letter, stem, dialect_.suffix);
  auto* const function = library_.find<void()>(name.c_str());
  if (function == nullptr)
    throw LoadError(cat(library_.path(), " has no ", name, ". Install a later version of it."));
  return LapackRoutine(function);
}

}  // namespace cutwater::detail
