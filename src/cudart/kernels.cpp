// The calls that nvcc writes into a program to register its code and to launch it, and their public kin.

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>
#include <vector>

#include "compile/image/image.hpp"
#include "core/text.hpp"
#include "cudart/session.hpp"
#include "cutwater/error.hpp"

namespace cutwater::cudart {
namespace {

constexpr std::size_t shared_without_opting_in = std::size_t{48} << 10;
constexpr int cooperative_attribute = 2;
constexpr int dynamic_shared_attribute = 8;

}  // namespace

// These are outside the unnamed namespace because exported functions take them.

struct Extents {
  unsigned x;
  unsigned y;
  unsigned z;
};

struct Configuration {
  Extents grid;
  Extents block;
  std::size_t shared;
  void* stream;
};

/// `cudaLaunchConfig_t`.
struct LaunchOptions {
  struct Attribute {
    int name;
    alignas(8) int value[16];
  };

  Configuration configuration;
  const Attribute* attributes;
  unsigned count;
};

/// The start of `cudaFuncAttributes`.
struct KernelAttributes {
  std::size_t shared_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  int max_threads;
  int registers;
  int ptx_architecture;
  int binary_architecture;
  int cache_mode;
  int max_dynamic_shared;
  int rest[23];
};

struct FatbinWrapper {
  int magic;
  int version;
  const char* fatbin;
};

/// One source file's code. It is loaded when it is first used.
struct Unit {
  const char* fatbin;
  std::vector<std::pair<void**, const char*>> managed;  // Each variable's host pointer, and its name.
  compiler::Image image;
  std::unique_ptr<backend::Module> module;
};

/// A kernel or a variable.
struct Symbol {
  Unit* unit;
  std::string name;
  backend::Function* function = nullptr;
  const compiler::Signature* signature = nullptr;
  std::size_t max_dynamic_shared = 0;
};

namespace {

struct Registry {
  std::mutex mutex;
  std::deque<Unit> units;
  std::unordered_map<const void*, Symbol> symbols;  // By their addresses on the host.
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

thread_local std::vector<Configuration> configurations;

backend::Module& load(Unit& unit) {
  if (unit.module) return *unit.module;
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

template <class Use>
Status with_kernel(const void* on_host, const Use& use) {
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

Status launch(const void* on_host, const Configuration& how, void** arguments, bool cooperative) {
  return with_kernel(on_host, [&](Session& session, const Symbol& kernel) {
    const compiler::Signature& signature = *kernel.signature;
    const Dim3 grid{how.grid.x, how.grid.y, how.grid.z};
    const Dim3 block{how.block.x, how.block.y, how.block.z};
    if (how.shared > kernel.max_dynamic_shared) {
      throw ArgumentError(cat(signature.name, ": ", how.shared,
                              " bytes of dynamic shared memory exceed its limit of ",
                              kernel.max_dynamic_shared, ". Raise that with cudaFuncSetAttribute."));
    }
    const auto count = [](const Extents& size) { return 1.0 * size.x * size.y * size.z; };
    if (cooperative && count(how.block) >= 1 &&
        count(how.block) <= kernel.function->attributes().max_threads_per_block) {
      const auto most = kernel.function->residency(static_cast<int>(count(how.block)), how.shared).in_all;
      if (count(how.grid) > static_cast<double>(most)) return cooperative_launch_too_large;
    }
    std::vector<std::byte> parameters(signature.parameter_bytes());
    for (const compiler::Parameter& parameter : signature.parameters) {
      std::memcpy(&parameters[parameter.offset], *arguments++, parameter.bytes);
    }
    session.queue->launch({.function = kernel.function,
                           .grid = grid,
                           .block = block,
                           .shared = how.shared,
                           .parameters = parameters,
                           .name = signature.name,
                           .cooperative = cooperative});
    return success;
  });
}

}  // namespace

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

CUTWATER_CUDART unsigned __cudaPushCallConfiguration(Extents grid, Extents block, std::size_t shared,
                                                     void* stream) {
  configurations.push_back({grid, block, shared, stream});
  return 0;
}

CUTWATER_CUDART Status __cudaPopCallConfiguration(Extents* grid, Extents* block, std::size_t* shared,
                                                  void** stream) {
  if (configurations.empty()) return record(invalid_value);
  const Configuration& latest = configurations.back();
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(latest.grid, latest.block, latest.shared, latest.stream);
  configurations.pop_back();
  return success;
}

CUTWATER_CUDART Status __cudaGetKernel(const void** handle, const void* on_host) {
  return give(handle, on_host);
}

CUTWATER_CUDART Status cudaLaunchKernel(const void* on_host, Extents grid, Extents block, void** arguments,
                                        std::size_t shared, void* stream) {
  return launch(on_host, {grid, block, shared, stream}, arguments, false);
}

CUTWATER_CUDART decltype(cudaLaunchKernel) __cudaLaunchKernel [[gnu::alias("cudaLaunchKernel")]];

CUTWATER_CUDART Status cudaLaunchCooperativeKernel(const void* on_host, Extents grid, Extents block,
                                                   void** arguments, std::size_t shared, void* stream) {
  return launch(on_host, {grid, block, shared, stream}, arguments, true);
}

CUTWATER_CUDART Status cudaLaunchKernelExC(const LaunchOptions* options, const void* on_host,
                                           void** arguments) {
  if (options == nullptr) return record(invalid_value);
  const bool cooperative = std::ranges::any_of(
      std::span(options->attributes, options->count),
      [](const auto& each) { return each.name == cooperative_attribute && each.value[0] != 0; });
  return launch(on_host, options->configuration, arguments, cooperative);
}

CUTWATER_CUDART Status cudaFuncGetAttributes(KernelAttributes* result, const void* on_host) {
  return with_kernel(on_host, [&](Session& session, const Symbol& kernel) {
    const backend::FunctionAttributes& attributes = kernel.function->attributes();
    return give(result, {.shared_bytes = attributes.static_shared,
                         .local_bytes = attributes.local_bytes,
                         .max_threads = attributes.max_threads_per_block,
                         .registers = attributes.registers,
                         .ptx_architecture = kernel.unit->image.architecture,
                         .binary_architecture = session.device->properties().architecture,
                         .max_dynamic_shared = static_cast<int>(kernel.max_dynamic_shared)});
  });
}

CUTWATER_CUDART Status cudaFuncSetAttribute(const void* on_host, int attribute, int value) {
  return with_kernel(on_host, [&](Session& session, Symbol& kernel) {
    if (attribute != dynamic_shared_attribute) return success;
    const std::size_t room =
        session.device->properties().max_shared_per_block - kernel.function->attributes().static_shared;
    if (std::cmp_greater(value, room) || value < 0) return invalid_value;
    kernel.max_dynamic_shared = value;
    return success;
  });
}

CUTWATER_CUDART Status cudaFuncSetCacheConfig(const void* on_host, int /*choice*/) {
  return with_kernel(on_host, [](Session& /*session*/, const Symbol& /*kernel*/) { return success; });
}

CUTWATER_CUDART Status cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* on_host,
                                                                     int threads, std::size_t shared) {
  return with_kernel(on_host, [&](Session& /*session*/, const Symbol& kernel) {
    if (threads < 1) return invalid_value;
    const bool fits =
        threads <= kernel.function->attributes().max_threads_per_block && shared <= kernel.max_dynamic_shared;
    return give(blocks, fits ? kernel.function->residency(threads, shared).per_multiprocessor : 0);
  });
}

CUTWATER_CUDART decltype(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
    [[gnu::alias("cudaOccupancyMaxActiveBlocksPerMultiprocessor")]];

}  // namespace cutwater::cudart
