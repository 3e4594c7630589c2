#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstring>
#include <vector>

#include "backend/cpu/cpu.hpp"
#include "cudart/session.hpp"

namespace cutwater::cudart {
namespace {

constexpr int runtime_version = 13000;
constexpr int last_attribute = 255;             // With room for later releases.
constexpr std::size_t properties_bytes = 1008;  // Of `cudaDeviceProp`, which starts with the name.

constexpr int heap_limit = 2;

/// By `cudaLimit`, as a GPU starts. Only the heap's binds here.
std::array<std::atomic<std::size_t>, 7> limits{1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
std::atomic<unsigned> device_flags{0};

bool is_limit(int limit) { return limit >= 0 && limit < std::ssize(limits); }

/// What is not listed is zero.
struct Property {
  int attribute;       // Its `cudaDeviceAttr`, or 0.
  std::size_t offset;  // In `cudaDeviceProp`.
  std::size_t bytes;
  std::int64_t value;
};

std::vector<Property> list_properties(const backend::Properties& device) {
  const auto shared = static_cast<std::int64_t>(device.max_shared_per_block);
  return {
      {1, 320, 4, device.max_threads_per_block},                    // maxThreadsPerBlock
      {2, 324, 4, device.max_block.x},                              // maxThreadsDim[0]
      {3, 328, 4, device.max_block.y},                              // maxThreadsDim[1]
      {4, 332, 4, device.max_block.z},                              // maxThreadsDim[2]
      {5, 336, 4, device.max_grid.x},                               // maxGridSize[0]
      {6, 340, 4, device.max_grid.y},                               // maxGridSize[1]
      {7, 344, 4, device.max_grid.z},                               // maxGridSize[2]
      {8, 296, 8, shared_without_opting_in},                        // sharedMemPerBlock
      {9, 352, 8, 64 << 10},                                        // totalConstMem
      {10, 308, 4, 32},                                             // warpSize
      {11, 312, 8, INT_MAX},                                        // memPitch
      {12, 304, 4, 1 << 16},                                        // regsPerBlock
      {14, 368, 8, 512},                                            // textureAlignment
      {16, 384, 4, device.multiprocessors},                         // multiProcessorCount
      {19, 392, 4, 1},                                              // canMapHostMemory
      {37, 592, 4, 64},                                             // memoryBusWidth
      {38, 596, 4, 1 << 20},                                        // l2CacheSize
      {39, 604, 4, device.max_threads_per_multiprocessor},          // maxThreadsPerMultiProcessor
      {41, 588, 4, 1},                                              // unifiedAddressing
      {75, 360, 4, device.architecture / 10},                       // major
      {76, 364, 4, device.architecture % 10},                       // minor
      {81, 624, 8, shared},                                         // sharedMemPerMultiprocessor
      {82, 632, 4, 1 << 16},                                        // regsPerMultiprocessor
      {83, 636, 4, 1},                                              // managedMemory
      {89, 656, 4, 1},                                              // concurrentManagedAccess
      {95, 668, 4, 1},                                              // cooperativeLaunch
      {97, 672, 8, shared},                                         // sharedMemPerBlockOptin
      {99, 704, 4, 1},                                              // hostRegisterSupported
      {106, 688, 4, 32},                                            // maxBlocksPerMultiProcessor
      {115, 720, 4, 1},                                             // memoryPoolsSupported
      {0, 288, 8, static_cast<std::int64_t>(device.total_memory)},  // totalGlobalMem
      {13, 0, 0, 1000000},  // The clock's kHz: `clock()` counts nanoseconds.
  };
}

}  // namespace

CUTWATER_CUDART Status cudaGetDeviceCount(int* count) { return give(count, 1); }
CUTWATER_CUDART Status cudaGetDevice(int* device) { return give(device, 0); }
CUTWATER_CUDART Status cudaSetDevice(int device) { return record(device == 0 ? success : invalid_device); }
CUTWATER_CUDART Status cudaDriverGetVersion(int* version) { return give(version, runtime_version); }
CUTWATER_CUDART Status cudaRuntimeGetVersion(int* version) { return give(version, runtime_version); }
CUTWATER_CUDART Status cudaInitDevice(int device) { return cudaSetDevice(device); }
CUTWATER_CUDART Status cudaChooseDevice(int* device, const void* /*wishes*/) { return give(device, 0); }
CUTWATER_CUDART Status cudaGetDeviceFlags(unsigned* flags) { return give(flags, device_flags); }

CUTWATER_CUDART Status cudaSetDeviceFlags(unsigned flags) {
  device_flags = flags;
  return success;
}

// The one device has no peer.
CUTWATER_CUDART Status cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return device == 0 && peer == 0 ? give(can, 0) : record(invalid_device);
}
CUTWATER_CUDART Status cudaDeviceEnablePeerAccess(int peer) {
  return record(peer == 0 ? peer_access_unsupported : invalid_device);
}
CUTWATER_CUDART Status cudaDeviceDisablePeerAccess(int peer) {
  return record(peer == 0 ? peer_access_not_enabled : invalid_device);
}

CUTWATER_CUDART Status cudaDeviceGetLimit(std::size_t* value, int limit) {
  return is_limit(limit) ? give(value, limits[limit]) : record(invalid_value);
}

CUTWATER_CUDART Status cudaDeviceSetLimit(int limit, std::size_t value) {
  return guarded([&](Session& session) {
    if (!is_limit(limit)) return invalid_value;
    if (limit == heap_limit) backend::cpu::set_heap_limit(*session.device, value);
    limits[limit] = value;
    return success;
  });
}

// These only tune or observe a GPU.
CUTWATER_CUDART Status cudaCtxResetPersistingL2Cache() { return success; }
CUTWATER_CUDART Status cudaDeviceSetSharedMemConfig(int /*choice*/) { return success; }
CUTWATER_CUDART Status cudaDeviceSetCacheConfig(int /*choice*/) { return success; }
CUTWATER_CUDART Status cudaProfilerStart() { return success; }
CUTWATER_CUDART Status cudaProfilerStop() { return success; }

CUTWATER_CUDART Status cudaGetDeviceProperties(char* result, int device) {
  return guarded([&](Session& session) {
    if (result == nullptr || device != 0) return device != 0 ? invalid_device : invalid_value;
    const backend::Properties& properties = session.device->properties();
    std::memset(result, 0, properties_bytes);
    std::ranges::copy(properties.name, result);
    for (const Property& property : list_properties(properties)) {
      std::memcpy(result + property.offset, &property.value, property.bytes);
    }
    return success;
  });
}

CUTWATER_CUDART Status cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return guarded([&](Session& session) {
    if (attribute < 1 || attribute > last_attribute || device != 0)
      return device != 0 ? invalid_device : invalid_value;
    const std::vector<Property> properties = list_properties(session.device->properties());
    const auto found = std::ranges::find(properties, attribute, &Property::attribute);
    return give(value, found != properties.end() ? static_cast<int>(found->value) : 0);
  });
}

CUTWATER_CUDART Status cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return guarded([&](Session& session) {
    return std::max(give(free, session.device->free_memory()),
                    give(total, session.device->properties().total_memory));
  });
}

}  // namespace cutwater::cudart
