#include "stand_ins/session/code.hpp"

#include <algorithm>
#include <cstring>

#include "compile/image/cubin.hpp"
#include "compile/image/fatbin.hpp"
#include "core/system/files.hpp"
#include "ptx/link.hpp"

namespace cutwater::stand_in {
namespace {

/// `__fatBinC_Wrapper_t`, from the toolkit's fatbinary_section.h.
struct FatbinWrapper {
  static constexpr std::string_view magic_bytes = "\xb1\x43\x62\x46";
  static constexpr int linked = 2;

  int magic;
  int version;
  const void* fatbin;
  const void* const* parts;  // What was linked into it, up to a null.
};

/// The latest PTX that the device presents itself as running, or else the earliest. Empty if there is none.
std::string ptx_in_fatbin(std::string_view bytes) {
  std::vector<compiler::FatbinEntry> entries = compiler::list_fatbin(bytes);
  const int own = device().properties().architecture;
  std::ranges::sort(entries, {}, [&](const compiler::FatbinEntry& entry) {
    return std::pair(!entry.is_ptx,
                     entry.architecture <= own ? own - entry.architecture : entry.architecture);
  });
  if (entries.empty()) return "";
  return entries[0].is_ptx ? extract(entries[0]) : compiler::ptx_in_cubin(extract(entries[0]));
}

std::string find_ptx(const void* image, std::size_t size) {
  const auto* const start = static_cast<const char*>(image);
  const std::string_view mark(start, strnlen(start, std::min<std::size_t>(size, 4)));
  if (compiler::is_fatbin(mark)) return ptx_in_fatbin({start, size});
  if (compiler::is_elf(mark)) return compiler::ptx_in_cubin({start, size});
  if (mark != FatbinWrapper::magic_bytes) return {start, strnlen(start, size)};
  const auto& wrapper = *static_cast<const FatbinWrapper*>(image);
  if (wrapper.version != FatbinWrapper::linked) return find_ptx(wrapper.fatbin, size);
  std::vector<std::string> units;
  for (const void* const* part = wrapper.parts; *part != nullptr; ++part) {
    if (std::string unit = find_ptx(*part, size); !unit.empty()) units.push_back(std::move(unit));
  }
  return units.empty() ? "" : ptx::link(units).text;
}

}  // namespace

std::string ptx_of(const void* image, std::size_t bytes) {
  std::string ptx;
  try {
    ptx = find_ptx(&required(static_cast<const char*>(image)), bytes);
  } catch (const LoadError& error) {
    refuse(Status::invalid_image, error.what());
  }
  if (ptx.empty())
    lack("The CPU device runs PTX, and this code has none. Build it with -arch=compute_80.",
         Status::no_kernel_image);
  return ptx;
}

std::string read_image_file(const char* path) {
  std::string reason;
  std::optional<std::string> bytes = read_file(&required(path), compiler::largest_image, reason);
  if (!bytes) refuse(Status::file_not_found, cat("Cannot read ", path, ": ", reason, '.'));
  return std::move(*bytes);
}

std::shared_ptr<Function> Module::function(const std::string& name) {
  if (const auto known = functions.find(name); known != functions.end()) return get(known->second);
  backend::Function* found = nullptr;
  try {
    found = loaded->function(name);
  } catch (const LoadError& error) {
    lack(error.what(), Status::no_kernel_image);
  }
  if (found == nullptr) answer(Status::not_found);
  const auto signature = std::ranges::find(image.kernels, name, &compiler::Signature::linker_name);
  std::shared_ptr<Function> made = add(Function{
      shared_from_this(), found, &*signature, shared_without_opting_in - found->attributes().static_shared});
  functions[name] = made->handle;
  return made;
}

Region Module::variable(const std::string& name, MemoryType type) const {
  const std::optional<Region> region = loaded->global(name);
  if (!region) answer(Status::not_found);
  remember(*region, type, Allocation::Owner::module);
  return *region;
}

std::shared_ptr<Module> load_module(std::string ptx) {
  Module module;
  module.context = sound_context()->handle;
  try {
    module.image = compiler::read_own_image(std::move(ptx));
    module.loaded = device().load(std::exchange(module.image.bytes, {}));
  } catch (const LoadError& error) {
    refuse(Status::invalid_ptx, error.what());
  }
  return add(std::move(module));
}

void unload_module(Module& module) {
  for (const compiler::Variable& variable : module.image.variables)
    forget(module.loaded->global(variable.linker_name).value_or(Region{}).address);
  module.loaded->unload();
  for (const auto& [name, function] : module.functions) destroy(function);
  destroy(module.handle);
}

void unload_modules(const Context& context) {
  for (const auto& [handle, module] : std::map(all<Module>())) {
    if (module->context != context.handle) continue;
    for (const auto& [address, bytes] : module->first_values)
      bytes.copy(reinterpret_cast<char*>(address), bytes.size());
    if (module->first_values.empty()) unload_module(*module);
  }
}

std::shared_ptr<Module> Library::module() {
  Handle<Module>& known = shared_module ? shared_module : modules[sound_context()->handle];
  if (!find(known)) known = load_module(read_ptx())->handle;
  std::shared_ptr<Module> own = get(known);
  if (!has_managed_variables || std::exchange(shared_module, own->handle)) return own;
  for (const compiler::Variable& variable : own->image.variables) {
    if (const std::optional<Region> each = own->loaded->global(variable.linker_name))
      own->first_values[each->address].assign(reinterpret_cast<const char*>(each->address), each->bytes);
  }
  return own;
}

std::shared_ptr<Kernel> Library::kernel(const std::string& name) {
  Handle<Kernel>& known = kernels[name];
  if (!known) known = add(Kernel{shared_from_this(), name})->handle;
  return get(known);
}

Region Library::managed_variable(const std::string& name) {
  has_managed_variables = true;
  return module()->variable(name, MemoryType::managed);
}

std::map<std::uintptr_t, Registered>& registered() {
  static auto* const by_address = new std::map<std::uintptr_t, Registered>;  // Calls may come after main.
  return *by_address;
}

std::shared_ptr<Function> function_of(Handle<Function> handle) {
  if (!handle && Call::symbol().face == Face::runtime)
    refuse(Status::invalid_function, "The kernel is null.");
  if (const std::shared_ptr<Kernel> kernel = find(Handle<Kernel>{handle.number}))
    return kernel->library->module()->function(kernel->name);
  if (const auto known = registered().find(handle.number); known != registered().end())
    return known->second.library->module()->function(known->second.name);
  return get(handle);
}

Region variable_of(const void* symbol) {
  const auto known = registered().find(reinterpret_cast<std::uintptr_t>(symbol));
  if (known != registered().end()) return known->second.library->module()->variable(known->second.name);
  // A managed variable's name stands for its memory.
  const Allocation managed = allocation_at(reinterpret_cast<Address>(symbol));
  if (managed.owner == Allocation::Owner::module && managed.type == MemoryType::managed)
    return managed.region;
  refuse(Status::invalid_symbol,
         "The symbol is no `__device__` or `__constant__` variable. Pass the variable itself.");
}

}  // namespace cutwater::stand_in
