// Holds our declarations of the driver's ABI against NVIDIA's header.

#include <cuda.h>
#include <cudaTypedefs.h>
#include <gtest/gtest.h>

#include <string_view>
#include <type_traits>
#include <vector>

#include "backend/cuda/driver.hpp"

// Every driver has this version, which later headers no longer declare.
extern "C" std::remove_pointer_t<PFN_cuStreamGetCaptureInfo_v11030> cuStreamGetCaptureInfo_v2;

namespace cutwater::backend::cuda {
namespace {

/// What the calling convention sees of a parameter, and how much a pointer to a number lets be written.
template <class T>
std::pair<std::size_t, std::size_t> shape_of() {
  using Pointee = std::remove_pointer_t<T>;
  if constexpr (!std::is_pointer_v<T>) {
    return {sizeof(T), 0};
  } else if constexpr (std::is_arithmetic_v<Pointee> || std::is_enum_v<Pointee>) {
    return {sizeof(void*), sizeof(Pointee)};
  } else {
    return {sizeof(void*), 0};
  }
}

template <class Result, class... Parameters>
auto shapes_of(Result (* /*function*/)(Parameters...)) {
  return std::vector{shape_of<Result>(), shape_of<Parameters>()...};
}

#define SPELL(text) #text
#define EXPAND_AND_SPELL(text) SPELL(text)

TEST(DriverAbi, FunctionsHaveTheHeadersParametersAndLatestSymbols) {
  // The first version of cuEventElapsedTime is kept on purpose: drivers before 12.8 have no other.
#define CHECK_FUNCTION(name, symbol, ...)                                                    \
  EXPECT_EQ(shapes_of(decltype(Driver::name){}), shapes_of(decltype(&symbol){})) << #symbol; \
  EXPECT_TRUE(std::string_view(#symbol) == EXPAND_AND_SPELL(symbol) ||                       \
              std::string_view(#name) == "event_elapsed")                                    \
      << #symbol;
  CUTWATER_DRIVER_FUNCTIONS(CHECK_FUNCTION)
}

TEST(DriverAbi, StructsHaveTheHeadersLayout) {
  EXPECT_EQ(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
  EXPECT_EQ(offsetof(LaunchAttribute, value), offsetof(CUlaunchAttribute, value));
  EXPECT_EQ(sizeof(LaunchConfig), sizeof(CUlaunchConfig));
  EXPECT_EQ(offsetof(LaunchConfig, block), offsetof(CUlaunchConfig, blockDimX));
  EXPECT_EQ(offsetof(LaunchConfig, shared), offsetof(CUlaunchConfig, sharedMemBytes));
  EXPECT_EQ(offsetof(LaunchConfig, stream), offsetof(CUlaunchConfig, hStream));
  EXPECT_EQ(offsetof(LaunchConfig, attributes), offsetof(CUlaunchConfig, attrs));
  EXPECT_EQ(offsetof(LaunchConfig, attribute_count), offsetof(CUlaunchConfig, numAttrs));
  EXPECT_EQ(sizeof(KernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS));
  EXPECT_EQ(offsetof(KernelNode, block), offsetof(CUDA_KERNEL_NODE_PARAMS, blockDimX));
  EXPECT_EQ(offsetof(KernelNode, shared), offsetof(CUDA_KERNEL_NODE_PARAMS, sharedMemBytes));
  EXPECT_EQ(offsetof(KernelNode, extra), offsetof(CUDA_KERNEL_NODE_PARAMS, extra));
}

TEST(DriverAbi, ConstantsHaveTheHeadersValues) {
#define SAME(ours, theirs) EXPECT_EQ(static_cast<long>(ours), static_cast<long>(theirs))
  SAME(Status::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  SAME(Status::not_initialized, CUDA_ERROR_NOT_INITIALIZED);
  SAME(Status::deinitialized, CUDA_ERROR_DEINITIALIZED);
  SAME(Status::device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE);
  SAME(Status::launch_out_of_resources, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  SAME(Status::mps_client_terminated, CUDA_ERROR_MPS_CLIENT_TERMINATED);
  SAME(Status::external_device, CUDA_ERROR_EXTERNAL_DEVICE);
  SAME(Status::stub_library, CUDA_ERROR_STUB_LIBRARY);
  SAME(Status::no_device, CUDA_ERROR_NO_DEVICE);
  SAME(Status::no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU);
  SAME(Status::unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  SAME(Status::not_found, CUDA_ERROR_NOT_FOUND);
  SAME(Status::not_ready, CUDA_ERROR_NOT_READY);
  SAME(Status::illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS);
  SAME(Status::launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT);
  SAME(Status::context_is_destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  SAME(Status::assertion, CUDA_ERROR_ASSERT);
  SAME(Status::hardware_stack_error, CUDA_ERROR_HARDWARE_STACK_ERROR);
  SAME(Status::illegal_instruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
  SAME(Status::misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS);
  SAME(Status::invalid_address_space, CUDA_ERROR_INVALID_ADDRESS_SPACE);
  SAME(Status::invalid_pc, CUDA_ERROR_INVALID_PC);
  SAME(Status::launch_failed, CUDA_ERROR_LAUNCH_FAILED);
  SAME(Status::system_driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  SAME(Status::invalid_value, CUDA_ERROR_INVALID_VALUE);
  SAME(Status::already_registered, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  SAME(Status::cooperative_launch_too_large, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  SAME(Status::capture_unsupported, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  SAME(Status::capture_invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  SAME(Status::capture_wrong_thread, CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  SAME(Status::invalid_cluster_size, CUDA_ERROR_INVALID_CLUSTER_SIZE);
#if CUDA_VERSION >= 13000
  SAME(Status::contained, CUDA_ERROR_CONTAINED);
  SAME(Status::tensor_memory_leak, CUDA_ERROR_TENSOR_MEMORY_LEAK);
#endif
  SAME(DeviceAttribute::max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  SAME(DeviceAttribute::max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  SAME(DeviceAttribute::max_block_y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
  SAME(DeviceAttribute::max_block_z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  SAME(DeviceAttribute::max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  SAME(DeviceAttribute::max_grid_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
  SAME(DeviceAttribute::max_grid_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  SAME(DeviceAttribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  SAME(DeviceAttribute::max_threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  SAME(DeviceAttribute::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  SAME(DeviceAttribute::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  SAME(DeviceAttribute::max_shared_per_block_opt_in, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  SAME(DeviceAttribute::concurrent_managed_access, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  SAME(DeviceAttribute::cluster_launch, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
  SAME(FunctionAttribute::max_threads_per_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  SAME(FunctionAttribute::static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  SAME(FunctionAttribute::registers, CU_FUNC_ATTRIBUTE_NUM_REGS);
  SAME(FunctionAttribute::max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  SAME(FunctionAttribute::local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  SAME(FunctionAttribute::shared_carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  SAME(FunctionAttribute::cluster_x, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  SAME(FunctionAttribute::cluster_y, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  SAME(FunctionAttribute::cluster_z, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  SAME(FunctionAttribute::large_clusters_allowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  SAME(PointerAttribute::memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  SAME(PointerAttribute::is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED);
  SAME(PointerAttribute::device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  SAME(JitOption::max_registers, CU_JIT_MAX_REGISTERS);
  SAME(JitOption::line_info, CU_JIT_GENERATE_LINE_INFO);
  SAME(JitOption::error_log, CU_JIT_ERROR_LOG_BUFFER);
  SAME(JitOption::error_log_bytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  SAME(stream_non_blocking, CU_STREAM_NON_BLOCKING);
  SAME(event_disable_timing, CU_EVENT_DISABLE_TIMING);
  SAME(host_memory_portable, CU_MEMHOSTALLOC_PORTABLE);
  SAME(memory_type_device, CU_MEMORYTYPE_DEVICE);
  SAME(launch_buffer_pointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
  SAME(launch_buffer_size, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);
  SAME(LaunchAttributeId::starts_early, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  SAME(LaunchAttributeId::cooperative, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  SAME(LaunchAttributeId::cluster, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  SAME(CaptureMode::global, CU_STREAM_CAPTURE_MODE_GLOBAL);
  SAME(CaptureMode::relaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
  SAME(CaptureStatus::none, CU_STREAM_CAPTURE_STATUS_NONE);
  SAME(CaptureStatus::active, CU_STREAM_CAPTURE_STATUS_ACTIVE);
  SAME(host_memory_portable, CU_MEMHOSTREGISTER_PORTABLE);
  SAME(host_memory_mapped, CU_MEMHOSTALLOC_DEVICEMAP);
  SAME(host_memory_mapped, CU_MEMHOSTREGISTER_DEVICEMAP);
  SAME(attach_global, CU_MEM_ATTACH_GLOBAL);
  SAME(user_object_no_sync, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  SAME(user_object_move, CU_GRAPH_USER_OBJECT_MOVE);
  EXPECT_EQ(as_pointer<CUstream>(legacy_stream), CU_STREAM_LEGACY);
}

}  // namespace
}  // namespace cutwater::backend::cuda
