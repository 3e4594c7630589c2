#include <algorithm>

#include "cudart/session.hpp"

namespace cutwater::cudart {
namespace {

struct Description {
  Status status;
  const char* name;
  const char* text;
};

constexpr Description descriptions[] = {
    {success, "cudaSuccess", "no error"},
    {invalid_value, "cudaErrorInvalidValue", "invalid argument"},
    {out_of_memory, "cudaErrorMemoryAllocation", "out of memory"},
    {invalid_pitch, "cudaErrorInvalidPitchValue", "a row is wider than its pitch"},
    {invalid_symbol, "cudaErrorInvalidSymbol", "no such device variable"},
    {invalid_function, "cudaErrorInvalidDeviceFunction", "no such kernel"},
    {invalid_device, "cudaErrorInvalidDevice", "no such device"},
    {no_kernel_image, "cudaErrorNoKernelImageForDevice", "the CPU device cannot run this code"},
    {invalid_direction, "cudaErrorInvalidMemcpyDirection", "a copy cannot go in that direction"},
    {peer_access_unsupported, "cudaErrorPeerAccessUnsupported", "the device has no peer"},
    {peer_access_not_enabled, "cudaErrorPeerAccessNotEnabled", "peer access is not on"},
    {already_registered, "cudaErrorHostMemoryAlreadyRegistered", "the memory is registered already"},
    {not_registered, "cudaErrorHostMemoryNotRegistered", "the memory is not registered"},
    {invalid_handle, "cudaErrorInvalidResourceHandle", "invalid handle"},
    {not_ready, "cudaErrorNotReady", "the work has not ended"},
    {illegal_address, "cudaErrorIllegalAddress", "a kernel made an illegal memory access"},
    {launch_timeout, "cudaErrorLaunchTimeout", "a kernel ran past the time limit"},
    {failed_assertion, "cudaErrorAssert", "an assertion failed in a kernel"},
    {misaligned_address, "cudaErrorMisalignedAddress", "a kernel used a misaligned address"},
    {launch_failure, "cudaErrorLaunchFailure", "a kernel faulted"},
    {cooperative_launch_too_large, "cudaErrorCooperativeLaunchTooLarge", "the blocks cannot all run at once"},
    {unknown, "cudaErrorUnknown", "unknown error"},
};

const Description& describe(Status status) {
  return *std::ranges::find(std::begin(descriptions), std::end(descriptions) - 1, status,
                            &Description::status);
}

}  // namespace

CUTWATER_CUDART Status cudaGetLastError() { return last_error(true); }
CUTWATER_CUDART Status cudaPeekAtLastError() { return last_error(false); }
CUTWATER_CUDART const char* cudaGetErrorName(Status status) { return describe(status).name; }
CUTWATER_CUDART const char* cudaGetErrorString(Status status) { return describe(status).text; }

}  // namespace cutwater::cudart
