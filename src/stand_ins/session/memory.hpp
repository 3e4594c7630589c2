#pragma once

#include "stand_ins/session/stream.hpp"

namespace cutwater::stand_in {

/// The values of `cudaMemoryType`.
enum class MemoryType : int { unregistered, host, device, managed };

struct Allocation {
  enum class Owner : std::uint8_t { session, program, module, reservation };

  Region region;
  MemoryType type = MemoryType::unregistered;
  Owner owner = Owner::session;
  Handle<Context> context;
  int device = 0;
  unsigned flags = 0;
  std::uint64_t serial = 0;
  /// If it was made in a capture: whether that graph frees it too, and so has it anew at each replay.
  std::shared_ptr<std::weak_ptr<void>> held_by_graph;
};

/// What holds `address`, or one that is `unregistered`.
Allocation allocation_at(Address address);

/// Enters memory that the backend knows, for the current context.
void remember(Region region, MemoryType type, Allocation::Owner owner, unsigned flags = 0);
void forget(Address start);

/// No bytes give 0.
Address allocate(std::size_t bytes, MemoryType type, unsigned flags = 0);

/// Refuses an address that does not start an allocation of the session's, on the host if `is_host` and else
/// not. It waits for the allocation's context.
void release(Address address, bool is_host);

/// In a capture, the memory then lasts as long as the graph.
Address allocate_in_order(std::size_t bytes, Stream& stream);
void release_in_order(Address address, Stream& stream);

/// For a context that has no work.
void release_all(const Context& context);

}  // namespace cutwater::stand_in
