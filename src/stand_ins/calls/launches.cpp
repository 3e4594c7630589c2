// Launches, and what a program asks or sets about its kernels.

#include <algorithm>
#include <tuple>
#include <utility>

#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/launch.hpp"

namespace cutwater::stand_in {
namespace {

/// `CUlaunchAttribute`.
struct LaunchAttribute {
  enum Name : int { cooperative = 2, cluster = 4 };

  Name name;
  alignas(8) unsigned value[16];
};

/// With an `unsigned` size it is `CUlaunchConfig`, and with a `size_t` it is `cudaLaunchConfig_t`.
template <class Size>
struct LaunchOptions {
  Extents grid;
  Extents block;
  Size shared;
  Handle<Stream> stream;
  const LaunchAttribute* attributes;
  unsigned count;
};

void launch(const KernelCall& call, Handle<Stream> stream) { stream_of(stream)->submit(work_of(call)); }

template <bool is_cooperative>
void launch_by_runtime(Handle<Function> function, Extents grid, Extents block, void** arguments,
                       std::size_t shared, Handle<Stream> stream) {
  launch({function, grid, block, shared, arguments, nullptr, is_cooperative}, stream);
}

void launch_by_driver(Handle<Function> function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                      unsigned x, unsigned y, unsigned z, unsigned shared, Handle<Stream> stream,
                      void** arguments, void** extra) {
  launch({function, {grid_x, grid_y, grid_z}, {x, y, z}, shared, arguments, extra}, stream);
}

void launch_together(Handle<Function> function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                     unsigned y, unsigned z, unsigned shared, Handle<Stream> stream, void** arguments) {
  launch_by_runtime<true>(function, {grid_x, grid_y, grid_z}, {x, y, z}, arguments, shared, stream);
}

template <class Size>
void launch_with(const LaunchOptions<Size>* options, Handle<Function> function, void** arguments,
                 void** extra) {
  KernelCall call{function, required(options).grid, options->block, options->shared, arguments, extra};
  for (const auto& [name, value] : std::span(options->attributes, options->count)) {
    if (name == LaunchAttribute::cooperative) call.is_cooperative = value[0] != 0;
    if (name == LaunchAttribute::cluster && value[0] * value[1] * value[2] > 1)
      lack("The CPU device has no clusters.");
  }
  launch(call, options->stream);
}

void launch_with_runtime_options(const LaunchOptions<std::size_t>* options, Handle<Function> function,
                                 void** arguments) {
  launch_with(options, function, arguments, nullptr);
}

/// What `<<<...>>>` gives, while its arguments are evaluated. They may hold launches themselves.
thread_local std::array<LaunchOptions<std::size_t>, 16> configurations;
thread_local std::size_t open_configurations = 0;

void push_configuration(Extents grid, Extents block, std::size_t shared, Handle<Stream> stream) {
  if (open_configurations == configurations.size())
    lack("The launch is inside the arguments of too many others.");
  configurations[open_configurations++] = {grid, block, shared, stream};
}

void pop_configuration(Extents* grid, Extents* block, std::size_t* shared, Handle<Stream>* stream) {
  if (open_configurations == 0) refuse(Status::invalid_value, "A kernel was called without <<<...>>>.");
  const LaunchOptions<std::size_t>& latest = configurations[--open_configurations];
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(latest.grid, latest.block, latest.shared, latest.stream);
}

/// The values of `CUfunction_attribute`.
enum FunctionAttribute : int {
  max_threads,
  static_shared,
  constant_bytes,
  local_bytes,
  registers,
  ptx_architecture,
  binary_architecture,
  cache_mode,
  max_dynamic_shared,
  carveout,
  last_function_attribute = 15
};

int attribute_of(const Function& function, int attribute) {
  const backend::FunctionAttributes& known = function.loaded->attributes();
  switch (attribute) {
    case max_threads: return known.max_threads_per_block;
    case static_shared: return static_cast<int>(known.static_shared);
    case local_bytes: return static_cast<int>(known.local_bytes);
    case registers: return std::clamp(known.registers, 1, 255);
    case ptx_architecture: return function.module->image.architecture;
    case binary_architecture: return device().properties().architecture;
    case max_dynamic_shared: return static_cast<int>(function.max_dynamic_shared);
    case carveout: return function.carveout;
    default:
      if (attribute < 0 || attribute > last_function_attribute) answer(Status::invalid_value);
      return 0;
  }
}

void give_function_attribute(int* value, int attribute, Handle<Function> function) {
  required(value) = attribute_of(*function_of(function), attribute);
}

/// `cudaFuncAttributes`.
struct FunctionFacts {
  std::size_t sizes[3];
  int numbers[30];
};

void describe_function(FunctionFacts* result, Handle<Function> handle) {
  const auto of = [function = function_of(handle)](int attribute) {
    return attribute_of(*function, attribute);
  };
  required(result) = {
      {static_cast<std::size_t>(of(static_shared)), 0, static_cast<std::size_t>(of(local_bytes))},
      {of(max_threads), of(registers), of(ptx_architecture), of(binary_architecture), of(cache_mode),
       of(max_dynamic_shared), of(carveout)}};
}

void set_function_attribute(Handle<Function> handle, int attribute, int value) {
  Function& function = *function_of(handle);
  if (attribute == carveout) function.carveout = value;
  if (attribute != max_dynamic_shared) return;
  const std::size_t room =
      device().properties().max_shared_per_block - function.loaded->attributes().static_shared;
  if (value < 0 || std::cmp_greater(value, room)) answer(Status::invalid_value);
  function.max_dynamic_shared = value;
}

void set_kernel_attribute(int attribute, int value, Handle<Function> kernel) {
  set_function_attribute(kernel, attribute, value);
}
void load_function(Handle<Function> function) { function_of(function); }
void give_loaded(Handle<Function>* result, Handle<Function> kernel) {
  required(result) = function_of(kernel)->handle;
}
void give_module_of(Handle<Module>* result, Handle<Function> function) {
  required(result) = function_of(function)->module->handle;
}

void give_function_name(const char** name, Handle<Function> function) {
  required(name) = function_of(function)->signature->linker_name.c_str();
}

void describe_parameter(Handle<Function> function, std::size_t index, std::size_t* offset,
                        std::size_t* bytes) {
  const std::vector<compiler::Parameter>& parameters = function_of(function)->signature->parameters;
  if (index >= parameters.size()) answer(Status::invalid_value);
  give_if_wanted(offset, parameters[index].offset);
  give_if_wanted(bytes, parameters[index].bytes);
}

int resident_blocks(const Function& function, int threads, std::size_t shared) {
  const bool fits = threads <= attribute_of(function, max_threads) && shared <= function.max_dynamic_shared;
  return fits ? function.loaded->residency(threads, shared).per_multiprocessor : 0;
}

void give_occupancy(int* blocks, Handle<Function> function, int threads, std::size_t shared) {
  if (threads < 1) refuse(Status::invalid_value, "A block has at least one thread.");
  required(blocks) = resident_blocks(*function_of(function), threads, shared);
}

void give_best_block(int* grid, int* block, Handle<Function> handle, std::size_t (*shared_for)(int),
                     std::size_t shared, int limit) {
  const std::shared_ptr<Function> function = function_of(handle);
  int best = 0;
  required(grid) = required(block) = 0;
  for (int threads = std::min(limit > 0 ? limit : INT32_MAX, attribute_of(*function, max_threads));
       threads > 0; threads = (threads - 1) / 32 * 32) {
    const int blocks =
        resident_blocks(*function, threads, shared_for != nullptr ? shared_for(threads) : shared);
    if (blocks * threads <= best) continue;
    best = blocks * threads;
    *grid = blocks * device().properties().multiprocessors;
    *block = threads;
  }
}

void give_available_shared(std::size_t* bytes, Handle<Function> handle, int blocks) {
  const Function& function = *function_of(handle);
  const std::size_t share = device().properties().max_shared_per_block / std::max(blocks, 1);
  required(bytes) = std::min(function.max_dynamic_shared,
                             share - std::min(share, function.loaded->attributes().static_shared));
}

}  // namespace

CUTWATER_DRIVER_ON_STREAM(cuLaunchKernel, launch_by_driver);
CUTWATER_DRIVER_ON_STREAM(cuLaunchCooperativeKernel, launch_together);
CUTWATER_DRIVER_ON_STREAM(cuLaunchKernelEx, launch_with<unsigned>);
CUTWATER_RUNTIME_ON_STREAM(cudaLaunchKernel, launch_by_runtime<false>);
CUTWATER_ROW(__cudaLaunchKernel, cudaLaunchKernel, runtime, false, launch_by_runtime<false>);
CUTWATER_ROW(__cudaLaunchKernel_ptsz, cudaLaunchKernel, runtime, true, launch_by_runtime<false>);
CUTWATER_RUNTIME_ON_STREAM(cudaLaunchCooperativeKernel, launch_by_runtime<true>);
CUTWATER_RUNTIME_ON_STREAM(cudaLaunchKernelExC, launch_with_runtime_options);
CUTWATER_RUNTIME(__cudaPushCallConfiguration, push_configuration);
CUTWATER_RUNTIME(__cudaPopCallConfiguration, pop_configuration);

CUTWATER_DRIVER(cuFuncGetAttribute, give_function_attribute);
CUTWATER_DRIVER(cuKernelGetAttribute, give_function_attribute);
CUTWATER_RUNTIME(cudaFuncGetAttributes, describe_function);
CUTWATER_BOTH(cuFuncSetAttribute, cudaFuncSetAttribute, set_function_attribute);
CUTWATER_RUNTIME(cudaKernelSetAttributeForDevice, set_function_attribute);
CUTWATER_DRIVER(cuKernelSetAttribute, set_kernel_attribute);
CUTWATER_BOTH(cuFuncSetCacheConfig, cudaFuncSetCacheConfig, load_function);
CUTWATER_BOTH(cuFuncSetSharedMemConfig, cudaFuncSetSharedMemConfig, load_function);
CUTWATER_DRIVER(cuKernelSetCacheConfig, load_function);
CUTWATER_DRIVER(cuFuncLoad, load_function);
CUTWATER_BOTH(cuKernelGetFunction, cudaGetFuncBySymbol, give_loaded);
CUTWATER_DRIVER(cuFuncGetModule, give_module_of);
CUTWATER_BOTH(cuFuncGetName, cudaFuncGetName, give_function_name);
CUTWATER_BOTH(cuFuncGetParamInfo, cudaFuncGetParamInfo, describe_parameter);
CUTWATER_DRIVER(cuKernelGetParamInfo, describe_parameter);

CUTWATER_BOTH(cuOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessor,
              give_occupancy);
CUTWATER_BOTH(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
              cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, give_occupancy);
CUTWATER_DRIVER(cuOccupancyMaxPotentialBlockSize, give_best_block);
CUTWATER_DRIVER(cuOccupancyMaxPotentialBlockSizeWithFlags, give_best_block);
CUTWATER_BOTH(cuOccupancyAvailableDynamicSMemPerBlock, cudaOccupancyAvailableDynamicSMemPerBlock,
              give_available_shared);

}  // namespace cutwater::stand_in
