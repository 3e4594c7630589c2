#pragma once

// A module is PTX that is loaded in one context. A library is PTX that is loaded in each context as that
// first needs it. Each source file of a program that uses the runtime is a library too.

#include "compile/image/image.hpp"
#include "stand_ins/session/memory.hpp"

namespace cutwater::stand_in {

/// How much shared memory a block may have before the program raises that.
inline constexpr std::size_t shared_without_opting_in = std::size_t{48} << 10;

/// The PTX in an image: PTX, a fatbin or its wrapper, or a cubin that was built with line information. With
/// no size, the image is trusted to be whole.
std::string ptx_of(const void* image, std::size_t bytes = compiler::largest_image);

/// Refuses a file that cannot be read.
std::string read_image_file(const char* path);

struct Function;

struct Module : std::enable_shared_from_this<Module> {
  static constexpr const char* noun = "module";

  /// These answer `not_found`.
  std::shared_ptr<Function> function(const std::string& name);
  Region variable(const std::string& name, MemoryType type = MemoryType::device) const;

  Handle<Context> context;
  compiler::Image image;
  std::unique_ptr<backend::Module> loaded;
  std::map<std::string, Handle<Function>> functions;
  /// If the host holds addresses of its variables, it outlives a reset, and these first values are put back.
  std::map<Address, std::string> first_values;
  Handle<Module> handle;
};

struct Function {
  static constexpr const char* noun = "kernel";

  std::shared_ptr<Module> module;
  backend::Function* loaded = nullptr;
  const compiler::Signature* signature = nullptr;
  std::size_t max_dynamic_shared = 0;
  int carveout = -1;
  Handle<Function> handle;
};

std::shared_ptr<Module> load_module(std::string ptx);

/// No work may be using it.
void unload_module(Module& module);
void unload_modules(const Context& context);

struct Kernel;

struct Library : std::enable_shared_from_this<Library> {
  static constexpr const char* noun = "library";

  /// For the current context.
  std::shared_ptr<Module> module();
  std::shared_ptr<Kernel> kernel(const std::string& name);

  Region managed_variable(const std::string& name);

  std::function<std::string()> read_ptx;
  std::map<Handle<Context>, Handle<Module>> modules;
  bool has_managed_variables = false;  ///< If so, all contexts share one module.
  Handle<Module> shared_module;
  std::map<std::string, Handle<Kernel>> kernels;
  Handle<Library> handle;
};

/// A library's kernel, in no context yet.
struct Kernel {
  static constexpr const char* noun = "kernel";

  std::shared_ptr<Library> library;
  std::string name;
  Handle<Kernel> handle;
};

/// What nvcc's code has registered, by its address on the host.
struct Registered {
  std::shared_ptr<Library> library;
  std::string name;
};
std::map<std::uintptr_t, Registered>& registered();

/// Takes the handle of a function or of a kernel, or the host's address of a registered one.
std::shared_ptr<Function> function_of(Handle<Function> handle);

/// Of a registered variable, in the current context.
Region variable_of(const void* symbol);

}  // namespace cutwater::stand_in
