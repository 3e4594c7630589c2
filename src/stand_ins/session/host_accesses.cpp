#include "stand_ins/session/host_accesses.hpp"

#include <cstring>
#include <utility>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/system/linux/shared_pages.hpp"
#include "stand_ins/session/hazards.hpp"

namespace cutwater::stand_in {
namespace {

/// Unused addresses lie on both sides of the program's mapping, so that an overrun reaches no neighbour.
struct Mirrored {
  explicit Mirrored(std::size_t size) : bytes(size), pages(size), room(3 * pages.size()) {
    pages.map_at(view(), pages.size());
  }

  std::byte* view() const { return room.data() + pages.size(); }
  Region region() const { return {reinterpret_cast<Address>(view()), bytes}; }

  void set_open(bool open) {
    if (std::exchange(is_open, open) != open) set_accessible(view(), pages.size(), open);
  }

  std::size_t bytes;
  SharedPages pages;
  Reservation room;
  bool is_open = true;
};

struct Watchlist {
  Mirrored* find(Address address) {
    const auto after = by_address.upper_bound(address);
    if (after == by_address.begin()) return nullptr;
    const auto& [start, memory] = *std::prev(after);
    return address - start < memory->pages.size() ? memory.get() : nullptr;
  }

  std::mutex mutex;
  std::map<Address, std::unique_ptr<Mirrored>> by_address;
};

Watchlist& watchlist() {
  static auto* const instance =
      new Watchlist;  // Never destroyed: the program may use the memory as it exits.
  return *instance;
}

bool try_to_open(Address address) {
  const std::lock_guard lock(watchlist().mutex);
  Mirrored* const memory = watchlist().find(address);
  if (memory != nullptr) memory->set_open(true);
  return memory != nullptr;
}

// It runs in a signal handler, but only for the program's own accesses, so none of our locks is held.
bool handle_page_fault(std::uintptr_t address) {
  if (try_to_open(address)) {
    if (!this_thread.is_in_callback) note_host_access(address);
    return true;
  }
  if (!backend::cpu::is_hidden(device(), address)) return false;
  report(Failure::fault, KernelFault::Site{"host_access"},
         cat("The host touched device memory at ", backend::cpu::hexadecimal(address),
             ". Copy it with cudaMemcpy, or allocate it with cudaMallocManaged."));
  exit_failed();
}

}  // namespace

void watch_host_accesses() { handle_page_faults(handle_page_fault); }

Address allocate_watched(std::size_t bytes) {
  if (bytes > device().free_memory()) answer(Status::out_of_memory);
  watch_host_accesses();
  auto memory = std::make_unique<Mirrored>(bytes);
  const Region region = memory->region();
  backend::cpu::attach_mirrored(device(), region, memory->pages.data());
  const std::lock_guard lock(watchlist().mutex);
  watchlist().by_address[region.address] = std::move(memory);
  return region.address;
}

void free_watched(Address address) {
  const std::lock_guard lock(watchlist().mutex);
  device().detach(watchlist().by_address.extract(address).mapped()->region());
}

void close_to_host(std::span<const std::byte> parameters) {
  const std::lock_guard lock(watchlist().mutex);
  for (Address pointer = 0; parameters.size() >= sizeof pointer;
       parameters = parameters.subspan(sizeof pointer)) {
    std::memcpy(&pointer, parameters.data(), sizeof pointer);
    if (Mirrored* const memory = watchlist().find(pointer)) memory->set_open(false);
  }
}

void open_all_to_host() {
  const std::lock_guard lock(watchlist().mutex);
  for (const auto& [address, memory] : watchlist().by_address) memory->set_open(true);
}

}  // namespace cutwater::stand_in
