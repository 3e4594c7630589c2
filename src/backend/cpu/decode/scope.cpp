#include "backend/cpu/decode/scope.hpp"

#include <algorithm>
#include <charconv>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/compute.hpp"
#include "core/numbers/rounding.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u64 most_local_bytes = u64{512} * 1024;
constexpr u64 reserved_shared_bytes = 1024;
constexpr std::size_t most_shared_variables = 4000;
constexpr std::size_t most_inlined_lines = 64;

}  // namespace

std::string source_name(std::string_view linker_name) {
  if (!linker_name.starts_with("_Z")) return std::string(linker_name);
  // A variable's own name is the last that its mangled name spells out, before any `E` or `_0` that ends it.
  for (std::size_t tail = 0; tail <= 3 && tail < linker_name.size(); ++tail) {
    const std::string_view text = linker_name.substr(0, linker_name.size() - tail);
    for (std::size_t length = 1; length < std::min<std::size_t>(text.size(), 200); ++length) {
      const std::string_view name = text.substr(text.size() - length);
      const bool starts_with_digit = name[0] >= '0' && name[0] <= '9';
      if (!starts_with_digit && text.substr(0, text.size() - length).ends_with(std::to_string(length)))
        return std::string(name);
    }
  }
  return std::string(linker_name);
}

ProgramScope::ProgramScope(const Linkage& module) : linkage(module) {
  program.routine_of_function.assign(linkage.module.functions.size(), -1);
  program.shared.push_back({.address = shared_address(0)});
  for (const auto& [index, path] : linkage.module.files)
    files_[index] = std::make_shared<const std::string>(path);
}

Address ProgramScope::add_shared(std::string name, u64 bytes) {
  // The dynamic part's storage starts where the static variables end.
  const u64 storage = program.shared[0].storage;
  program.shared[0].storage = round_up(storage + bytes, 32);
  program.shared.push_back({std::move(name), shared_address(program.shared.size()), bytes, storage});
  return program.shared.back().address;
}

Address ProgramScope::shared_variable(const ptx::Variable& variable) {
  if (variable.is_extern) return shared_address(0);
  const auto [known, added] = shared_.try_emplace(variable.name.data());
  if (!added) return known->second;
  program.static_shared = round_up(program.static_shared, variable.alignment) + variable.bytes;
  if (program.static_shared > most_static_shared_bytes || shared_.size() > most_shared_variables) {
    throw Refusal{cat("its shared variables exceed a GPU's limit of ", most_static_shared_bytes,
                      " bytes, or ours of ", most_shared_variables,
                      " variables. More must be dynamic, as `extern __shared__`")};
  }
  return known->second = add_shared(source_name(variable.name), variable.bytes);
}

Address ProgramScope::reserved_shared() {
  if (!program.reserved_shared) {
    add_shared("CUDA's own", reserved_shared_bytes);
    program.reserved_shared = program.shared.back();
  }
  return program.reserved_shared->address;
}

Address ProgramScope::require_function(std::size_t index) {
  if (program.routine_of_function[index] < 0) {
    program.routine_of_function[index] = static_cast<int>(functions.size());
    functions.push_back(&linkage.module.functions[index]);
  }
  return function_window + index;
}

u32 ProgramScope::add_site(const ptx::Body& body, const ptx::Instruction& instruction) {
  Site& site = program.sites.emplace_back(Site{instruction.line});
  // Line 0 marks code that the compiler merged or moved. The line before it is the best guess.
  int at = instruction.location;
  for (int back = 0; back < 4 && at > 0 && body.locations[at].line == 0; ++back) --at;
  for (std::size_t depth = 0; at >= 0 && depth < most_inlined_lines;
       at = body.locations[at].inlined_at, ++depth) {
    const ptx::Location& location = body.locations[at];
    const auto file = files_.find(location.file);
    if (file != files_.end() && location.line != 0) site.lines.push_back({file->second, location.line});
  }
  return static_cast<u32>(program.sites.size() - 1);
}

RoutineScope::RoutineScope(ProgramScope& outer, const ptx::Function& function, const ptx::Body& body,
                           bool kernel)
    : program(outer),
      is_kernel(kernel),
      routine{.name = std::string(function.name)},
      function_(function),
      body_(body),
      variables_(body.enclosing_scope.size()),
      families_(body.enclosing_scope.size()),
      labels_(body.enclosing_scope.size()),
      first_label_block_(static_cast<u32>(draft.blocks.size())) {
  for (const auto* list :
       {&body.variables, &function.results, &function.parameters}) {  // Old PTX has a parameter in two.
    for (const ptx::Variable& variable : *list) {
      (variable.family != 0 ? families_ : variables_)[variable.scope][variable.name] = &variable;
    }
  }
  for (const ptx::Label& label : body.labels) {
    if (!labels_[label.scope].emplace(label.name, &label).second) {
      throw Refusal{cat("the label `", label.name, "` is defined again on line ", label.line)};
    }
    draft.new_block();
  }
  for (const ptx::Variable& variable : program.linkage.module.globals) {
    if (!is_kernel || (variable.space != Space::reg && variable.space != Space::local)) continue;
    const u64 bytes = variable.space == Space::local
                          ? variable.bytes
                          : std::max<u64>(variable.family, 1) * variable.vector_length * sizeof(u64);
    const u32 local =
        add_local(std::string(variable.name), bytes, std::max<u64>(variable.alignment, sizeof(u64)));
    program.thread_variables[&variable] = (Address{1} << frame_shift) + routine.locals[local].address;
  }
}

std::optional<Address> RoutineScope::shared_register(const Name& name, int component) const {
  const auto found = program.thread_variables.find(name.variable);
  if (found == program.thread_variables.end()) return std::nullopt;
  return found->second + (name.member * name.variable->vector_length + component) * sizeof(u64);
}

std::optional<RoutineScope::Name> RoutineScope::find(std::string_view name, int scope) const {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  for (; scope >= 0; scope = body_.enclosing_scope[scope]) {
    if (const auto found = variables_[scope].find(name); found != variables_[scope].end())
      return Name{found->second};
    for (std::size_t split = std::max(digits, name.size() - std::min<std::size_t>(name.size(), 10));
         split < name.size(); ++split) {
      const auto family = families_[scope].find(name.substr(0, split));
      if (family == families_[scope].end()) continue;
      std::size_t member = 0;
      std::from_chars(name.data() + split, name.data() + name.size(), member);
      if (member < family->second->family) return Name{family->second, member};
    }
  }
  const auto global = program.linkage.variables.find(name);
  if (global != program.linkage.variables.end()) return Name{global->second};
  const auto family = program.linkage.variables.find(name.substr(0, digits));
  std::size_t member = 0;
  if (family == program.linkage.variables.end() ||
      std::from_chars(name.data() + digits, name.data() + name.size(), member).ec != std::errc{} ||
      member >= family->second->family) {
    return std::nullopt;
  }
  return Name{family->second, member};
}

const ptx::Label& RoutineScope::label(std::string_view name, int scope) const {
  for (; scope >= 0; scope = body_.enclosing_scope[scope]) {
    if (const auto found = labels_[scope].find(name); found != labels_[scope].end()) return *found->second;
  }
  throw Refusal{cat("there is no label `", name, '`')};
}

Slot RoutineScope::register_of(const Name& name, int component) {
  if (name.variable->type.bytes > sizeof(u64)) throw Refusal{"it has no 128-bit registers"};
  const auto [known, added] = registers_.try_emplace({name.variable, name.member, component});
  if (added) known->second = draft.temporary(name.variable->type.bytes == sizeof(u64));
  return known->second;
}

const Area* RoutineScope::kernel_parameter(const ptx::Variable& variable) const {
  const std::vector<ptx::Variable>& all = function_.parameters;
  if (!is_kernel || all.empty() || std::less{}(&variable, &all.front()) ||
      std::less{}(&all.back(), &variable))
    return nullptr;
  return &program.program.parameters[&variable - all.data()];
}

u32 RoutineScope::add_local(std::string name, u64 bytes, u64 alignment) {
  const u64 end = routine.locals.empty() ? 0 : routine.locals.back().address + routine.locals.back().bytes;
  const u64 address =
      round_up(end + (routine.locals.empty() ? 4096 : 16), std::max<u64>(alignment, sizeof(u32)));
  if (routine.local_bytes + bytes > most_local_bytes || (address + bytes) >> frame_shift != 0) {
    throw Refusal{cat("a thread's local variables exceed the limit of ", most_local_bytes, " bytes")};
  }
  routine.locals.push_back({std::move(name), address, bytes, routine.local_bytes});
  routine.local_bytes += round_up(bytes, sizeof(u32));
  return static_cast<u32>(routine.locals.size() - 1);
}

u32 RoutineScope::local_of(const ptx::Variable& variable) {
  const auto [known, added] = locals_.try_emplace(&variable);
  if (added) known->second = add_local(std::string(variable.name), variable.bytes, variable.alignment);
  return known->second;
}

Slot RoutineScope::address_of_local(u32 index) {
  const Address within_frame = routine.locals[index].address;
  if (is_kernel) return draft.constant((Address{1} << frame_shift) + within_frame, true);
  return add(draft, special(draft, Special::frame, true), draft.constant(within_frame, true));
}

Slot RoutineScope::address_of(const ptx::Variable& variable) {
  if (variable.space == Space::shared) return draft.constant(program.shared_variable(variable), true);
  if (const Area* parameter = kernel_parameter(variable)) return draft.constant(parameter->address, true);
  if (const auto own = program.thread_variables.find(&variable); own != program.thread_variables.end())
    return draft.constant(own->second, true);
  if (variable.space == Space::local || variable.space == Space::param)
    return address_of_local(local_of(variable));
  const auto found = program.linkage.addresses.find(variable.name.data());
  if (found == program.linkage.addresses.end()) {
    throw Refusal{
        cat('`', variable.name, "` is not defined in this module, and the CPU device does not link modules")};
  }
  return draft.constant(found->second, true);
}

Slot RoutineScope::carry() {
  if (!carry_) carry_ = draft.temporary();
  return *carry_;
}

}  // namespace cutwater::backend::cpu
