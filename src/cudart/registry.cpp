#include "cudart/registry.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

namespace cutwater::cudart {

struct FatbinWrapper {
  int magic;
  int version;
  const char* fatbin;
};

namespace {

struct Registry {
  std::mutex mutex;
  std::deque<Unit> units;
  std::unordered_map<const void*, Symbol> symbols;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

backend::Module& load(Unit& unit) {
  if (unit.module) return *unit.module;
  // A fatbin's header gives its own size, and then that of the rest.
  std::uint16_t header_bytes = 0;
  std::uint64_t body_bytes = 0;
  std::memcpy(&header_bytes, unit.fatbin + 6, sizeof(header_bytes));
  std::memcpy(&body_bytes, unit.fatbin + 8, sizeof(body_bytes));
  unit.image = compiler::read_image({unit.fatbin, header_bytes + body_bytes}, {});
  unit.module = Session::get().device->load(std::exchange(unit.image.bytes, {}));
  return *unit.module;
}

std::optional<backend::Region> variable_in(Unit& unit, const std::string& name, MemoryType type) {
  const std::optional<backend::Region> variable = load(unit).global(name);
  if (variable) Session::get().remember(variable->address, {variable->bytes, type, false});
  return variable;
}

void add_symbol(const void* on_host, Unit* unit, const char* name) {
  const std::lock_guard lock(registry().mutex);
  registry().symbols.try_emplace(on_host, Symbol{unit, name});
}

}  // namespace

Status with_kernel(const void* on_host, const std::function<Status(Session&, Symbol&)>& use) {
  return guarded([&](Session& session) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().symbols.find(on_host);
    if (found == registry().symbols.end()) return on_host != nullptr ? invalid_handle : invalid_function;
    Symbol& kernel = found->second;
    if (kernel.function == nullptr) {
      kernel.function = load(*kernel.unit).function(kernel.name);
      if (kernel.function == nullptr) return invalid_function;
      kernel.signature =
          &*std::ranges::find(kernel.unit->image.kernels, kernel.name, &compiler::Signature::linker_name);
      kernel.max_dynamic_shared =
          shared_without_opting_in -
          std::min(shared_without_opting_in, kernel.function->attributes().static_shared);
    }
    return use(session, kernel);
  });
}

std::optional<backend::Region> find_variable(const void* symbol) {
  const std::lock_guard lock(registry().mutex);
  const auto found = registry().symbols.find(symbol);
  if (found == registry().symbols.end()) return std::nullopt;
  return variable_in(*found->second.unit, found->second.name, MemoryType::device);
}

CUTWATER_CUDART Unit* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  Session::get();  // Now, so that its check at exit comes after the program's own destructors.
  const std::lock_guard lock(registry().mutex);
  return &registry().units.emplace_back(Unit{wrapper->fatbin});
}

CUTWATER_CUDART void __cudaRegisterFatBinaryEnd(Unit* /*unit*/) {}
CUTWATER_CUDART void __cudaUnregisterFatBinary(Unit* /*unit*/) {}  // Its kernels may still be queued.

// These three take further arguments, which say nothing that the PTX does not.
CUTWATER_CUDART void __cudaRegisterFunction(Unit* unit, const void* on_host, const char* name) {
  add_symbol(on_host, unit, name);
}

CUTWATER_CUDART void __cudaRegisterVar(Unit* unit, const void* on_host, const char* /*label*/,
                                       const char* name) {
  add_symbol(on_host, unit, name);
}

CUTWATER_CUDART void __cudaRegisterManagedVar(Unit* unit, void** pointer, const char* /*label*/,
                                              const char* name) {
  unit->managed.emplace_back(pointer, name);
}

CUTWATER_CUDART bool __cudaInitModule(Unit* unit) {
  return success == guarded([&](Session& /*session*/) {
           const std::lock_guard lock(registry().mutex);
           for (const auto& [pointer, name] : unit->managed) {
             *pointer =
                 reinterpret_cast<void*>(variable_in(*unit, name, MemoryType::managed).value().address);
           }
           return success;
         });
}

}  // namespace cutwater::cudart
