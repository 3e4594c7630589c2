#include "runtime/device/registry.hpp"

#include <atomic>
#include <charconv>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "core/log.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"

namespace cutwater::detail {
namespace {

/// The devices of one kind. Never destroyed, so that handles may be dropped during exit.
struct Family {
  std::vector<DeviceState*> devices;
  bool driver_installed = false;
  std::string problem;
  bool lacks_memory = false;
};

std::atomic<const Family*> found_gpus{nullptr};
std::atomic<const Family*> found_cpus{nullptr};

const Family& gpus() {
  if (const Family* found = found_gpus) return *found;
  about_to_block();
  const ForkGuard guard;
  static const Family* const family = found_gpus = [] {
    backend::cuda::Discovery discovery = backend::cuda::discover();
    auto* result = new Family{{}, !discovery.driver_path.empty(), discovery.problem, discovery.lacks_memory};
    for (auto& device : discovery.devices) {
      const auto index = static_cast<int>(result->devices.size());
      result->devices.push_back(new DeviceState(std::move(device), DeviceKind::cuda, index));
    }
    return result;
  }();
  return *family;
}

const Family& cpus() {
  if (const Family* found = found_cpus) return *found;
  const ForkGuard guard;
  static const Family* const family = found_cpus = [] {
    const int count = settings().cpu_devices;
    auto* result = new Family;
    for (int index = 0; index < count; ++index) {
      result->devices.push_back(new DeviceState(backend::cpu::create_device(), DeviceKind::cpu, index));
    }
    return result;
  }();
  return *family;
}

/// The devices whose locks the fork in progress has. A thread that the driver holds up may keep one for ever.
std::vector<DeviceState*>* locked_for_fork = nullptr;

void lock_devices() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  locked_for_fork = new std::vector(known_devices());
  std::erase_if(*locked_for_fork, [end](DeviceState* device) {
    while (!device->lock.try_lock()) {
      if (std::chrono::steady_clock::now() > end) return true;
      std::this_thread::yield();
    }
    return false;
  });
}

void unlock_devices() {
  for (DeviceState* device : *locked_for_fork) device->lock.unlock();
  delete locked_for_fork;
}

void renew_locks() {
  for (DeviceState* device : known_devices()) std::construct_at(&device->lock);
  delete locked_for_fork;
}

const ForkHandlers locking(ForkHandlers::Stage::devices, lock_devices, unlock_devices, renew_locks);

[[noreturn]] void refuse(const std::string& asked, bool wanted_gpu) {
  std::vector<std::string> choices;
  for (const DeviceState* device : all_devices()) {
    choices.push_back(cat(choices.size(), " = ", device->name(), " (", device->properties().name, ')'));
  }
  const bool explain = wanted_gpu && gpus().devices.empty();
  if (explain && gpus().lacks_memory) throw OutOfMemoryError(gpus().problem);
  throw DeviceError(cat("There is no device ", asked, ". Choose from: ", join(choices), '.',
                        explain ? " " + gpus().problem : ""));
}

DeviceState& choose_default() {
  const std::string name = settings().device;
  if (!name.empty()) return find_device(name);
  if (!gpus().devices.empty()) return *gpus().devices.front();
  static std::once_flag warned;
  if (gpus().driver_installed) {
    std::call_once(warned, [] { log_line(cat("running on the CPU device. ", gpus().problem)); });
  }
  return *cpus().devices.front();
}

}  // namespace

std::vector<DeviceState*> all_devices() {
  gpus();
  cpus();
  return known_devices();
}

std::vector<DeviceState*> known_devices() {
  std::vector<DeviceState*> devices;
  for (const Family* family : {found_gpus.load(), found_cpus.load()}) {
    if (family != nullptr) devices.insert(devices.end(), family->devices.begin(), family->devices.end());
  }
  return devices;
}

DeviceState& find_device(std::string_view name) {
  const std::string_view kind = name.substr(0, name.find(':'));
  std::size_t index = 0;
  bool well_formed = kind == "cuda" || kind == "cpu";
  if (kind.size() < name.size()) {
    const char* end = name.data() + name.size();
    const std::from_chars_result parsed = std::from_chars(name.data() + kind.size() + 1, end, index);
    well_formed = well_formed && parsed.ec == std::errc{} && parsed.ptr == end;
  }
  if (well_formed) {
    const Family& family = kind == "cuda" ? gpus() : cpus();
    if (index < family.devices.size()) return *family.devices[index];
  }
  refuse(cat('"', name, '"'), kind == "cuda");
}

DeviceState& find_device(std::int64_t number) {
  const std::vector<DeviceState*> devices = all_devices();
  if (number < 0 || number >= std::ssize(devices)) refuse(cat("number ", number), false);
  return *devices[number];
}

DeviceState& default_device() {
  thread_local DeviceState* chosen = nullptr;
  thread_local unsigned chosen_under = 0;
  const unsigned version = settings_version();
  if (chosen == nullptr || chosen_under != version) {
    chosen = &choose_default();
    chosen_under = version;
  }
  return *chosen;
}

}  // namespace cutwater::detail
