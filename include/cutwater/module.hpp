#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/buffer.hpp"
#include "cutwater/kernel.hpp"

namespace cutwater {

/// Kernels and variables loaded on one device. A copy names the same module.
class Module {
 public:
  /// By its name in the source, such as "fill" or "ns::scale<float, 4>". A template is compiled when it is
  /// first asked for. Throws LoadError, listing the kernels, if there is no such one.
  Kernel kernel(std::string_view name) const;

  /// A `__device__` or `__constant__` variable, which keeps the module loaded. Throws ValueError, with both
  /// sizes, if `bytes` is given and is not its size.
  Memory symbol_memory(std::string_view name, std::optional<std::size_t> bytes = {}) const;

  template <class T>
  Buffer<T> symbol(std::string_view name, std::size_t size = 1) const {
    return Buffer<T>(symbol_memory(name, std::min(size, SIZE_MAX / sizeof(T)) * sizeof(T)));
  }

  Device device() const noexcept;

  /// The compiler's warnings, which the cache keeps too.
  std::string log() const;

  /// The code, with the templates' instances so far, for a compute capability such as 90; by default the
  /// device's. A module that was loaded or linked has only the form that it came in, and throws ValueError
  /// for any other. The code carries the kernels' signatures, so it keeps its launch checks when it is
  /// loaded.
  std::string ptx(std::optional<int> architecture = {}) const;
  std::string cubin(std::optional<int> architecture = {}) const;

  /// Writes one of those, as the path ends in ".ptx" or ".cubin".
  void save(const std::string& path, std::optional<int> architecture = {}) const;

  /// Waits for the module's work and unloads it; its kernels and symbols then throw ClosedError. If this
  /// throws, the module is still usable. Closing twice does nothing.
  void close() const;

 private:
  friend detail::ModuleState;
  explicit Module(std::shared_ptr<detail::ModuleState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::ModuleState> state_;
};

struct CompileOptions {
  std::vector<std::string> options;            ///< NVRTC's, such as "-DWIDTH=4".
  std::map<std::string, std::string> headers;  ///< Text by name, for `#include`.
  std::string name = "kernel.cu";              ///< What messages call the source.
  std::vector<std::string> include_folders;
};

/// How a GPU's driver assembles PTX. A cubin and the CPU device need neither.
struct LoadOptions {
  std::optional<int> max_registers;  ///< For each thread: 16 to 255.
  bool line_info = false;            ///< For profilers and compute-sanitizer.
};

/// Compiles CUDA C++ with NVRTC, or finds it in the cache. Text that is only a name ending in ".cu" or ".cuh"
/// is taken as a path. Throws CompileError.
Module compile(std::string_view source, const CompileOptions& options = {},
               const Device& device = Device::current());

/// Compiles a file's bytes as they are. Its folder is searched for headers, and messages use its name unless
/// `options` has another.
Module compile_file(const std::string& path, const CompileOptions& options = {},
                    const Device& device = Device::current());

/// The same for a `std::filesystem::path`.
template <class Path>
requires requires(const Path& path) { path.native(); }
Module compile(const Path& path, const CompileOptions& options = {},
               const Device& device = Device::current()) {
  return compile_file(path.string(), options, device);
}

/// Compiles sources, given as text by name, and links them with link-time optimisation, so that each can use
/// the others' functions and variables. Templates must be instantiated in the sources. Throws CompileError.
Module link(const std::map<std::string, std::string>& sources, const CompileOptions& options = {},
            const Device& device = Device::current());

/// Loads PTX, a cubin or a fatbin, told apart by content. Throws LoadError.
Module load(std::span<const std::byte> image, const Device& device = Device::current(),
            const LoadOptions& options = {});
Module load(std::string_view image, const Device& device = Device::current(),
            const LoadOptions& options = {});
Module load_file(const std::string& path, const Device& device = Device::current(),
                 const LoadOptions& options = {});

}  // namespace cutwater
