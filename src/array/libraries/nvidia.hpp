#pragma once

#include "backend/backend.hpp"
#include "core/system/shared_library.hpp"

namespace cutwater::detail {

enum class NvidiaLibrary { cublas, cusolver, cufft };

/// Opens a version that the device can run, and what that depends on. A copy that PyTorch or CuPy has loaded
/// comes first. Throws LoadError, saying what to install. It is slow: hold no device's lock, and keep the
/// result.
SharedLibrary open_library(NvidiaLibrary which, const backend::Properties& device);

/// A sentence on installing the version that suits the device.
std::string how_to_get(NvidiaLibrary which, const backend::Properties& device);

[[noreturn]] void refuse_missing_symbol(const SharedLibrary& library, const char* symbol);

/// Sets `function` to the library's `symbol`. Throws LoadError if it has none.
template <class Function>
void resolve(Function*& function, const SharedLibrary& library, const char* symbol) {
  function = library.find<Function>(symbol);
  if (function == nullptr) refuse_missing_symbol(library, symbol);
}

/// For a row of a library's table of functions: its member, and the statement that sets that from `library`.
#define CUTWATER_DECLARE_ROW(name, symbol, ...) Status (*name)(__VA_ARGS__) = nullptr;
#define CUTWATER_RESOLVE_ROW(name, symbol, ...) detail::resolve(name, library, #symbol);

}  // namespace cutwater::detail
