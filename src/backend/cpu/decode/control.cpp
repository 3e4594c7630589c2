#include "backend/cpu/execute/control.hpp"

#include <algorithm>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/system_calls.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// A GPU's thread has 1 KiB of stack unless the program asks for more.
constexpr u64 alloca_bytes = 8192;

Reference place_of(RoutineScope& scope, u32 local, std::size_t offset = 0) {
  return {Space::local, scope.address_of_local(local), static_cast<s64>(offset)};
}

void decode_branch(Decoder& d) {
  d.take(".uni");
  d.draft.end(jump, {}, {d.scope.block_of(d.scope.label(d.operand(0).name, d.block()))});
}

void decode_indexed_branch(Decoder& d) {
  d.take_one({".idx"});
  d.take(".uni");
  const ptx::Label& table = d.scope.label(d.operand(1).name, d.block());
  std::vector<u32> targets;
  targets.reserve(table.targets.size());
  for (const std::string_view name : table.targets)
    targets.push_back(d.scope.block_of(d.scope.label(name, table.scope)));
  if (targets.empty()) throw Refusal{"its table has no targets"};
  d.draft.end(branch_by_index, {d.read(0, b32)}, targets);
}

/// The type in which a call passes a register or a literal. `formal` is the callee's, where that is known.
Type type_of(Decoder& d, const Operand& operand, const ptx::Variable* formal) {
  if (const std::optional<RoutineScope::Name> name = d.scope.find(operand.name, d.block()))
    return name->variable->type;
  if (formal != nullptr && !formal->is_array && operand.is_constant()) return formal->type;
  return operand.kind == Operand::Kind::float32 ? b32 : b64;
}

u32 local_for(Decoder& d, const Operand& operand) {
  constexpr u64 widest_register = 4 * sizeof(u64);
  const ptx::Variable* variable = d.variable(operand);
  if (variable == nullptr) {
    const u64 bytes = d.elements(operand).size() == 1 ? sizeof(u64) : widest_register;
    return d.scope.add_local(std::string(operand.name), bytes, sizeof(u64));
  }
  if (variable->space != Space::param || d.scope.kernel_parameter(*variable) != nullptr) {
    throw Refusal{cat('`', operand.name, "` cannot be passed in a call")};
  }
  return d.scope.local_of(*variable);
}

void emit_system_call(Decoder& d, const SystemCall& system, const CallSlots& locals) {
  std::vector<Slot> sources;
  for (const int bytes : system.argument_bytes) {
    if (bytes == 0) break;
    if (sources.size() == locals.arguments.size()) throw Refusal{"an argument is missing"};
    sources.push_back(emit_load(d.draft, place_of(d.scope, locals.arguments[sources.size()]), bytes, 1)[0]);
  }
  std::vector<Slot> results;
  if (system.result_bytes != 0 && !locals.results.empty())
    results.push_back(d.draft.temporary(system.result_bytes == 8));
  d.draft.emit(system.run, results, sources);
  if (!results.empty())
    emit_store(d.draft, place_of(d.scope, locals.results[0]), system.result_bytes, results);
}

void emit_call(Decoder& d, const Operand& callee, const CallSlots& locals) {
  ProgramScope& program = d.scope.program;
  Slot target = 0;
  if (d.scope.find(callee.name, d.block())) {
    for (const std::size_t function : program.linkage.pointed_to) program.require_function(function);
    target = d.read(callee, b64);
  } else if (const auto found = program.linkage.functions.find(callee.name);
             found != program.linkage.functions.end()) {
    target = d.draft.constant(program.require_function(found->second), true);
  } else if (const SystemCall* system = find_system_call(callee.name)) {
    return emit_system_call(d, *system, locals);
  } else {
    throw Refusal{
        cat('`', callee.name, "` is not defined in this module, and the CPU device does not link modules")};
  }
  Op& op = d.draft.emit(call, {}, {target});
  op.pauses = true;
  op.mode = static_cast<u32>(d.scope.routine.calls.size());
  d.scope.routine.calls.push_back(locals);
}

void decode_call(Decoder& d) {
  d.take(".uni");
  const std::size_t at = d.operand(0).kind == Operand::Kind::list ? 1 : 0;
  std::vector<Operand> results;
  std::vector<Operand> arguments;
  if (at == 1) results = d.operand(0).items;
  if (d.count() > at + 1) {
    // One literal in parentheses reads as a constant expression.
    const Operand& list = d.operand(at + 1);
    if (list.kind != Operand::Kind::name)
      arguments = list.kind == Operand::Kind::list ? list.items : std::vector{list};
  }
  const Linkage& linkage = d.scope.program.linkage;
  const auto known = linkage.functions.find(d.operand(at).name);
  std::span<const ptx::Variable> formals;
  if (known != linkage.functions.end()) formals = linkage.module.functions[known->second].parameters;
  CallSlots locals;
  for (const Operand& argument : arguments) {
    const std::size_t position = locals.arguments.size();
    locals.arguments.push_back(local_for(d, argument));
    if (d.variable(argument) != nullptr) continue;
    const Type type = type_of(d, argument, position < formals.size() ? &formals[position] : nullptr);
    for (std::size_t offset = 0; const Operand& part : d.elements(argument)) {
      emit_store(d.draft, place_of(d.scope, locals.arguments.back(), offset), type.bytes,
                 {d.read(part, type)});
      offset += type.bytes;
    }
  }
  for (const Operand& result : results) locals.results.push_back(local_for(d, result));
  emit_call(d, d.operand(at), locals);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (d.variable(results[i]) != nullptr) continue;
    const Type type = type_of(d, results[i], nullptr);
    if (type.bytes > sizeof(u64)) throw Refusal{"it has no vectors of 128-bit registers"};
    for (std::size_t offset = 0; const Operand& part : d.elements(results[i])) {
      d.write(part, emit_load(d.draft, place_of(d.scope, locals.results[i], offset), type.bytes, 1)[0], type);
      offset += type.bytes;
    }
  }
}

void decode_return(Decoder& d) {
  d.take(".uni");
  emit_return(d.scope);
}

void decode_exit(Decoder& d) { d.draft.end(exit_thread, {}, {}); }
void decode_trap(Decoder& d) { d.draft.end(trap, {}, {}); }

void decode_stack(Decoder& d) {
  Draft& draft = d.draft;
  const Type type = d.take_type();
  const auto [room, used] = d.scope.stack.value();
  if (d.opcode() == "stacksave") return d.write(0, used, type);
  if (d.opcode() == "stackrestore") return draft.assign(used, draft.resize(d.read(0, type), true));
  const u64 alignment = d.count() > 2 ? std::max<u64>(d.operand(2).value, 1) : 8;
  const Slot base = d.scope.address_of_local(room);
  const Slot start = draft.apply(logic_formula(Logic::conjunction, true),
                                 {add(draft, add(draft, base, used), draft.constant(alignment - 1, true)),
                                  draft.constant(0 - alignment, true)});
  draft.assign(used, add(draft, add(draft, start, d.read(1, type)), multiply(draft, base, ~u64{0})));
  d.write(0, start, type);
}

void decode_sleep(Decoder& d) {
  d.take_one({".u32"});
  d.draft.emit(sleep, {}, {});
}

}  // namespace

std::span<const Opcode> control_opcodes() {
  static constexpr Opcode opcodes[] = {
      {"bra", decode_branch},      {"brx", decode_indexed_branch}, {"call", decode_call},
      {"ret", decode_return},      {"exit", decode_exit},          {"trap", decode_trap},
      {"brkpt", decode_trap},      {"nanosleep", decode_sleep},    {"alloca", decode_stack},
      {"stacksave", decode_stack}, {"stackrestore", decode_stack}};
  return opcodes;
}

void emit_prologue(RoutineScope& scope, const ptx::Body& body) {
  const auto uses_stack = [](const ptx::Instruction& each) {
    return each.opcode == "alloca" || each.opcode.starts_with("stack");
  };
  if (std::ranges::any_of(body.instructions, uses_stack)) {
    scope.stack = {scope.add_local("alloca", alloca_bytes, 16), scope.draft.temporary(true)};
    scope.draft.assign(scope.stack->used, scope.draft.constant(0, true));
  }
  if (scope.is_kernel) return;
  for (const ptx::Variable& result : scope.function().results)
    scope.routine.signature.results.push_back(scope.local_of(result));
  for (const ptx::Variable& parameter : scope.function().parameters) {
    const u32 local = scope.routine.signature.arguments.emplace_back(scope.local_of(parameter));
    if (parameter.space != Space::reg) continue;
    for (int part = 0; part < parameter.vector_length; ++part) {
      const std::size_t bytes = parameter.type.bytes;
      const Slot target = scope.register_of({&parameter}, part);
      scope.draft.assign(target, emit_load(scope.draft, place_of(scope, local, part * bytes), bytes, 1)[0]);
    }
  }
}

void emit_return(RoutineScope& scope) {
  for (const ptx::Variable& result : scope.function().results) {
    if (result.space != Space::reg) continue;
    for (int part = 0; part < result.vector_length; ++part) {
      emit_store(scope.draft, place_of(scope, scope.local_of(result), part * result.type.bytes),
                 result.type.bytes, {scope.register_of({&result}, part)});
    }
  }
  scope.draft.end(scope.is_kernel ? exit_thread : return_to_caller, {}, {});
}

}  // namespace cutwater::backend::cpu
