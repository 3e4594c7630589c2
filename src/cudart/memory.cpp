#include "cudart/memory.hpp"

#include <cstring>

#include "cudart/registry.hpp"

namespace cutwater::cudart {

struct PointerAttributes {
  MemoryType type;
  int device;
  const void* on_device;
  const void* on_host;
};

namespace {

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

Status allocate(void** result, std::size_t bytes, MemoryType type) {
  return guarded([&](Session& session) {
    if (result == nullptr || bytes == 0) return give(result, nullptr);
    *result = type == MemoryType::device ? reinterpret_cast<void*>(session.device->allocate(bytes))
                                         : session.device->allocate_pinned(bytes);
    session.remember(address_of(*result), {bytes, type});
    return success;
  });
}

Status release(void* pointer, bool (*suits)(const Allocation&)) {
  return guarded([&](Session& session) {
    if (pointer == nullptr) return success;
    session.queue->synchronize();
    const Allocation allocation = session.forget(address_of(pointer), suits);
    if (!allocation.owned) {
      session.device->detach({address_of(pointer), allocation.bytes});
    } else if (allocation.type == MemoryType::device) {
      session.device->free(address_of(pointer));
    } else {
      session.device->free_pinned(pointer);
    }
    return success;
  });
}

/// It waits whenever the host takes part, so no memory has to be staged.
Status copy(Session& session, void* target, const void* source, std::size_t bytes, Direction direction) {
  if (bytes == 0) return success;
  if (direction < host_to_host || direction > inferred) return invalid_direction;
  if (target == nullptr || source == nullptr) return invalid_value;
  const bool to_device = direction == host_to_device || direction == device_to_device ||
                         session.find(address_of(target)).type == MemoryType::device;
  const bool from_device = direction == device_to_host || direction == device_to_device ||
                           session.find(address_of(source)).type == MemoryType::device;
  backend::Stream& queue = *session.queue;
  if (to_device && from_device) {
    queue.copy(address_of(target), address_of(source), bytes);
    return success;
  }
  if (to_device) queue.upload(address_of(target), source, bytes);
  if (from_device) queue.download(target, address_of(source), bytes);
  queue.synchronize();
  if (!to_device && !from_device) std::memmove(target, source, bytes);
  return success;
}

template <class Use>
Status with_variable(const void* symbol, std::size_t offset, std::size_t bytes, const Use& use) {
  return guarded([&](Session& session) {
    const std::optional<backend::Region> variable = find_variable(symbol);
    if (!variable) return invalid_symbol;
    if (offset > variable->bytes || bytes > variable->bytes - offset) return invalid_value;
    return use(session, reinterpret_cast<void*>(variable->address + offset), variable->bytes);
  });
}

}  // namespace

CUTWATER_CUDART Status cudaMalloc(void** result, std::size_t bytes) {
  return allocate(result, bytes, MemoryType::device);
}
CUTWATER_CUDART Status cudaMallocAsync(void** result, std::size_t bytes, void* /*stream*/) {
  return cudaMalloc(result, bytes);
}
CUTWATER_CUDART Status cudaMallocHost(void** result, std::size_t bytes) {
  return allocate(result, bytes, MemoryType::host);
}
CUTWATER_CUDART Status cudaHostAlloc(void** result, std::size_t bytes, unsigned /*flags*/) {
  return cudaMallocHost(result, bytes);
}

CUTWATER_CUDART Status cudaMallocManaged(void** result, std::size_t bytes, unsigned /*flags*/) {
  return allocate(result, bytes, MemoryType::managed);
}

CUTWATER_CUDART Status cudaFree(void* pointer) {
  return release(pointer,
                 [](const Allocation& found) { return found.owned && found.type != MemoryType::host; });
}

CUTWATER_CUDART Status cudaFreeAsync(void* pointer, void* /*stream*/) { return cudaFree(pointer); }

CUTWATER_CUDART Status cudaFreeHost(void* pointer) {
  return release(pointer,
                 [](const Allocation& found) { return found.owned && found.type == MemoryType::host; });
}

CUTWATER_CUDART Status cudaHostRegister(void* pointer, std::size_t bytes, unsigned /*flags*/) {
  return guarded([&](Session& session) {
    for (const Address end : {address_of(pointer), address_of(pointer) + bytes - 1}) {
      const Allocation known = session.find(end);
      if (known.type != MemoryType::unregistered) return known.owned ? invalid_value : already_registered;
    }
    session.device->attach({address_of(pointer), bytes});
    session.remember(address_of(pointer), {bytes, MemoryType::host, false});
    return success;
  });
}

CUTWATER_CUDART Status cudaHostUnregister(void* pointer) {
  if (Session::get().find(address_of(pointer)).type == MemoryType::unregistered)
    return record(not_registered);
  return release(pointer,
                 [](const Allocation& found) { return !found.owned && found.type == MemoryType::host; });
}

CUTWATER_CUDART Status cudaHostGetDevicePointer(void** result, void* pointer, unsigned /*flags*/) {
  return guarded([&](Session& session) {
    return session.find(address_of(pointer)).type == MemoryType::host ? give(result, pointer) : invalid_value;
  });
}

CUTWATER_CUDART Status cudaPointerGetAttributes(PointerAttributes* result, const void* pointer) {
  return guarded([&](Session& session) {
    const MemoryType type = session.find(address_of(pointer)).type;
    return give(result, {type, 0, type != MemoryType::unregistered ? pointer : nullptr,
                         type != MemoryType::device ? pointer : nullptr});
  });
}

// Managed memory never moves here, so their arguments do not matter.
CUTWATER_CUDART Status cudaMemPrefetchAsync() { return success; }
CUTWATER_CUDART Status cudaMemAdvise() { return success; }
CUTWATER_CUDART Status cudaStreamAttachMemAsync() { return success; }

// Memory is released at once, so the one pool has nothing to tune or to trim.
CUTWATER_CUDART Status cudaDeviceGetDefaultMemPool(const void** pool, int device) {
  return device == 0 ? give(pool, &Session::get()) : record(invalid_device);
}
CUTWATER_CUDART Status cudaMemPoolSetAttribute() { return success; }
CUTWATER_CUDART Status cudaMemPoolTrimTo() { return success; }

CUTWATER_CUDART Status cudaMemcpy(void* target, const void* source, std::size_t bytes, Direction direction) {
  return guarded([&](Session& session) { return copy(session, target, source, bytes, direction); });
}

CUTWATER_CUDART Status cudaMemcpyPeer(void* target, int target_device, const void* source, int source_device,
                                      std::size_t bytes) {
  if (target_device != 0 || source_device != 0) return record(invalid_device);
  return cudaMemcpy(target, source, bytes, device_to_device);
}

CUTWATER_CUDART Status cudaMemset(void* target, int value, std::size_t bytes) {
  return guarded([&](Session& session) {
    const auto byte = static_cast<std::byte>(value);
    session.queue->fill(address_of(target), {&byte, 1}, bytes);
    if (session.find(address_of(target)).type != MemoryType::device) session.queue->synchronize();
    return success;
  });
}

CUTWATER_CUDART Status cudaMemcpyToSymbol(const void* symbol, const void* source, std::size_t bytes,
                                          std::size_t offset, Direction direction) {
  if (direction == host_to_host || direction == device_to_host) return record(invalid_direction);
  return with_variable(symbol, offset, bytes, [&](Session& session, void* target, std::size_t /*size*/) {
    return copy(session, target, source, bytes, direction);
  });
}

CUTWATER_CUDART Status cudaMemcpyFromSymbol(void* target, const void* symbol, std::size_t bytes,
                                            std::size_t offset, Direction direction) {
  if (direction == host_to_host || direction == host_to_device) return record(invalid_direction);
  return with_variable(symbol, offset, bytes, [&](Session& session, void* source, std::size_t /*size*/) {
    return copy(session, target, source, bytes, direction);
  });
}

CUTWATER_CUDART Status cudaGetSymbolAddress(void** result, const void* symbol) {
  return with_variable(symbol, 0, 0, [&](Session& /*session*/, void* start, std::size_t /*size*/) {
    return give(result, start);
  });
}

CUTWATER_CUDART Status cudaGetSymbolSize(std::size_t* result, const void* symbol) {
  return with_variable(symbol, 0, 0, [&](Session& /*session*/, void* /*start*/, std::size_t size) {
    return give(result, size);
  });
}

// Each of these takes a stream as well, last, which makes no difference with one queue.
CUTWATER_CUDART decltype(cudaMemcpy) cudaMemcpyAsync [[gnu::alias("cudaMemcpy")]];
CUTWATER_CUDART decltype(cudaMemcpyPeer) cudaMemcpyPeerAsync [[gnu::alias("cudaMemcpyPeer")]];
CUTWATER_CUDART decltype(cudaMemset) cudaMemsetAsync [[gnu::alias("cudaMemset")]];
CUTWATER_CUDART decltype(cudaMemcpyToSymbol) cudaMemcpyToSymbolAsync [[gnu::alias("cudaMemcpyToSymbol")]];
CUTWATER_CUDART decltype(cudaMemcpyFromSymbol) cudaMemcpyFromSymbolAsync
    [[gnu::alias("cudaMemcpyFromSymbol")]];

}  // namespace cutwater::cudart
