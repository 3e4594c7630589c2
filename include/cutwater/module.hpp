#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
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
  /// sizes, unless it has exactly `bytes` bytes.
  Memory symbol_memory(std::string_view name, std::size_t bytes) const;

  template <class T>
  Buffer<T> symbol(std::string_view name, std::size_t size = 1) const {
    return Buffer<T>(symbol_memory(name, std::min(size, SIZE_MAX / sizeof(T)) * sizeof(T)));
  }

  Device device() const noexcept;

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
};

/// Compiles CUDA C++ with NVRTC, or finds it in the cache. Throws CompileError.
Module compile(std::string_view source, const CompileOptions& options = {},
               const Device& device = Device::current());

/// Loads PTX, a cubin or a fatbin, told apart by content. Throws LoadError.
Module load(std::span<const std::byte> image, const Device& device = Device::current());
Module load(std::string_view image, const Device& device = Device::current());
Module load_file(const std::string& path, const Device& device = Device::current());

}  // namespace cutwater
