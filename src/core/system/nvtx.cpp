#include "core/system/nvtx.hpp"

#include <array>
#include <cstdint>

#include "core/system/environment.hpp"
#include "core/system/shared_library.hpp"

// NVTX is no library but a protocol. A profiler names its own library in the environment; each client opens
// that, and hands it tables of slots, in which it puts the functions that it wants called.

namespace cutwater {
namespace {

using Slot = void (*)();

constexpr int core_module = 1;
constexpr int last_module = 6;
constexpr std::size_t push_slot = 9;
constexpr std::size_t pop_slot = 11;

/// A profiler expects every module to be there. None has more slots than this.
constexpr std::size_t slots_per_module = 16;

struct Module {
  Module() {
    for (std::size_t index = 1; index < slots.size(); ++index) table[index] = &slots[index];
  }

  std::array<Slot, slots_per_module> slots{};
  std::array<Slot*, slots_per_module + 1> table{};  // It starts and ends with a null.
};

Module& module_at(int number) {
  static std::array<Module, last_module> modules;
  return modules[number - 1];
}

int give_table(int number, Slot*** table, unsigned* size) {
  if (number < core_module || number > last_module) return 0;
  if (table != nullptr) *table = module_at(number).table.data();
  if (size != nullptr) *size = slots_per_module;
  return 1;
}

const void* give_exports(std::uint32_t which) {
  static const struct Callbacks {
    std::size_t size = sizeof(Callbacks);
    decltype(&give_table) function_table = give_table;
  } callbacks;
  static const struct Version {
    std::size_t size = sizeof(Version);
    std::uint32_t version = 3;
    std::uint32_t reserved = 0;
    void (*set_profilers_version)(std::uint32_t) = [](std::uint32_t) {};
  } version;
  if (which == 1) return &callbacks;
  return which == 3 ? &version : nullptr;
}

bool attach_profiler() {
  const std::string path = environment_variable("NVTX_INJECTION64_PATH");
  std::string reason;
  const auto library = path.empty() ? std::nullopt : SharedLibrary::open(path, reason);
  const auto initialize =
      library ? library->find<int(decltype(&give_exports))>("InitializeInjectionNvtx2") : nullptr;
  return initialize != nullptr && initialize(give_exports) != 0;
}

Slot profilers(std::size_t slot) {
  return has_nvtx_profiler() ? module_at(core_module).slots[slot] : nullptr;
}

}  // namespace

bool has_nvtx_profiler() {
  static const bool attached = attach_profiler();
  return attached;
}

void push_nvtx_range(const std::string& name) {
  if (const Slot push = profilers(push_slot)) reinterpret_cast<int (*)(const char*)>(push)(name.c_str());
}

void pop_nvtx_range() {
  if (const Slot pop = profilers(pop_slot)) reinterpret_cast<int (*)()>(pop)();
}

}  // namespace cutwater
