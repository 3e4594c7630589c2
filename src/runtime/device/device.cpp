#include "cutwater/device.hpp"

#include "compile/compiler.hpp"
#include "runtime/device/registry.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"

namespace cutwater {

Device::Device(std::string_view name) : Device(detail::find_device(name)) {}

Device::Device(std::int64_t number) : Device(detail::find_device(number)) {}

Device Device::current() { return Device(detail::current_device()); }

DeviceKind Device::kind() const noexcept { return state_->kind(); }

int Device::index() const noexcept { return state_->index(); }

const std::string& Device::name() const noexcept { return state_->name(); }

const std::string& Device::model() const noexcept { return state_->properties().name; }

int Device::architecture() const noexcept { return state_->properties().architecture; }

std::size_t Device::total_memory() const noexcept { return state_->properties().total_memory; }

int Device::multiprocessors() const noexcept { return state_->properties().multiprocessors; }

void Device::synchronize() const { state_->synchronize(); }

std::vector<Device> devices() {
  std::vector<Device> result;
  for (detail::DeviceState* state : detail::all_devices())
    result.push_back(detail::Internals::handle(*state));
  return result;
}

void synchronize() { detail::current_device().synchronize(); }

Stats stats() {
  Stats totals{.compiles = compiler::compile_count()};
  for (detail::DeviceState* device : detail::known_devices()) {
    const auto lock = device->enter();
    totals.launches += device->launches;
    totals.bytes_in_use += device->pool.bytes_in_use();
    totals.bytes_reserved += device->pool.bytes_reserved();
  }
  return totals;
}

}  // namespace cutwater
