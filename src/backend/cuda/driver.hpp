#pragma once

// The part of the CUDA driver's ABI that we use, declared here so that building needs no CUDA header.

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/system/shared_library.hpp"

namespace cutwater::backend::cuda {

using ContextHandle = struct OpaqueContext*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using NodeHandle = struct OpaqueNode*;
using ExecutableHandle = struct OpaqueExecutable*;
using UserObjectHandle = struct OpaqueUserObject*;
using DevicePointer = unsigned long long;

/// `CUresult`. The driver returns others too.
enum class Status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  stub_library = 34,
  device_unavailable = 46,
  no_device = 100,
  no_binary_for_gpu = 209,
  unsupported_ptx_version = 222,
  contained = 226,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  launch_timeout = 702,
  context_is_destroyed = 709,
  assertion = 710,
  already_registered = 712,
  hardware_stack_error = 714,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  invalid_pc = 718,
  launch_failed = 719,
  cooperative_launch_too_large = 720,
  tensor_memory_leak = 721,
  system_driver_mismatch = 803,
  mps_client_terminated = 810,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_wrong_thread = 908,
  external_device = 911,
  invalid_cluster_size = 912,
};

enum class DeviceAttribute : int {
  max_threads_per_block = 1,
  max_block_x = 2,
  max_block_y = 3,
  max_block_z = 4,
  max_grid_x = 5,
  max_grid_y = 6,
  max_grid_z = 7,
  multiprocessors = 16,
  max_threads_per_multiprocessor = 39,
  capability_major = 75,
  capability_minor = 76,
  concurrent_managed_access = 89,
  max_shared_per_block_opt_in = 97,
  cluster_launch = 120,
};

enum class FunctionAttribute : int {
  max_threads_per_block = 0,
  static_shared = 1,
  local_bytes = 3,
  registers = 4,
  max_dynamic_shared = 8,
  shared_carveout = 9,
  cluster_x = 11,
  cluster_y = 12,
  cluster_z = 13,
  large_clusters_allowed = 14,
};

enum class PointerAttribute : int { memory_type = 2, is_managed = 8, device_ordinal = 9 };
enum class JitOption : int { max_registers = 0, error_log = 5, error_log_bytes = 6, line_info = 13 };
enum class CaptureMode : int { global = 0, relaxed = 2 };
enum class CaptureStatus : int { none = 0, active = 1 };
enum class LaunchAttributeId : int { cooperative = 2, cluster = 4, starts_early = 6 };

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;
inline constexpr unsigned host_memory_portable = 1;
inline constexpr unsigned host_memory_mapped = 2;
inline constexpr unsigned attach_global = 1;
inline constexpr unsigned user_object_no_sync = 1;
inline constexpr unsigned user_object_move = 1;
inline constexpr unsigned memory_type_device = 2;
inline constexpr std::uintptr_t legacy_stream = 1;
inline constexpr std::uintptr_t launch_buffer_pointer = 1;
inline constexpr std::uintptr_t launch_buffer_size = 2;

/// `CUlaunchAttribute`, for attributes whose value is a few integers.
struct LaunchAttribute {
  LaunchAttributeId id;
  alignas(8) unsigned value[16];
};

/// `CUlaunchConfig`.
struct LaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared;
  StreamHandle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// `CUDA_KERNEL_NODE_PARAMS`.
struct KernelNode {
  FunctionHandle function;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared;
  void** parameters;
  void** extra;
  void* kernel;
  ContextHandle context;
};

// Each row is our name, the exported symbol and its parameters. A symbol's suffix fixes its signature, where
// the plain name would give an older one. Every driver for CUDA 12 or later has them all.
#define CUTWATER_DRIVER_FUNCTIONS(ROW)                                                                       \
  ROW(init, cuInit, unsigned)                                                                                \
  ROW(get_version, cuDriverGetVersion, int*)                                                                 \
  ROW(get_error_name, cuGetErrorName, Status, const char**)                                                  \
  ROW(get_error_string, cuGetErrorString, Status, const char**)                                              \
  ROW(device_count, cuDeviceGetCount, int*)                                                                  \
  ROW(device_get, cuDeviceGet, int*, int)                                                                    \
  ROW(device_name, cuDeviceGetName, char*, int, int)                                                         \
  ROW(device_attribute, cuDeviceGetAttribute, int*, DeviceAttribute, int)                                    \
  ROW(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                                 \
  ROW(context_retain, cuDevicePrimaryCtxRetain, ContextHandle*, int)                                         \
  ROW(context_get, cuCtxGetCurrent, ContextHandle*)                                                          \
  ROW(context_set, cuCtxSetCurrent, ContextHandle)                                                           \
  ROW(can_reach_peer, cuDeviceCanAccessPeer, int*, int, int)                                                 \
  ROW(reach_peer, cuCtxEnablePeerAccess, ContextHandle, unsigned)                                            \
  ROW(memory_info, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                              \
  ROW(allocate, cuMemAlloc_v2, DevicePointer*, std::size_t)                                                  \
  ROW(free, cuMemFree_v2, DevicePointer)                                                                     \
  ROW(allocate_host, cuMemHostAlloc, void**, std::size_t, unsigned)                                          \
  ROW(free_host, cuMemFreeHost, void*)                                                                       \
  ROW(allocate_managed, cuMemAllocManaged, DevicePointer*, std::size_t, unsigned)                            \
  ROW(pin, cuMemHostRegister_v2, void*, std::size_t, unsigned)                                               \
  ROW(unpin, cuMemHostUnregister, void*)                                                                     \
  ROW(mapped_address, cuMemHostGetDevicePointer_v2, DevicePointer*, void*, unsigned)                         \
  ROW(pointer_attributes, cuPointerGetAttributes, unsigned, PointerAttribute*, void**, DevicePointer)        \
  ROW(upload, cuMemcpyHtoDAsync_v2, DevicePointer, const void*, std::size_t, StreamHandle)                   \
  ROW(download, cuMemcpyDtoHAsync_v2, void*, DevicePointer, std::size_t, StreamHandle)                       \
  ROW(copy, cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, std::size_t, StreamHandle)                   \
  ROW(copy_peer, cuMemcpyPeerAsync, DevicePointer, ContextHandle, DevicePointer, ContextHandle, std::size_t, \
      StreamHandle)                                                                                          \
  ROW(fill8, cuMemsetD8Async, DevicePointer, unsigned char, std::size_t, StreamHandle)                       \
  ROW(fill16, cuMemsetD16Async, DevicePointer, unsigned short, std::size_t, StreamHandle)                    \
  ROW(fill32, cuMemsetD32Async, DevicePointer, unsigned, std::size_t, StreamHandle)                          \
  ROW(fill32_rows, cuMemsetD2D32Async, DevicePointer, std::size_t, unsigned, std::size_t, std::size_t,       \
      StreamHandle)                                                                                          \
  ROW(stream_create, cuStreamCreateWithPriority, StreamHandle*, unsigned, int)                               \
  ROW(stream_priority, cuStreamGetPriority, StreamHandle, int*)                                              \
  ROW(stream_destroy, cuStreamDestroy_v2, StreamHandle)                                                      \
  ROW(stream_context, cuStreamGetCtx, StreamHandle, ContextHandle*)                                          \
  ROW(stream_query, cuStreamQuery, StreamHandle)                                                             \
  ROW(stream_wait, cuStreamWaitEvent, StreamHandle, EventHandle, unsigned)                                   \
  ROW(stream_call, cuLaunchHostFunc, StreamHandle, void (*)(void*), void*)                                   \
  ROW(capture_begin, cuStreamBeginCapture_v2, StreamHandle, CaptureMode)                                     \
  ROW(capture_end, cuStreamEndCapture, StreamHandle, GraphHandle*)                                           \
  ROW(capture_info, cuStreamGetCaptureInfo_v2, StreamHandle, CaptureStatus*, std::uint64_t*, GraphHandle*,   \
      const void**, std::size_t*)                                                                            \
  ROW(capture_mode_exchange, cuThreadExchangeStreamCaptureMode, CaptureMode*)                                \
  ROW(graph_create, cuGraphCreate, GraphHandle*, unsigned)                                                   \
  ROW(graph_add_kernel, cuGraphAddKernelNode_v2, NodeHandle*, GraphHandle, const NodeHandle*, std::size_t,   \
      const KernelNode*)                                                                                     \
  ROW(graph_destroy, cuGraphDestroy, GraphHandle)                                                            \
  ROW(graph_instantiate, cuGraphInstantiateWithFlags, ExecutableHandle*, GraphHandle, unsigned long long)    \
  ROW(graph_retain, cuGraphRetainUserObject, GraphHandle, UserObjectHandle, unsigned, unsigned)              \
  ROW(graph_launch, cuGraphLaunch, ExecutableHandle, StreamHandle)                                           \
  ROW(executable_set_kernel, cuGraphExecKernelNodeSetParams_v2, ExecutableHandle, NodeHandle,                \
      const KernelNode*)                                                                                     \
  ROW(executable_destroy, cuGraphExecDestroy, ExecutableHandle)                                              \
  ROW(user_object_create, cuUserObjectCreate, UserObjectHandle*, void*, void (*)(void*), unsigned, unsigned) \
  ROW(user_object_release, cuUserObjectRelease, UserObjectHandle, unsigned)                                  \
  ROW(event_create, cuEventCreate, EventHandle*, unsigned)                                                   \
  ROW(event_destroy, cuEventDestroy_v2, EventHandle)                                                         \
  ROW(event_record, cuEventRecord, EventHandle, StreamHandle)                                                \
  ROW(event_query, cuEventQuery, EventHandle)                                                                \
  ROW(event_elapsed, cuEventElapsedTime, float*, EventHandle, EventHandle)                                   \
  ROW(module_load, cuModuleLoadDataEx, ModuleHandle*, const void*, unsigned, JitOption*, void**)             \
  ROW(module_unload, cuModuleUnload, ModuleHandle)                                                           \
  ROW(module_function, cuModuleGetFunction, FunctionHandle*, ModuleHandle, const char*)                      \
  ROW(module_global, cuModuleGetGlobal_v2, DevicePointer*, std::size_t*, ModuleHandle, const char*)          \
  ROW(function_attribute, cuFuncGetAttribute, int*, FunctionAttribute, FunctionHandle)                       \
  ROW(function_set_attribute, cuFuncSetAttribute, FunctionHandle, FunctionAttribute, int)                    \
  ROW(function_occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, int*, FunctionHandle, int,            \
      std::size_t)                                                                                           \
  ROW(launch, cuLaunchKernel, FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,    \
      unsigned, StreamHandle, void**, void**)                                                                \
  ROW(launch_with, cuLaunchKernelEx, const LaunchConfig*, FunctionHandle, void**, void**)

struct Driver {
  /// Throws DeviceError if the library lacks a function.
  explicit Driver(const SharedLibrary& library);

  /// Such as "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  std::string describe(Status status) const;

#define CUTWATER_DECLARE(name, symbol, ...) Status (*name)(__VA_ARGS__) = nullptr;
  CUTWATER_DRIVER_FUNCTIONS(CUTWATER_DECLARE)
#undef CUTWATER_DECLARE
};

/// "13.0" for 13000.
std::string version_text(int driver_version);

/// The driver passes some small numbers as pointers.
template <class Pointer = void*>
Pointer as_pointer(std::uintptr_t number) {
  return reinterpret_cast<Pointer>(number);
}

}  // namespace cutwater::backend::cuda
