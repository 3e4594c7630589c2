// The calls that nvcc writes into a program to launch its kernels, and their public kin.

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>
#include <vector>

#include "core/text.hpp"
#include "cudart/registry.hpp"
#include "cutwater/error.hpp"

namespace cutwater::cudart {
namespace {

constexpr int cooperative_attribute = 2;
constexpr int dynamic_shared_attribute = 8;

}  // namespace

// These are outside the unnamed namespace because exported functions take them.

struct Extents {
  unsigned x;
  unsigned y;
  unsigned z;
};

struct Configuration {
  Extents grid;
  Extents block;
  std::size_t shared;
  void* stream;
};

/// `cudaLaunchConfig_t`.
struct LaunchOptions {
  struct Attribute {
    int name;
    alignas(8) int value[16];
  };

  Configuration configuration;
  const Attribute* attributes;
  unsigned count;
};

/// The start of `cudaFuncAttributes`.
struct KernelAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int max_threads;
  int registers;
  int ptx_architecture;
  int binary_architecture;
  int cache_mode;
  int max_dynamic_shared;
  int rest[23];
};

namespace {

thread_local std::vector<Configuration> configurations;

Status launch(const void* on_host, const Configuration& how, void** arguments, bool cooperative) {
  return with_kernel(on_host, [&](Session& session, const Symbol& kernel) {
    const compiler::Signature& signature = *kernel.signature;
    const Dim3 grid{how.grid.x, how.grid.y, how.grid.z};
    const Dim3 block{how.block.x, how.block.y, how.block.z};
    if (how.shared > kernel.max_dynamic_shared) {
      throw ArgumentError(cat(signature.name, ": ", how.shared,
                              " bytes of dynamic shared memory exceed its limit of ",
                              kernel.max_dynamic_shared, ". Raise that with cudaFuncSetAttribute."));
    }
    const auto count = [](const Extents& size) { return 1.0 * size.x * size.y * size.z; };
    if (cooperative && count(how.block) >= 1 &&
        count(how.block) <= kernel.function->attributes().max_threads_per_block) {
      const auto most = kernel.function->residency(static_cast<int>(count(how.block)), how.shared).in_all;
      if (count(how.grid) > static_cast<double>(most)) return cooperative_launch_too_large;
    }
    if (arguments == nullptr && !signature.parameters.empty()) return invalid_value;
    std::vector<std::byte> parameters(signature.parameter_bytes());
    for (const compiler::Parameter& parameter : signature.parameters) {
      std::memcpy(&parameters[parameter.offset], *arguments++, parameter.bytes);
    }
    session.queue->launch({.function = kernel.function,
                           .grid = grid,
                           .block = block,
                           .shared = how.shared,
                           .parameters = parameters,
                           .name = signature.name,
                           .cooperative = cooperative});
    return success;
  });
}

}  // namespace

CUTWATER_CUDART unsigned __cudaPushCallConfiguration(Extents grid, Extents block, std::size_t shared,
                                                     void* stream) {
  configurations.push_back({grid, block, shared, stream});
  return 0;
}

CUTWATER_CUDART Status __cudaPopCallConfiguration(Extents* grid, Extents* block, std::size_t* shared,
                                                  void** stream) {
  if (configurations.empty()) return record(invalid_value);
  const Configuration& latest = configurations.back();
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(latest.grid, latest.block, latest.shared, latest.stream);
  configurations.pop_back();
  return success;
}

CUTWATER_CUDART Status __cudaGetKernel(const void** handle, const void* on_host) {
  return give(handle, on_host);
}

CUTWATER_CUDART Status cudaLaunchKernel(const void* on_host, Extents grid, Extents block, void** arguments,
                                        std::size_t shared, void* stream) {
  return launch(on_host, {grid, block, shared, stream}, arguments, false);
}

CUTWATER_CUDART decltype(cudaLaunchKernel) __cudaLaunchKernel [[gnu::alias("cudaLaunchKernel")]];

CUTWATER_CUDART Status cudaLaunchCooperativeKernel(const void* on_host, Extents grid, Extents block,
                                                   void** arguments, std::size_t shared, void* stream) {
  return launch(on_host, {grid, block, shared, stream}, arguments, true);
}

CUTWATER_CUDART Status cudaLaunchKernelExC(const LaunchOptions* options, const void* on_host,
                                           void** arguments) {
  if (options == nullptr) return record(invalid_value);
  const bool cooperative = std::ranges::any_of(
      std::span(options->attributes, options->count),
      [](const auto& each) { return each.name == cooperative_attribute && each.value[0] != 0; });
  return launch(on_host, options->configuration, arguments, cooperative);
}

CUTWATER_CUDART Status cudaFuncGetAttributes(KernelAttributes* result, const void* on_host) {
  return with_kernel(on_host, [&](Session& session, const Symbol& kernel) {
    const backend::FunctionAttributes& attributes = kernel.function->attributes();
    return give(result, {.shared_bytes = attributes.static_shared,
                         .local_bytes = attributes.local_bytes,
                         .max_threads = attributes.max_threads_per_block,
                         .registers = attributes.registers,
                         .ptx_architecture = kernel.unit->image.architecture,
                         .binary_architecture = session.device->properties().architecture,
                         .max_dynamic_shared = static_cast<int>(kernel.max_dynamic_shared)});
  });
}

CUTWATER_CUDART Status cudaFuncSetAttribute(const void* on_host, int attribute, int value) {
  return with_kernel(on_host, [&](Session& session, Symbol& kernel) {
    if (attribute != dynamic_shared_attribute) return success;
    const std::size_t room =
        session.device->properties().max_shared_per_block - kernel.function->attributes().static_shared;
    if (std::cmp_greater(value, room) || value < 0) return invalid_value;
    kernel.max_dynamic_shared = value;
    return success;
  });
}

CUTWATER_CUDART Status cudaFuncSetCacheConfig(const void* on_host, int /*choice*/) {
  return with_kernel(on_host, [](Session& /*session*/, const Symbol& /*kernel*/) { return success; });
}

CUTWATER_CUDART Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* on_host,
                                                                     int threads, std::size_t shared) {
  return with_kernel(on_host, [&](Session& /*session*/, const Symbol& kernel) {
    if (threads < 1) return invalid_value;
    const bool fits =
        threads <= kernel.function->attributes().max_threads_per_block && shared <= kernel.max_dynamic_shared;
    return give(blocks, fits ? kernel.function->residency(threads, shared).per_multiprocessor : 0);
  });
}

CUTWATER_CUDART decltype(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    [[gnu::alias("cudaOccupancyMaxActiveBlocksPerMultiprocessor")]];

}  // namespace cutwater::cudart
