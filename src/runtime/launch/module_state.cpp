#include "runtime/launch/module_state.hpp"

#include <algorithm>

#include "compile/image/cubin.hpp"
#include "compile/image/ptx.hpp"
#include "compile/signature/spelling.hpp"
#include "core/text.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "runtime/capture/recording.hpp"
#include "runtime/device/scopes.hpp"
#include "runtime/internals.hpp"
#include "runtime/launch/names.hpp"
#include "runtime/launch/target.hpp"
#include "runtime/memory/room.hpp"
#include "runtime/operation.hpp"

namespace cutwater::detail {
namespace {

bool has_state(const compiler::Image& image) { return std::ranges::any_of(image.variables, is_users); }

bool is_in_a_graph(const StorageAccess& access) {
  return std::ranges::any_of(access.storage->device().recordings,
                             [&](const Recording* recording) { return recording->names(*access.storage); });
}

backend::Function& function_in(backend::Module& module, const compiler::Signature& kernel) {
  if (kernel.parameter_bytes() > most_parameter_bytes) {
    throw LoadError(cat(kernel.name, " has ", kernel.parameter_bytes(),
                        " bytes of parameters, and a GPU takes ", most_parameter_bytes,
                        ". Pass large data by pointer."));
  }
  backend::Function* function = module.function(kernel.linker_name);
  if (function != nullptr) return *function;
  throw LoadError(cat("The image describes ", kernel.name, " but has no code for it. Build it again."));
}

backend::Region region_in(backend::Module& module, const compiler::Variable& variable) {
  if (const auto region = module.global(variable.linker_name)) return *region;
  throw LoadError(cat("The image describes ", variable.name, " but does not hold it. Build it again."));
}

}  // namespace

/// Holds the module's mutex, which may be for as long as a compile takes.
class ModuleState::Lock {
 public:
  Lock(ModuleState& module, bool must_be_open) : lock_(module.mutex_) {
    if (must_be_open) module.require_open();  // Only a holder of the mutex closes it.
  }

 private:
  ForkGuard guard_;
  std::lock_guard<std::recursive_mutex> lock_;
};

Module ModuleState::create(DeviceState& device, compiler::Image image, std::optional<compiler::Source> source,
                           const backend::Assembly& assembly) {
  refuse_in_callback();
  return Module(std::make_shared<ModuleState>(device, std::move(image), std::move(source), assembly));
}

ModuleState::ModuleState(DeviceState& device, compiler::Image image, std::optional<compiler::Source> source,
                         const backend::Assembly& assembly)
    : device_(device), source_(std::move(source)), code_(make_storage({}, {})) {
  parts_.push_back(load(std::move(image), assembly));
}

void ModuleState::refuse_closed() { throw ClosedError("The module was closed. Compile or load it again."); }

ModuleState::Lock ModuleState::enter() {
  refuse_in_callback();
  about_to_block();
  return {*this, true};
}

ModuleState::Part ModuleState::load(compiler::Image image, const backend::Assembly& assembly) {
  loaded_->push_back(with_room(device_, [&] { return device_.backend().load(image.bytes, assembly); }));
  if (source_) image.bytes = std::string();  // The cache has them.
  return {std::move(image), loaded_->back().get()};
}

Ref<Storage> ModuleState::make_storage(backend::Region region, const History& earlier) const {
  return ForeignStorage::create(device_, region, earlier, [kept = loaded_] {});
}

KernelState* ModuleState::find(std::string_view name) {
  for (const Part& part : parts_) {
    const compiler::Signature* signature = find_kernel(part.image, name);
    if (signature == nullptr) continue;
    auto known = kernels_.find(signature->linker_name);
    if (known == kernels_.end()) {
      if (signature->layout_varies && device_.properties().driver_version != 0) {
        throw LoadError(cat(
            name, " has a parameter that is aligned to more than 16 bytes, and PTX does not say where a GPU ",
            "wants it. Load a cubin, or compile the source."));
      }
      backend::Function& function =
          *with_room(device_, [&] { return &function_in(*part.module, *signature); });
      KernelState kernel{*this, device_, *signature, describe(*signature), function.attributes(), &function};
      known = kernels_.emplace(signature->linker_name, std::move(kernel)).first;
    }
    return &known->second;
  }
  return nullptr;
}

const KernelState& ModuleState::kernel(std::string_view name) {
  const auto lock = enter();
  if (const KernelState* found = find(name)) return *found;
  if (source_ && name.find('<') != std::string_view::npos) {
    instantiate(*source_, std::string(name));
    if (const KernelState* found = find(name)) return *found;
  }
  std::vector<std::string> known;
  for (const Part& part : parts_) {
    for (const compiler::Signature& signature : part.image.kernels) known.push_back(signature.name);
  }
  const bool has_templates = source_ && source_->text.find("template") != std::string::npos;
  refuse_unknown("kernel", name, std::move(known),
                 has_templates ? " Name a template with its arguments, as in \"scale<float, 4>\"." : "");
}

void ModuleState::instantiate(const compiler::Source& source, const std::string& name) {
  std::vector<std::string> instances = instances_;
  instances.push_back(name);
  const compiler::Target target = target_of(device_);
  const bool had_state = has_state(parts_.front().image);
  compiler::Image image = compile_source(source, had_state ? instances : std::vector{name}, target);
  if (had_state || has_state(image)) {
    if (!had_state && !instances_.empty()) image = compile_source(source, instances, target);
    move_to(load(std::move(image)), name);
  } else {
    parts_.push_back(load(std::move(image)));
  }
  instances_ = std::move(instances);
}

void ModuleState::move_to(Part part, const std::string& instance) {
  std::vector<backend::Function*> functions;
  for (const auto& [linker_name, kernel] : kernels_) {
    const compiler::Signature* twin = find_kernel(part.image, linker_name);
    functions.push_back(&function_in(*part.module, twin != nullptr ? *twin : kernel.signature));
  }
  std::map<backend::Address, backend::Region> moves;
  for (const compiler::Variable& variable : parts_.front().image.variables) {
    if (!is_users(variable)) continue;
    const compiler::Variable* twin = find_variable(part.image, variable.linker_name);
    const backend::Region old_place = region_in(*parts_.front().module, variable);
    moves[old_place.address] = region_in(*part.module, twin != nullptr ? *twin : variable);
  }

  std::vector<StorageAccess> accesses{{code_.get(), true}};
  for (const Symbol& symbol : symbols_) accesses.push_back({symbol.storage.get(), true});
  const Operation operation(chosen_stream(device_), accesses);
  const bool is_used = !kernels_.empty() || !symbols_.empty();
  const auto is_exposed = [](const Symbol& symbol) { return symbol.storage->exposures != 0; };
  if ((is_used && !moves.empty() && part.image.holds_addresses) ||
      std::ranges::any_of(symbols_, is_exposed) || std::ranges::any_of(accesses, is_in_a_graph)) {
    throw LoadError(cat(
        instance, " cannot be added now: that would move the module's variables, and there are ",
        "graphs or pointers that name them. Instantiate it in the source, as in `template __global__ void ",
        instance, "(...);`."));
  }
  if (is_used) {
    for (const auto& [from, to] : moves) operation->copy(to.address, from, to.bytes);
  }
  for (const Symbol& symbol : symbols_) {
    const auto move = moves.find(symbol.storage->address);
    if (move != moves.end()) symbol.storage->address = move->second.address;
  }
  auto function = functions.begin();
  for (auto& [linker_name, kernel] : kernels_) kernel.function = *function++;
  parts_.clear();
  parts_.push_back(std::move(part));
}

Memory ModuleState::symbol(std::string_view name, std::optional<std::size_t> wanted) {
  const auto lock = enter();
  const Part& part = parts_.front();
  const compiler::Variable* variable = find_variable(part.image, name);
  if (variable == nullptr) {
    std::vector<std::string> known;
    for (const compiler::Variable& other : part.image.variables) {
      if (is_users(other)) known.push_back(other.name);
    }
    refuse_unknown("variable", name, std::move(known));
  }
  const backend::Region region = region_in(*part.module, *variable);
  const std::size_t bytes = wanted.value_or(region.bytes);
  if (region.bytes != bytes) {
    throw ValueError(cat("The symbol ", name, " has ", region.bytes, " bytes, but ", bytes,
                         " bytes were asked for. Give the type and the size that it was declared with."));
  }
  auto taken = std::ranges::find(symbols_, variable->linker_name, &Symbol::name);
  if (taken == symbols_.end()) {
    // Any earlier launch may have written it. An empty write of the code gathers them into one use.
    StreamState& stream = chosen_stream(device_);
    const std::lock_guard device_lock(device_.lock);
    if (!code_->history->ended()) {
      const StorageAccess access[] = {{code_.get(), true}};
      const Operation gathering(stream, access);
    }
    taken = symbols_.insert(taken, {variable->linker_name, make_storage(region, *code_->history)});
    const StorageAccess written[] = {{taken->storage.get(), true}};
    for (Recording* recording : device_.recordings) {
      if (recording->names(*code_)) recording->name(written);
    }
  }
  return Internals::handle(taken->storage, 0, bytes);
}

std::string ModuleState::log() {
  const auto lock = enter();
  std::vector<std::string> logs;
  for (const Part& part : parts_) {
    if (!part.image.log.empty() && std::ranges::count(logs, part.image.log) == 0)
      logs.push_back(part.image.log);
  }
  return join(logs, "\n");
}

std::string ModuleState::image(bool cubin, std::optional<int> architecture) {
  const auto lock = enter();
  compiler::Target target = target_of(device_);
  target.cubin = cubin;
  target.architecture = architecture.value_or(target.architecture);
  if (source_) {
    std::vector<compiler::Signature> kernels;
    for (const Part& part : parts_) {
      for (const compiler::Signature& kernel : part.image.kernels) {
        const auto known = std::ranges::find(kernels, kernel.linker_name, &compiler::Signature::linker_name);
        if (known == kernels.end()) {
          kernels.push_back(kernel);
        } else {
          known->aliases.insert(known->aliases.end(), kernel.aliases.begin(), kernel.aliases.end());
        }
      }
    }
    const std::string bytes = compile_bare(*source_, instances_, target);
    if (!cubin || compiler::is_elf(bytes)) return compiler::with_notes(bytes, kernels);
    throw CompileError(cat("This NVRTC makes no cubin for sm_", target.architecture,
                           ". Check that number, or install a newer NVRTC."));
  }
  const compiler::Image& held = parts_.front().image;
  if ((cubin ? compiler::is_elf(held.bytes) : compiler::is_ptx(held.bytes)) &&
      architecture.value_or(held.architecture) == held.architecture) {
    return held.bytes;
  }
  throw ValueError(cat("The module was loaded or linked, and not as ", cubin ? "a cubin" : "PTX",
                       architecture ? cat(" for sm_", *architecture) : "",
                       ". Only compile() keeps the source to make that from."));
}

void ModuleState::set_closed(bool closed) {
  const std::lock_guard lock(device_.lock);
  code_->closed = closed;
  for (const Symbol& symbol : symbols_) symbol.storage->closed = closed;
}

/// Stops any more work from being added. It gives false if that has been done already.
bool ModuleState::begin_closing() {
  const Lock lock(*this, false);
  if (code_->closed) return false;
  const std::lock_guard device_lock(device_.lock);
  std::vector<StorageAccess> accesses;
  accesses.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_) accesses.push_back({symbol.storage.get(), true});
  while (!Operation::settle(device_, accesses)) {
  }
  for (const Symbol& symbol : symbols_) {
    if (symbol.storage->exposures == 0 || symbol.storage->references() == 1) continue;
    throw ValueError(cat("The module cannot be closed while other code has a pointer to ",
                         compiler::variable_name(symbol.name), ". Drop that pointer and the symbol first."));
  }
  if (code_->exposures != 0) {
    throw ValueError(
        "The module cannot be closed while other code has a graph of its kernels. Destroy that graph, "
        "and synchronize.");
  }
  set_closed(true);
  return true;
}

// The wait may never end, so it holds no lock that another thread, or a fork, would have to wait for.
void ModuleState::close() {
  refuse_in_callback();
  about_to_block();
  if (!begin_closing()) return;
  try {
    {
      const std::lock_guard device_lock(device_.lock);
      code_->history->wait();
      for (const Symbol& symbol : symbols_) symbol.storage->history->wait();
    }
    const Lock lock(*this, false);
    parts_.front().module->unload();
    parts_.clear();
    loaded_->clear();
  } catch (...) {
    const Lock lock(*this, false);
    set_closed(false);
    throw;
  }
}

}  // namespace cutwater::detail
