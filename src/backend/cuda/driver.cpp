#include "backend/cuda/driver.hpp"

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cuda {
namespace {

template <class Function>
void resolve(Function*& function, const SharedLibrary& library, const char* symbol) {
  function = library.find<Function>(symbol);
  if (function == nullptr) {
    throw DeviceError(cat("The NVIDIA driver (", library.path(), ") has no ", symbol,
                          ". Install a driver for CUDA 12 or later (version 525 on)."));
  }
}

}  // namespace

Driver::Driver(const SharedLibrary& library) {
#define CUTWATER_RESOLVE(name, symbol, ...) resolve(name, library, #symbol);
  CUTWATER_DRIVER_FUNCTIONS(CUTWATER_RESOLVE)
#undef CUTWATER_RESOLVE
}

std::string Driver::describe(Status status) const {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (get_error_name(status, &name) != Status::success || name == nullptr ||
      get_error_string(status, &meaning) != Status::success || meaning == nullptr) {
    return cat("CUDA error ", static_cast<int>(status));
  }
  return cat(meaning, " (", name, ')');
}

std::string version_text(int driver_version) {
  return cat(driver_version / 1000, '.', driver_version % 1000 / 10);
}

}  // namespace cutwater::backend::cuda
