// What the devices are.

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <vector>

#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/code.hpp"

namespace cutwater::stand_in {
namespace {

constexpr int last_attribute = 255;  // With room for later releases.
constexpr std::size_t properties_bytes =
    1008;  // Of `cudaDeviceProp`, which starts with the name and the UUID.
constexpr std::size_t name_bytes = 256;

using Uuid = std::array<char, 16>;

/// What is not listed is zero.
struct Property {
  int attribute;       // Its `CUdevice_attribute`, or 0.
  std::size_t offset;  // In `cudaDeviceProp`.
  std::size_t bytes;
  std::int64_t value;
};

std::vector<Property> list_properties(int number) {
  const backend::Properties& own = device().properties();
  const auto shared = static_cast<std::int64_t>(own.max_shared_per_block);
  return {
      {1, 320, 4, own.max_threads_per_block},            // maxThreadsPerBlock
      {2, 324, 4, own.max_block.x},                      // maxThreadsDim[0]
      {3, 328, 4, own.max_block.y},                      // maxThreadsDim[1]
      {4, 332, 4, own.max_block.z},                      // maxThreadsDim[2]
      {5, 336, 4, own.max_grid.x},                       // maxGridSize[0]
      {6, 340, 4, own.max_grid.y},                       // maxGridSize[1]
      {7, 344, 4, own.max_grid.z},                       // maxGridSize[2]
      {8, 296, 8, shared_without_opting_in},             // sharedMemPerBlock
      {9, 352, 8, 64 << 10},                             // totalConstMem
      {10, 308, 4, 32},                                  // warpSize
      {11, 312, 8, INT_MAX},                             // memPitch
      {12, 304, 4, 1 << 16},                             // regsPerBlock
      {13, 0, 0, 1000000},                               // The clock's kHz: `clock()` counts nanoseconds.
      {14, 368, 8, 512},                                 // textureAlignment
      {15, 0, 0, 1},                                     // Copies overlap kernels.
      {16, 384, 4, own.multiprocessors},                 // multiProcessorCount
      {19, 392, 4, 1},                                   // canMapHostMemory
      {31, 560, 4, 1},                                   // concurrentKernels
      {33, 568, 4, checked_device(number) + 1},          // pciBusID
      {36, 0, 0, 1000000},                               // The memory's clock.
      {37, 592, 4, 64},                                  // memoryBusWidth
      {38, 596, 4, 1 << 20},                             // l2CacheSize
      {39, 604, 4, own.max_threads_per_multiprocessor},  // maxThreadsPerMultiProcessor
      {40, 584, 4, 2},                                   // asyncEngineCount
      {41, 588, 4, 1},                                   // unifiedAddressing
      {51, 376, 8, 32},                                  // texturePitchAlignment
      {75, 360, 4, own.architecture / 10},               // major
      {76, 364, 4, own.architecture % 10},               // minor
      {78, 608, 4, 1},                                   // streamPrioritiesSupported
      {81, 624, 8, shared},                              // sharedMemPerMultiprocessor
      {82, 632, 4, 1 << 16},                             // regsPerMultiprocessor
      {83, 636, 4, 1},                                   // managedMemory
      {87, 0, 0, 2},                                     // How much faster floats are than doubles.
      {89, 656, 4, 1},                                   // concurrentManagedAccess
      {91, 664, 4, 1},                                   // canUseHostPointerForRegisteredMem
      {95, 668, 4, 1},                                   // cooperativeLaunch
      {97, 672, 8, shared},                              // sharedMemPerBlockOptin
      {99, 704, 4, 1},                                   // hostRegisterSupported
      {102, 0, 0, 1},                                    // Addresses can be reserved and mapped.
      {106, 688, 4, 32},                                 // maxBlocksPerMultiProcessor
      {115, 720, 4, 1},                                  // memoryPoolsSupported
      {0, 288, 8, static_cast<std::int64_t>(own.total_memory)},  // totalGlobalMem
  };
}

void initialize(unsigned flags) {
  if (flags != 0) refuse(Status::invalid_value, "Its flags must be 0.");
  start();
}

void give_version(int* version) { required(version) = cuda_version; }
void count_devices(int* count) { required(count) = device_count(); }
void get_device(int* handle, int number) { required(handle) = checked_device(number); }
void choose_device(int* number) { required(number) = 0; }

void give_name(char* name, int room, int number) {
  checked_device(number);
  std::snprintf(&required(name), std::max(room, 0), "%s", device().properties().name.c_str());
}

void give_uuid(Uuid* uuid, int number) {
  required(uuid) = {'c', 'u', 't', 'w', 'a', 't', 'e', 'r', static_cast<char>(checked_device(number))};
}

void give_bus_id(char* text, int room, int number) {
  std::snprintf(&required(text), std::max(room, 0), "0000:%02X:00.0", checked_device(number) + 1);
}

void give_total_memory(std::size_t* bytes, int number) {
  checked_device(number);
  required(bytes) = device().properties().total_memory;
}

void give_attribute(int* value, int attribute, int number) {
  const std::vector<Property> properties = list_properties(number);
  if (attribute < 1 || attribute > last_attribute) answer(Status::invalid_value);
  const auto found = std::ranges::find(properties, attribute, &Property::attribute);
  required(value) = found != properties.end() ? static_cast<int>(found->value) : 0;
}

void give_capability(int* major, int* minor, int number) {
  give_attribute(major, 75, number);
  give_attribute(minor, 76, number);
}

void give_properties(char* result, int number) {
  const std::vector<Property> properties = list_properties(number);
  std::memset(&required(result), 0, properties_bytes);
  give_name(result, name_bytes, number);
  give_uuid(reinterpret_cast<Uuid*>(result + name_bytes), number);
  for (const Property& property : properties)
    std::memcpy(result + property.offset, &property.value, property.bytes);
}

void can_reach_peer(int* can, int number, int peer) {
  required(can) = checked_device(number) != checked_device(peer) ? 1 : 0;
}

void give_peer_attribute(int* value, int attribute, int number, int peer) {
  constexpr int access = 2;
  constexpr int atomics = 3;
  if (checked_device(number) == checked_device(peer)) answer(Status::invalid_device);
  required(value) = attribute == access || attribute == atomics ? 1 : 0;
}

}  // namespace

CUTWATER_DRIVER(cuInit, initialize);
CUTWATER_BOTH(cuDriverGetVersion, cudaDriverGetVersion, give_version);
CUTWATER_RUNTIME(cudaRuntimeGetVersion, give_version);
CUTWATER_BOTH(cuDeviceGetCount, cudaGetDeviceCount, count_devices);
CUTWATER_DRIVER(cuDeviceGet, get_device);
CUTWATER_RUNTIME(cudaChooseDevice, choose_device);
CUTWATER_DRIVER(cuDeviceGetName, give_name);
CUTWATER_DRIVER(cuDeviceGetUuid, give_uuid);
CUTWATER_DRIVER(cuDeviceGetUuid_v2, give_uuid);
CUTWATER_BOTH(cuDeviceGetPCIBusId, cudaDeviceGetPCIBusId, give_bus_id);
CUTWATER_DRIVER(cuDeviceTotalMem_v2, give_total_memory);
CUTWATER_BOTH(cuDeviceGetAttribute, cudaDeviceGetAttribute, give_attribute);
CUTWATER_DRIVER(cuDeviceComputeCapability, give_capability);
CUTWATER_RUNTIME(cudaGetDeviceProperties, give_properties);
CUTWATER_BOTH(cuDeviceCanAccessPeer, cudaDeviceCanAccessPeer, can_reach_peer);
CUTWATER_BOTH(cuDeviceGetP2PAttribute, cudaDeviceGetP2PAttribute, give_peer_attribute);
CUTWATER_BOTH(cuProfilerStart, cudaProfilerStart, do_nothing);
CUTWATER_BOTH(cuProfilerStop, cudaProfilerStop, do_nothing);

}  // namespace cutwater::stand_in
