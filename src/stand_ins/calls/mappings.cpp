// The driver's calls that reserve addresses and map memory into them. Kernels may use all of a reservation,
// and find zeros where nothing is mapped.

#include "core/system/linux/shared_pages.hpp"
#include "stand_ins/calls/entry.hpp"
#include "stand_ins/session/memory.hpp"

namespace cutwater::stand_in {
namespace {

constexpr std::size_t granularity = 2 << 20;

struct PhysicalMemory {
  static constexpr const char* noun = "allocation's handle";

  std::unique_ptr<SharedPages> pages;
  Handle<PhysicalMemory> handle;
};

std::map<Address, std::unique_ptr<Reservation>>& reservations() {
  static auto* const by_start = new std::map<Address, std::unique_ptr<Reservation>>;
  return *by_start;
}

void require_granular(std::size_t bytes) {
  if (bytes == 0 || bytes % granularity != 0)
    refuse(Status::invalid_value,
           cat("The size must be a multiple of the granularity, ", granularity, " bytes."));
}

std::byte* reserved_at(Address start, std::size_t bytes) {
  require_granular(bytes);
  const Allocation known = allocation_at(start);
  if (known.owner != Allocation::Owner::reservation || start % granularity != 0 ||
      bytes > known.region.address + known.region.bytes - start)
    refuse(Status::invalid_value, "The range is not an aligned part of one reservation.");
  return reinterpret_cast<std::byte*>(start);
}

void give_granularity(std::size_t* bytes) { required(bytes) = granularity; }

void reserve_addresses(Address* result, std::size_t bytes, std::size_t alignment) {
  require_granular(bytes);
  alignment = std::max(alignment, granularity);
  auto reservation = std::make_unique<Reservation>(bytes + 2 * alignment);
  const Region region{(reinterpret_cast<Address>(reservation->data()) / alignment + 1) * alignment, bytes};
  required(result) = region.address;
  remember(region, MemoryType::device, Allocation::Owner::reservation);
  device().attach(region);
  reservations()[region.address] = std::move(reservation);
}

void free_addresses(Address start) {
  const auto reservation = reservations().extract(start);
  if (reservation.empty()) refuse(Status::invalid_value, "The address does not start a reservation.");
  const Region region = allocation_at(start).region;
  forget(start);
  await_all(nullptr);
  device().detach(region);
}

void create_memory(Handle<PhysicalMemory>* result, std::size_t bytes) {
  require_granular(bytes);
  if (bytes > device().free_memory()) answer(Status::out_of_memory);
  required(result) = add(PhysicalMemory{std::make_unique<SharedPages>(bytes)})->handle;
}

void map_memory(Address start, std::size_t bytes, std::size_t offset, Handle<PhysicalMemory> memory) {
  const SharedPages& pages = *get(memory)->pages;
  if (offset != 0 || bytes > pages.size())
    refuse(Status::invalid_value, "The offset must be 0, and the size at most the allocation's.");
  pages.map_at(reserved_at(start, bytes), bytes);
}

void unmap_memory(Address start, std::size_t bytes) {
  await_all(nullptr);
  Reservation::clear(reserved_at(start, bytes), bytes);
}

}  // namespace

CUTWATER_DRIVER(cuMemGetAllocationGranularity, give_granularity);
CUTWATER_DRIVER(cuMemAddressReserve, reserve_addresses);
CUTWATER_DRIVER(cuMemAddressFree, free_addresses);
CUTWATER_DRIVER(cuMemCreate, create_memory);
CUTWATER_DRIVER(cuMemRelease, destroy<PhysicalMemory>);
CUTWATER_DRIVER(cuMemMap, map_memory);
CUTWATER_DRIVER(cuMemUnmap, unmap_memory);
CUTWATER_DRIVER(cuMemSetAccess, do_nothing);

}  // namespace cutwater::stand_in
