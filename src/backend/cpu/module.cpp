#include "backend/cpu/module.hpp"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "backend/cpu/check/tally.hpp"
#include "backend/cpu/decode/linkage.hpp"
#include "core/best_effort.hpp"
#include "core/text.hpp"
#include "core/threads/blocking.hpp"
#include "core/threads/fork.hpp"
#include "cutwater/error.hpp"
#include "cutwater/settings.hpp"
#include "ptx/parse.hpp"
#include "ptx/pointer_flow.hpp"

namespace cutwater::backend::cpu {
namespace {

struct KnownPointerUse {
  std::mutex mutex;
  std::optional<ptx::PointerUse> use;
};

/// Constants are worked out on the user's thread, which may round another way, or flush subnormal numbers.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&users_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&users_); }

 private:
  std::fenv_t users_;
};

bool is_in_global_memory(const ptx::Variable& variable) {
  return (variable.space == Space::global || variable.space == Space::constant) && !variable.is_extern;
}

bool is_in_users_code(const Site& site) {
  return std::ranges::any_of(site.lines, [](const SourceLine& at) {
    return std::string_view(*at.file).substr(at.file->rfind('/') + 1) == users_code_file;
  });
}

class CpuModule final : public Module {
 public:
  explicit CpuModule(std::shared_ptr<AddressSpace> memory) : memory_(std::move(memory)) {}
  ~CpuModule() override { free_variables(); }

  void load(const std::string& text) {
    const DefaultArithmetic arithmetic;
    const ptx::Module& module = linkage_.module = ptx::parse(text);
    if (module.address_size != 64) {
      throw LoadError("The CPU device runs PTX with 64-bit addresses. Compile it with -m64.");
    }
    for (std::size_t i = 0; i < module.functions.size(); ++i)
      linkage_.functions[module.functions[i].name] = i;
    for (const auto& [alias, name] : module.aliases) {
      if (linkage_.functions.contains(name)) linkage_.functions.emplace(alias, linkage_.functions.at(name));
    }
    for (const ptx::Variable& variable : module.globals) {
      linkage_.variables[variable.name] = &variable;
      if (is_in_global_memory(variable)) allocate(variable);
    }
    for (const ptx::Variable& variable : module.globals) {
      if (is_in_global_memory(variable)) initialise(variable);
    }
    for (const ptx::Function& function : module.functions) survey(function);
    for (const ptx::Function& entry : module.entries) survey(entry);
    if (const std::shared_ptr<KernelReport> report = settings().report) list_lines(*report);
  }

  Function* function(const std::string& name) override {
    const std::lock_guard lock(mutex_);
    if (const auto known = kernels_.find(name); known != kernels_.end()) return &known->second;
    const auto entry = std::ranges::find(linkage_.module.entries, name, &ptx::Function::name);
    if (entry == linkage_.module.entries.end()) return nullptr;
    const DefaultArithmetic arithmetic;
    const auto program = std::make_shared<Program>(decode_kernel(linkage_, *entry));
    program->has_users_code = std::ranges::any_of(program->sites, is_in_users_code);
    program->pointer_use = [text = linkage_.module.text, kernel = *entry,
                            known = std::make_shared<KnownPointerUse>()] {
      const ForkSafeLock computing(known->mutex);
      if (!known->use) known->use = ptx::follow_pointers(kernel);
      return *known->use;
    };
    const Routine& body = program->routines[0];
    const Dim3 bound = entry->required_threads.value_or(entry->max_threads.value_or(Dim3(most_threads)));
    const FunctionAttributes attributes{
        .max_threads_per_block = static_cast<int>(std::min<s64>(bound.x * bound.y * bound.z, most_threads)),
        .registers = static_cast<int>(2 * body.registers - body.narrow_registers),
        .static_shared = program->static_shared,
        .local_bytes = body.local_bytes};
    return &kernels_.try_emplace(name, program, attributes).first->second;
  }

  std::optional<Region> global(const std::string& name) override {
    const auto found = linkage_.variables.find(name);
    if (found == linkage_.variables.end()) return std::nullopt;
    const auto address = linkage_.addresses.find(found->second->name.data());
    if (address == linkage_.addresses.end()) return std::nullopt;
    return Region{address->second, found->second->bytes};
  }

  void unload() override { free_variables(); }

 private:
  void free_variables() {
    for (const auto& [name, address] : linkage_.addresses) memory_->free(address);
    linkage_.addresses.clear();
  }

  /// So that a kernel that is never launched counts as not covered.
  void list_lines(KernelReport& report) {
    if (is_generated()) return;
    for (const ptx::Function& entry : linkage_.module.entries) {
      best_effort([&] {
        Tally(*static_cast<CpuFunction*>(function(std::string(entry.name)))->program()).add_to(report);
      });
    }
  }

  bool is_generated() const {
    return std::ranges::any_of(linkage_.module.entries, [](const ptx::Function& entry) {
      return entry.name.starts_with("cutwater_");
    });
  }

  void allocate(const ptx::Variable& variable) {
    if (variable.space == Space::constant) constant_bytes_ += variable.bytes;
    if (constant_bytes_ > most_constant_bytes) {
      throw LoadError(cat("With `", source_name(variable.name),
                          "`, the module's constants exceed a GPU's limit of ", most_constant_bytes,
                          " bytes. Declare a larger table `__device__`."));
    }
    const Use use = variable.space == Space::constant ? Use::constant : Use::variable;
    const Address address =
        memory_->allocate(variable.bytes, use, source_name(variable.name), variable.alignment);
    if (address == 0) {
      throw OutOfMemoryError(
          cat("The CPU device has no room for `", variable.name, "` (", variable.bytes, " bytes)."));
    }
    linkage_.addresses[variable.name.data()] = address;
  }

  /// Tables of virtual functions name some that are defined nowhere, and never called. Those are null.
  Address address_of(std::string_view symbol) {
    if (const auto function = linkage_.functions.find(symbol); function != linkage_.functions.end()) {
      linkage_.pointed_to.insert(function->second);
      return function_window + function->second;
    }
    return global(std::string(symbol)).value_or(Region{}).address;
  }

  void initialise(const ptx::Variable& variable) {
    auto* data = reinterpret_cast<std::byte*>(linkage_.addresses.at(variable.name.data()));
    for (const ptx::Initializer::Run& run : variable.initializer.runs)
      std::ranges::copy(run.bytes, data + run.offset);
    for (const ptx::Initializer::Reference& reference : variable.initializer.references) {
      const Address value = (address_of(reference.symbol) + reference.addend) >> reference.shift;
      std::memcpy(data + reference.offset, &value, std::min(reference.bytes, sizeof(value)));
    }
  }

  /// Sets up the variables that a body declares, and notes the functions whose addresses it takes.
  void survey(const ptx::Function& function) {
    const ptx::Body body = ptx::parse_body(function);
    for (const ptx::Variable& variable : body.variables) {
      if (!is_in_global_memory(variable)) continue;
      allocate(variable);
      initialise(variable);
    }
    for (const ptx::Instruction& instruction : body.instructions) {
      if (instruction.opcode != "mov" || instruction.operands.size() != 2) continue;
      const auto found = linkage_.functions.find(instruction.operands[1].name);
      if (found != linkage_.functions.end()) linkage_.pointed_to.insert(found->second);
    }
  }

  std::shared_ptr<AddressSpace> memory_;
  Linkage linkage_;
  std::size_t constant_bytes_ = 0;
  std::mutex mutex_;
  std::map<std::string, CpuFunction> kernels_;
};

}  // namespace

// Registers set no limit.
Residency CpuFunction::residency(int threads, std::size_t shared) {
  const int warps = (threads + warp_size - 1) / warp_size;
  const std::size_t bytes = std::max<std::size_t>(shared + attributes_.static_shared, 1);
  const int blocks = std::min({blocks_per_multiprocessor, warps_per_multiprocessor / warps,
                               static_cast<int>(most_shared_bytes / bytes)});
  return {blocks, s64{blocks} * gpu_multiprocessors};
}

std::unique_ptr<Module> load_module(const std::string& text, std::shared_ptr<AddressSpace> memory) {
  about_to_block();
  auto module = std::make_unique<CpuModule>(std::move(memory));
  module->load(text);
  return module;
}

}  // namespace cutwater::backend::cpu
