#include "stand_ins/session/memory.hpp"

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "stand_ins/session/host_accesses.hpp"

namespace cutwater::stand_in {
namespace {

std::map<Address, Allocation>& allocations() {
  static auto* const by_start =
      new std::map<Address, Allocation>;  // Never destroyed: calls may come after main.
  return *by_start;
}

void free_in_backend(const Allocation& allocation) {
  if (allocation.owner == Allocation::Owner::program) {
    device().detach(allocation.region);
  } else if (allocation.type == MemoryType::managed && is_checked()) {
    free_watched(allocation.region.address);
  } else {
    device().free(allocation.region.address);
  }
}

Allocation take_for_release(Address address, bool is_host) {
  const Allocation found = allocation_at(address);
  const std::string pointer = cat("The pointer ", backend::cpu::hexadecimal(address));
  if (found.type == MemoryType::unregistered || found.owner != Allocation::Owner::session)
    refuse(Status::invalid_value, pointer + " was freed before, or did not come from an allocation.");
  if (found.region.address != address)
    refuse(Status::invalid_value, cat(pointer, " is ", address - found.region.address,
                                      " bytes into its allocation. Give the start."));
  if ((found.type == MemoryType::host) != is_host)
    refuse(Status::invalid_value,
           cat(pointer, is_host ? " is not" : " is", " pinned host memory. Free it with the matching call."));
  forget(address);
  return found;
}

}  // namespace

Allocation allocation_at(Address address) {
  const auto after = allocations().upper_bound(address);
  if (after == allocations().begin()) return {};
  const Allocation& found = std::prev(after)->second;
  return address - found.region.address < found.region.bytes ? found : Allocation{};
}

void remember(Region region, MemoryType type, Allocation::Owner owner, unsigned flags) {
  static std::uint64_t serial = 0;
  const std::shared_ptr<Context> context = current_context();
  allocations().try_emplace(
      region.address, Allocation{region, type, owner, context->handle, context->device, flags, ++serial, {}});
}

void forget(Address start) { allocations().erase(start); }

Address allocate(std::size_t bytes, MemoryType type, unsigned flags) {
  sound_context();
  if (bytes == 0) return 0;
  watch_host_accesses();
  const Address address = type == MemoryType::device ? backend::cpu::allocate_hidden(device(), bytes)
                          : type == MemoryType::managed && is_checked() ? allocate_watched(bytes)
                                                                        : device().allocate_managed(bytes);
  remember({address, bytes}, type, Allocation::Owner::session, flags);
  return address;
}

void release(Address address, bool is_host) {
  const std::shared_ptr<Context> context = sound_context();
  if (address == 0) return;
  refuse_in_capture();
  const Allocation allocation = take_for_release(address, is_host);
  const std::shared_ptr<Context> owner = find(allocation.context);
  await_all(allocation.type == MemoryType::device && owner && owner->peers.empty() ? owner.get() : nullptr);
  free_in_backend(allocation);
  context->require_sound();
}

Address allocate_in_order(std::size_t bytes, Stream& stream) {
  const Address address = allocate(bytes, MemoryType::device);
  if (!stream.capture || address == 0) return address;
  Allocation& allocation = allocations().at(address);
  allocation.held_by_graph = std::make_shared<std::weak_ptr<void>>();
  stream.submit({WorkType::allocation, [allocation](Stream& /*own*/) {
                   if (!allocation.held_by_graph->expired())
                     allocations().try_emplace(allocation.region.address, allocation);
                 }});
  return address;
}

void release_in_order(Address address, Stream& stream) {
  if (address == 0) return;
  // Whichever holds it last frees it: the stream's queue, or a graph.
  Allocation allocation = take_for_release(address, false);
  const auto held_by_graph = std::move(allocation.held_by_graph);
  const std::shared_ptr<void> memory(nullptr, [allocation](void*) { free_in_backend(allocation); });
  if (stream.capture && held_by_graph) *held_by_graph = memory;
  stream.submit({WorkType::release, [address, memory](Stream& own) {
                   forget(address);
                   own.queue->call([memory] {});
                 }});
}

void release_all(const Context& context) {
  std::erase_if(allocations(), [&](const auto& entry) {
    const Allocation& allocation = entry.second;
    const bool goes = allocation.context == context.handle && allocation.owner <= Allocation::Owner::program;
    if (goes) free_in_backend(allocation);
    return goes;
  });
}

}  // namespace cutwater::stand_in
