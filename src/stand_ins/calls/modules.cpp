// Loading code: the driver's modules and libraries, and what nvcc's code registers as a program starts.

#include <algorithm>

#include "cutwater/settings.hpp"
#include "stand_ins/calls/entry.hpp"
#include "stand_ins/calls/jit_logs.hpp"
#include "stand_ins/session/code.hpp"

namespace cutwater::stand_in {
namespace {

void load_data(Handle<Module>* result, const void* image) {
  required(result) = load_module(ptx_of(image))->handle;
}

void load_with_options(Handle<Module>* result, const void* image, unsigned count, const int* options,
                       void** values) {
  JitLogs(count, options, values).watch([&] { load_data(result, image); });
}

std::string ptx_in_file(const char* path) {
  const std::string image = read_image_file(path);
  return ptx_of(image.data(), image.size());
}

void load_file(Handle<Module>* result, const char* path) {
  required(result) = load_module(ptx_in_file(path))->handle;
}

void unload(Handle<Module> handle) {
  await_all(find(get(handle)->context).get());
  unload_module(*get(handle));
}

void give_function(Handle<Function>* result, Handle<Module> module, const char* name) {
  required(result) = get(module)->function(&required(name))->handle;
}

void give_region(Address* address, std::size_t* bytes, Region region) {
  give_if_wanted(address, region.address);
  give_if_wanted(bytes, region.bytes);
}

void give_variable(Address* address, std::size_t* bytes, Handle<Module> module, const char* name) {
  give_region(address, bytes, get(module)->variable(&required(name)));
}

void count_functions(unsigned* count, Handle<Module> module) {
  required(count) = get(module)->image.kernels.size();
}

void list_functions(Handle<Function>* results, unsigned room, Handle<Module> module) {
  const std::vector<compiler::Signature>& kernels = get(module)->image.kernels;
  for (std::size_t i = 0; i < std::min<std::size_t>(room, kernels.size()); ++i)
    give_function(results + i, module, kernels[i].linker_name.c_str());
}

void give_loading_mode(int* mode) {
  constexpr int lazy = 2;
  required(mode) = lazy;
}

// A library needs no context, so its kernels are listed from its text.
void add_library(Handle<Library>* result, std::string ptx) {
  required(result);
  std::vector<compiler::Signature> kernels;
  try {
    kernels = compiler::read_own_image(ptx).kernels;
  } catch (const LoadError& error) {
    refuse(Status::invalid_ptx, error.what());
  }
  Library library;
  library.read_ptx = [ptx = std::move(ptx)] { return ptx; };
  const std::shared_ptr<Library> made = add(std::move(library));
  for (const compiler::Signature& kernel : kernels) made->kernel(kernel.linker_name);
  *result = made->handle;
}

void load_library(Handle<Library>* result, const void* image, const int* options, void** values,
                  unsigned count) {
  JitLogs(count, options, values).watch([&] { add_library(result, ptx_of(image)); });
}

void load_library_file(Handle<Library>* result, const char* path) { add_library(result, ptx_in_file(path)); }

void unload_library(Handle<Library> handle) {
  const std::shared_ptr<Library> library = get(handle);
  destroy(handle);
  for (const auto& [name, kernel] : library->kernels) destroy(kernel);
  for (const auto& [context, module] : library->modules) {
    if (find(module)) unload(module);
  }
}

void give_kernel(Handle<Kernel>* result, Handle<Library> library, const char* name) {
  if (!get(library)->kernels.contains(&required(name))) answer(Status::not_found);
  required(result) = get(library)->kernel(name)->handle;
}

void count_kernels(unsigned* count, Handle<Library> library) {
  required(count) = get(library)->kernels.size();
}

void list_kernels(Handle<Kernel>* results, unsigned room, Handle<Library> library) {
  for (const auto& [name, kernel] : get(library)->kernels) {
    if (room-- == 0) return;
    *results++ = kernel;
  }
}

void give_module(Handle<Module>* result, Handle<Library> library) {
  required(result) = get(library)->module()->handle;
}
void give_library(Handle<Library>* result, Handle<Kernel> kernel) {
  required(result) = get(kernel)->library->handle;
}
void give_kernel_name(const char** name, Handle<Kernel> kernel) {
  required(name) = get(kernel)->name.c_str();
}

void give_library_variable(Address* address, std::size_t* bytes, Handle<Library> library, const char* name) {
  give_region(address, bytes, get(library)->module()->variable(&required(name)));
}

void give_managed_variable(Address* address, std::size_t* bytes, Handle<Library> library, const char* name) {
  give_region(address, bytes, get(library)->managed_variable(&required(name)));
}

void give_symbol_address(Address* address, const void* symbol) {
  required(address) = variable_of(symbol).address;
}
void give_symbol_size(std::size_t* bytes, const void* symbol) { required(bytes) = variable_of(symbol).bytes; }

void give_registered_kernel(Handle<Kernel>* result, std::uintptr_t on_host) {
  const auto known = registered().find(on_host);
  if (known == registered().end())
    refuse(Status::invalid_function, "The function is no kernel of this program.");
  required(result) = known->second.library->kernel(known->second.name)->handle;
}

/// One source file's code, as nvcc's code holds it.
struct Unit {
  std::shared_ptr<Library> library;
  std::vector<std::pair<Address*, std::string>>
      managed;  // Each variable's pointer on the host, and its name.
};

void register_unit(Unit* unit, const void* wrapper) {
  Library library;
  library.read_ptx = [wrapper] { return ptx_of(wrapper); };
  unit->library = add(std::move(library));
}

/// A report also lists the lines of a source whose kernels are never launched.
void end_registration(Unit* unit) {
  if (settings().report) unit->library->module();
}

// Its kernels may still be queued, so only the names go.
void unregister_unit(Unit* unit) {
  std::erase_if(registered(), [&](const auto& entry) { return entry.second.library == unit->library; });
}

// These three take further arguments, which say nothing that the PTX does not.
void register_function(Unit* unit, std::uintptr_t on_host, const char* name) {
  registered().try_emplace(on_host, Registered{unit->library, name});
}

void register_variable(Unit* unit, std::uintptr_t on_host, const char* /*label*/, const char* name) {
  register_function(unit, on_host, name);
}

void register_managed(Unit* unit, Address* pointer, const char* /*label*/, const char* name) {
  unit->library->has_managed_variables = true;
  unit->managed.emplace_back(pointer, name);
}

void set_managed_pointers(Unit* unit) {
  for (const auto& [pointer, name] : unit->managed) *pointer = unit->library->managed_variable(name).address;
}

constexpr Symbol registration{"The program's start", Face::runtime};

}  // namespace

CUTWATER_EXPORTED void* __cudaRegisterFatBinary(const void* wrapper) {
  auto* const unit = new Unit;
  Entry<register_unit, registration>::call(unit, wrapper);
  return unit;
}

CUTWATER_EXPORTED bool __cudaInitModule(void* unit) {
  return Entry<set_managed_pointers, registration>::call(static_cast<Unit*>(unit)) == 0;
}

CUTWATER_RUNTIME(__cudaRegisterFatBinaryEnd, end_registration);
CUTWATER_RUNTIME(__cudaUnregisterFatBinary, unregister_unit);
CUTWATER_RUNTIME(__cudaRegisterFunction, register_function);
CUTWATER_RUNTIME(__cudaRegisterVar, register_variable);
CUTWATER_RUNTIME(__cudaRegisterManagedVar, register_managed);
CUTWATER_RUNTIME(__cudaRegisterHostVar, do_nothing);
CUTWATER_RUNTIME(__cudaGetKernel, give_registered_kernel);
CUTWATER_RUNTIME(cudaGetKernel, give_registered_kernel);
CUTWATER_RUNTIME(cudaGetSymbolAddress, give_symbol_address);
CUTWATER_RUNTIME(cudaGetSymbolSize, give_symbol_size);

CUTWATER_DRIVER(cuModuleLoad, load_file);
CUTWATER_DRIVER(cuModuleLoadData, load_data);
CUTWATER_DRIVER(cuModuleLoadFatBinary, load_data);
CUTWATER_DRIVER(cuModuleLoadDataEx, load_with_options);
CUTWATER_DRIVER(cuModuleUnload, unload);
CUTWATER_DRIVER(cuModuleGetFunction, give_function);
CUTWATER_DRIVER(cuModuleGetGlobal_v2, give_variable);
CUTWATER_DRIVER(cuModuleGetFunctionCount, count_functions);
CUTWATER_DRIVER(cuModuleEnumerateFunctions, list_functions);
CUTWATER_DRIVER(cuModuleGetLoadingMode, give_loading_mode);

CUTWATER_BOTH(cuLibraryLoadData, cudaLibraryLoadData, load_library);
CUTWATER_BOTH(cuLibraryLoadFromFile, cudaLibraryLoadFromFile, load_library_file);
CUTWATER_BOTH(cuLibraryUnload, cudaLibraryUnload, unload_library);
CUTWATER_BOTH(cuLibraryGetKernel, cudaLibraryGetKernel, give_kernel);
CUTWATER_BOTH(cuLibraryGetKernelCount, cudaLibraryGetKernelCount, count_kernels);
CUTWATER_BOTH(cuLibraryEnumerateKernels, cudaLibraryEnumerateKernels, list_kernels);
CUTWATER_BOTH(cuLibraryGetGlobal, cudaLibraryGetGlobal, give_library_variable);
CUTWATER_BOTH(cuLibraryGetManaged, cudaLibraryGetManaged, give_managed_variable);
CUTWATER_DRIVER(cuLibraryGetModule, give_module);
CUTWATER_DRIVER(cuKernelGetLibrary, give_library);
CUTWATER_DRIVER(cuKernelGetName, give_kernel_name);

}  // namespace cutwater::stand_in
