// Allocations of every kind, and questions about pointers.

#include "stand_ins/session/memory.hpp"

#include <cstring>

#include "core/numbers/rounding.hpp"
#include "stand_ins/calls/descriptions.hpp"
#include "stand_ins/calls/entry.hpp"

namespace cutwater::stand_in {
namespace {

constexpr std::size_t row_alignment = 512;

template <MemoryType type>
void allocate_with_flags(Address* result, std::size_t bytes, unsigned flags) {
  if (bytes == 0 && type != MemoryType::host && Call::symbol().face == Face::driver)
    refuse(Status::invalid_value, "The driver allocates no empty buffer.");
  refuse_in_capture();
  required(result) = 0;
  *result = allocate(bytes, type, flags);
}

template <MemoryType type>
void allocate_plain(Address* result, std::size_t bytes) {
  allocate_with_flags<type>(result, bytes, 0);
}

void allocate_pitched(Address* result, std::size_t* pitch, std::size_t width, std::size_t height) {
  const std::size_t row = round_up(width, row_alignment);
  if (row < width || (height != 0 && row > SIZE_MAX / height)) answer(Status::out_of_memory);
  required(pitch) = row;
  allocate_plain<MemoryType::device>(result, row * height);
}

void allocate_box(PitchedPointer* result, Box size) {
  if (size.z != 0 && size.y > SIZE_MAX / size.z) answer(Status::out_of_memory);
  required(result) = {0, 0, size.x, size.y};
  allocate_pitched(&result->start, &result->pitch, size.x, size.y * size.z);
}

template <bool is_host>
void free_memory(Address address) {
  release(address, is_host);
}

void allocate_on_stream(Address* result, std::size_t bytes, Handle<Stream> stream) {
  required(result) = allocate_in_order(bytes, *stream_of(stream));
}

void free_on_stream(Address address, Handle<Stream> stream) { release_in_order(address, *stream_of(stream)); }

/// Memory is released at once, so a pool keeps only its settings.
struct Pool {
  static constexpr const char* noun = "memory pool";

  std::map<int, std::uint64_t> attributes;
  Handle<Pool> handle;
};

void create_pool(Handle<Pool>* result) { required(result) = add(Pool{})->handle; }

void give_default_pool(Handle<Pool>* result, int number) {
  static auto* const pools = new std::map<int, Handle<Pool>>;
  Handle<Pool>& pool = (*pools)[checked_device(number)];
  if (!pool) create_pool(&pool);
  required(result) = pool;
}

/// The first three attributes are switches, and the rest are numbers of bytes.
std::size_t size_of_pool_attribute(int attribute) {
  return attribute <= 3 ? sizeof(int) : sizeof(std::uint64_t);
}

void set_pool_attribute(Handle<Pool> pool, int attribute, const char* value) {
  std::memcpy(&get(pool)->attributes[attribute], &required(value), size_of_pool_attribute(attribute));
}

void give_pool_attribute(Handle<Pool> pool, int attribute, char* value) {
  std::memcpy(&required(value), &get(pool)->attributes[attribute], size_of_pool_attribute(attribute));
}

void allocate_from_pool(Address* result, std::size_t bytes, Handle<Pool> pool, Handle<Stream> stream) {
  get(pool);
  allocate_on_stream(result, bytes, stream);
}

void register_host(Address start, std::size_t bytes, unsigned flags) {
  sound_context();
  if (start == 0 || bytes == 0) refuse(Status::invalid_value, "There is no memory to register.");
  for (const Address end : {start, start + bytes - 1}) {
    const Allocation known = allocation_at(end);
    if (known.owner == Allocation::Owner::program) answer(Status::already_registered);
    if (known.type != MemoryType::unregistered) answer(Status::invalid_value);
  }
  device().attach({start, bytes});
  remember({start, bytes}, MemoryType::host, Allocation::Owner::program, flags);
}

void unregister_host(Address start) {
  const Allocation known = allocation_at(start);
  if (known.owner != Allocation::Owner::program || known.region.address != start)
    refuse(Status::not_registered, "The pointer does not start registered memory.");
  forget(start);
  await_all(nullptr);
  device().detach(known.region);
}

Allocation pinned_at(Address address) {
  const Allocation known = allocation_at(address);
  if (known.type != MemoryType::host && known.type != MemoryType::managed) answer(Status::invalid_value);
  return known;
}

void give_host_flags(unsigned* flags, Address address) { required(flags) = pinned_at(address).flags; }

void give_mapped_address(Address* result, Address address) {
  pinned_at(address);
  required(result) = address;
}

void give_address_range(Address* start, std::size_t* bytes, Address address) {
  const Allocation known = allocation_at(address);
  if (known.type == MemoryType::unregistered) answer(Status::not_found);
  give_if_wanted(start, known.region.address);
  give_if_wanted(bytes, known.region.bytes);
}

void give_free_memory(std::size_t* free, std::size_t* total) {
  sound_context();
  give_if_wanted(free, device().free_memory());
  give_if_wanted(total, device().properties().total_memory);
}

/// The start of `cudaPointerAttributes`.
struct PointerFacts {
  MemoryType type;
  int device;
  Address on_device;
  Address on_host;
};

void describe_pointer(PointerFacts* result, Address address) {
  const Allocation known = allocation_at(address);
  required(result) = {known.type, known.device, known.type != MemoryType::unregistered ? address : 0,
                      known.type != MemoryType::device ? address : 0};
}

void write_pointer_attribute(void* result, int attribute, Address address) {
  const Allocation known = allocation_at(address);
  const bool exists = known.type != MemoryType::unregistered;
  const auto give = [result](auto value) {
    std::memcpy(&required(static_cast<char*>(result)), &value, sizeof value);
  };
  switch (attribute) {  // By `CUpointer_attribute`.
    case 1: return give(known.context);
    case 2: return give(static_cast<int>(std::min(known.type, MemoryType::device)));
    case 3: return give(exists ? address : 0);
    case 4: return give(known.type != MemoryType::device ? address : 0);
    case 7:
    case 20: return give(known.serial);
    case 8: return give(known.type == MemoryType::managed ? 1 : 0);
    case 9: return give(exists ? known.device : -2);
    case 11:
    case 19: return give(known.region.address);
    case 12:
    case 18: return give(known.region.bytes);
    case 13: return give(exists);
    case 14:
    case 17: return give(std::uint64_t{0});
    case 16: return give(exists ? 3 : 0);
    case 6:
    case 10:
    case 15:
    case 21: return give(false);
    default: answer(Status::invalid_value);
  }
}

void give_pointer_attribute(void* result, int attribute, Address address) {
  if (allocation_at(address).type == MemoryType::unregistered) answer(Status::invalid_value);
  write_pointer_attribute(result, attribute, address);
}

void give_pointer_attributes(unsigned count, const int* attributes, void* const* results, Address address) {
  for (unsigned i = 0; i < count; ++i) write_pointer_attribute(results[i], attributes[i], address);
}

}  // namespace

CUTWATER_BOTH(cuMemAlloc_v2, cudaMalloc, allocate_plain<MemoryType::device>);
CUTWATER_BOTH(cuMemAllocHost_v2, cudaMallocHost, allocate_plain<MemoryType::host>);
CUTWATER_BOTH(cuMemHostAlloc, cudaHostAlloc, allocate_with_flags<MemoryType::host>);
CUTWATER_BOTH(cuMemAllocManaged, cudaMallocManaged, allocate_with_flags<MemoryType::managed>);
CUTWATER_BOTH(cuMemAllocPitch_v2, cudaMallocPitch, allocate_pitched);
CUTWATER_RUNTIME(cudaMalloc3D, allocate_box);
CUTWATER_BOTH(cuMemFree_v2, cudaFree, free_memory<false>);
CUTWATER_BOTH(cuMemFreeHost, cudaFreeHost, free_memory<true>);
CUTWATER_BOTH_ON_STREAM(cuMemAllocAsync, cudaMallocAsync, allocate_on_stream);
CUTWATER_BOTH_ON_STREAM(cuMemAllocFromPoolAsync, cudaMallocFromPoolAsync, allocate_from_pool);
CUTWATER_BOTH_ON_STREAM(cuMemFreeAsync, cudaFreeAsync, free_on_stream);
CUTWATER_BOTH(cuMemPoolCreate, cudaMemPoolCreate, create_pool);
CUTWATER_BOTH(cuMemPoolDestroy, cudaMemPoolDestroy, destroy<Pool>);
CUTWATER_BOTH(cuDeviceGetDefaultMemPool, cudaDeviceGetDefaultMemPool, give_default_pool);
CUTWATER_BOTH(cuDeviceGetMemPool, cudaDeviceGetMemPool, give_default_pool);
CUTWATER_BOTH(cuMemPoolSetAttribute, cudaMemPoolSetAttribute, set_pool_attribute);
CUTWATER_BOTH(cuMemPoolGetAttribute, cudaMemPoolGetAttribute, give_pool_attribute);
CUTWATER_BOTH(cuMemPoolSetAccess, cudaMemPoolSetAccess, do_nothing);
CUTWATER_BOTH(cuMemPoolTrimTo, cudaMemPoolTrimTo, do_nothing);
CUTWATER_BOTH(cuMemHostRegister_v2, cudaHostRegister, register_host);
CUTWATER_BOTH(cuMemHostUnregister, cudaHostUnregister, unregister_host);
CUTWATER_BOTH(cuMemHostGetFlags, cudaHostGetFlags, give_host_flags);
CUTWATER_BOTH(cuMemHostGetDevicePointer_v2, cudaHostGetDevicePointer, give_mapped_address);
CUTWATER_DRIVER(cuMemGetAddressRange_v2, give_address_range);
CUTWATER_BOTH(cuMemGetInfo_v2, cudaMemGetInfo, give_free_memory);
CUTWATER_RUNTIME(cudaPointerGetAttributes, describe_pointer);
CUTWATER_DRIVER(cuPointerGetAttribute, give_pointer_attribute);
CUTWATER_DRIVER(cuPointerGetAttributes, give_pointer_attributes);
CUTWATER_DRIVER(cuPointerSetAttribute, do_nothing);

// Managed memory never moves here.
CUTWATER_BOTH_ON_STREAM(cuMemPrefetchAsync_v2, cudaMemPrefetchAsync, do_nothing);
CUTWATER_DRIVER_ON_STREAM(cuMemPrefetchAsync, do_nothing);
CUTWATER_BOTH(cuMemAdvise_v2, cudaMemAdvise, do_nothing);
CUTWATER_DRIVER(cuMemAdvise, do_nothing);
CUTWATER_BOTH_ON_STREAM(cuStreamAttachMemAsync, cudaStreamAttachMemAsync, do_nothing);

}  // namespace cutwater::stand_in
