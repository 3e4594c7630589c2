#pragma once

#include <functional>
#include <memory>
#include <span>

#include "backend/backend.hpp"
#include "backend/cpu/footprint.hpp"
#include "cutwater/error.hpp"

namespace cutwater::backend::cpu {

/// A device that executes PTX on the host's cores. Its addresses are host addresses.
std::unique_ptr<Device> create_device();

/// Sets how many bytes the kernels of such a device may hold from `malloc`.
void set_heap_limit(Device& device, std::size_t bytes);

/// Queues `work`, which writes these regions, on a stream of such a device. A capture records it. It is
/// skipped if any of `touched` is poisoned.
void run_on_host(Stream& stream, std::function<void()> work, std::span<const Region> written,
                 std::span<const Touched> touched);

/// Each is called on the stream's thread as a launch ends, unless it is empty.
struct Observer {
  std::function<void(Footprint)> touched;          ///< If the launch is checked, and ends well.
  std::function<void(const KernelFault&)> failed;  ///< No wait then reports the fault.
};

void launch_observed(Stream& stream, const Launch& launch, Observer observer);

/// As `Device::allocate`, at addresses that fault if the host touches them.
Address allocate_hidden(Device& device, std::size_t bytes);

/// Whether the address is in such an allocation or next to one, freed or not.
bool is_hidden(Device& device, Address address);

/// As `Device::attach`, for pages that are also mapped at `mirror`. The device uses only that mapping.
void attach_mirrored(Device& device, Region region, std::byte* mirror);

/// Where the host has the bytes of a region. Null unless the device can reach it all.
std::byte* find_bytes(Device& device, Region region);

/// Whether `check` has seen no write to any of the region.
bool is_unwritten(Device& device, Region region);
void mark_written(Device& device, Region region);

}  // namespace cutwater::backend::cpu
