#include <algorithm>
#include <map>
#include <mutex>

#include "backend/cpu/cpu.hpp"
#include "backend/cpu/event.hpp"
#include "backend/cpu/memory/poison.hpp"
#include "backend/cpu/module.hpp"
#include "backend/cpu/queue/thread_pool.hpp"
#include "backend/cpu/stream.hpp"
#include "core/gpu_models.hpp"
#include "core/system/address_limit.hpp"
#include "core/system/host_pages.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::backend::cpu {
namespace {

class CpuDevice final : public Device {
 public:
  AddressSpace& memory() const { return *memory_; }

  const Properties& properties() const override { return properties_; }
  std::size_t free_memory() override { return memory_->free_bytes(); }

  Address allocate(std::size_t bytes) override { return allocate_for(bytes, Use::buffer); }
  void free(Address address) noexcept override { memory_->free(address); }
  void set_extent(Address address, std::size_t bytes) noexcept override {
    memory_->set_extent(address, bytes);
  }

  void require_unpoisoned(Address address) override {
    const std::optional<Extent> extent =
        any_poison() ? memory_->find({address, 1}, latest_epoch) : std::nullopt;
    if (const std::shared_ptr<Poison> found = extent ? poison_in(*extent) : nullptr)
      std::rethrow_exception(found->cause);
  }

  void attach(Region region) override {
    if (region.address == 0 || region.address >> window_shift != 0 || region.bytes >> window_shift != 0) {
      throw ValueError("The CPU device can only borrow the host's memory, and this address is not in it.");
    }
    memory_->attach(region);
  }
  void detach(Region region) noexcept override { memory_->detach(region); }

  void* allocate_pinned(std::size_t bytes) override {
    return reinterpret_cast<void*>(allocate_for(bytes, Use::pinned));
  }
  void free_pinned(void* memory) noexcept override { memory_->free(reinterpret_cast<Address>(memory)); }

  Address pin(std::span<std::byte> host) override {
    const Region region{reinterpret_cast<Address>(host.data()), host.size()};
    const ForkSafeLock lock(mutex_);
    const auto next = pinned_.lower_bound(region.address + region.bytes);
    if (next != pinned_.begin() && std::prev(next)->second > region.address) {
      throw ValueError("This memory is pinned already. Pin it once, and slice the result.");
    }
    attach(region);
    pinned_[region.address] = region.address + region.bytes;
    return region.address;
  }

  void unpin(std::span<std::byte> host) noexcept override {
    const Region region{reinterpret_cast<Address>(host.data()), host.size()};
    const ForkSafeLock lock(mutex_);
    pinned_.erase(region.address);
    detach(region);
  }

  Address allocate_managed(std::size_t bytes) override { return allocate_for(bytes, Use::pinned); }

  std::unique_ptr<Stream> create_stream(int priority) override {
    return cpu::create_stream(memory_, properties_, priority);
  }

  std::unique_ptr<Stream> adopt_stream(void* /*handle*/) override {
    throw ValueError("The CPU device has no native streams to adopt. Create a stream instead.");
  }

  std::unique_ptr<Event> create_event(bool /*timed*/) override { return std::make_unique<CpuEvent>(); }

  std::unique_ptr<Module> load(const std::string& image, const Assembly& /*assembly*/) override {
    return load_module(image, memory_);
  }

  Address allocate_for(std::size_t bytes, Use use) {
    if (const Address address = memory_->allocate(bytes, use)) return address;
    if (bytes <= memory_->free_bytes())
      throw OutOfMemoryError(
          cat("The CPU device cannot allocate ", bytes, " bytes. ", explain_host_shortage()));
    throw OutOfMemoryError(cat("The CPU device cannot allocate ", bytes, " bytes: ", memory_->free_bytes(),
                               " of ", properties_.total_memory, " are free."));
  }

 private:
  const GpuModel& model_ = gpu_model(settings().cpu_architecture);
  Properties properties_{
      .name = "cutwater CPU device",
      .architecture = std::min(model_.architecture, 80),  // The latest whose instructions it has.
      .runs_cubin = false,
      .multiprocessors = core_count(),
      .max_threads_per_multiprocessor = model_.threads_per_multiprocessor,
      .max_threads_per_block = most_threads,
      .max_block = {1024, 1024, 64},
      .max_grid = {2147483647, 65535, 65535},
      .max_shared_per_block = model_.shared_kibibytes << 10,
      .total_memory = physical_memory()};
  std::shared_ptr<AddressSpace> memory_ = std::make_shared<AddressSpace>();
  std::mutex mutex_;
  std::map<Address, Address> pinned_;  // Starts and ends. A GPU pins no byte twice.
};

AddressSpace& memory_of(Device& device) { return static_cast<CpuDevice&>(device).memory(); }

}  // namespace

std::unique_ptr<Device> create_device() { return std::make_unique<CpuDevice>(); }

void set_heap_limit(Device& device, std::size_t bytes) { memory_of(device).set_heap_limit(bytes); }

Address allocate_hidden(Device& device, std::size_t bytes) {
  return static_cast<CpuDevice&>(device).allocate_for(bytes, Use::hidden);
}

bool is_hidden(Device& device, Address address) {
  const std::optional<Extent> extent = memory_of(device).nearest(address, latest_epoch);
  return extent && extent->use == Use::hidden && address - extent->address < 2 * extent->bytes;
}

void attach_mirrored(Device& device, Region region, std::byte* mirror) {
  memory_of(device).attach(region, mirror);
}

std::byte* find_bytes(Device& device, Region region) {
  const std::optional<Extent> extent = memory_of(device).find(region, latest_epoch);
  return extent ? extent->data(region.address) : nullptr;
}

void mark_written(Device& device, Region region) {
  const std::optional<Extent> extent = memory_of(device).find(region, latest_epoch);
  if (extent && extent->written) extent->written->mark(region.address - extent->address, region.bytes);
}

bool is_unwritten(Device& device, Region region) {
  const std::optional<Extent> extent = memory_of(device).find(region, latest_epoch);
  return extent && extent->written && !extent->written->any(region.address - extent->address, region.bytes);
}

}  // namespace cutwater::backend::cpu
