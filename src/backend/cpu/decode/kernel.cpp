#include <algorithm>
#include <unordered_map>

#include "backend/cpu/decode/families.hpp"
#include "backend/cpu/execute/control.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "ptx/parse.hpp"

namespace cutwater::backend::cpu {
namespace {

constexpr u64 most_parameter_bytes = 32764;
constexpr u64 parameter_gap = 1U << 16;

struct Translators {
  void (*general)(Decoder&) = nullptr;
  void (*floating)(Decoder&) = nullptr;
};

const std::unordered_map<std::string_view, Translators>& translators() {
  static const auto* const table = [] {
    auto* all = new std::unordered_map<std::string_view, Translators>;
    for (const std::span<const Opcode> family :
         {integer_opcodes(), bit_opcodes(), byte_opcodes(), comparison_opcodes(), conversion_opcodes(),
          memory_opcodes(), atomic_opcodes(), control_opcodes(), warp_opcodes(), matrix_opcodes(),
          video_opcodes()}) {
      for (const Opcode& opcode : family) (*all)[opcode.name].general = opcode.decode;
    }
    for (const Opcode& opcode : floating_opcodes()) (*all)[opcode.name].floating = opcode.decode;
    return all;
  }();
  return *table;
}

/// A guarded instruction becomes a branch round an unguarded one.
void decode_instruction(RoutineScope& scope, const ptx::Instruction& instruction) {
  const auto found = translators().find(instruction.opcode);
  if (found == translators().end()) throw Refusal{"it does not have this instruction"};
  Decoder decoder(scope, instruction);
  Draft& draft = scope.draft;
  std::optional<u32> after;
  if (!instruction.guard.empty()) {
    const Slot guard = decoder.read(Operand{.name = instruction.guard}, pred);
    const bool branches = instruction.opcode == "bra";
    const u32 guarded = branches ? scope.block_of(scope.label(decoder.operand(0).name, instruction.scope))
                                 : draft.new_block();
    after = draft.new_block();
    draft.end(branch, {guard},
              {instruction.guard_negated ? *after : guarded, instruction.guard_negated ? guarded : *after});
    if (!branches) draft.begin(guarded);
  }
  const auto [general, floating] = found->second;
  (general == nullptr || (floating != nullptr && decoder.has_floating_type()) ? floating : general)(decoder);
  decoder.finish();
  if (after) draft.begin(*after);
}

Routine decode_routine(ProgramScope& program, const ptx::Function& function, std::string& place) {
  place = cat('`', function.name, "` (PTX line ", function.line, ')');
  const ptx::Body body = ptx::parse_body(function);
  RoutineScope scope(program, function, body, &function == program.functions[0]);
  scope.draft.site =
      program.add_site(body, {.line = function.line, .location = body.locations.empty() ? -1 : 0});
  emit_prologue(scope, body);
  auto label = body.labels.begin();
  for (std::size_t index = 0;; ++index) {
    for (; label != body.labels.end() && label->instruction == index; ++label)
      scope.draft.begin(scope.block_of(*label));
    if (index == body.instructions.size()) break;
    const ptx::Instruction& instruction = body.instructions[index];
    scope.draft.site = program.add_site(body, instruction);
    try {
      decode_instruction(scope, instruction);
    } catch (const Refusal&) {
      const std::vector<SourceLine>& lines = program.program.sites.back().lines;
      place = cat('`', instruction.opcode, join(instruction.modifiers, ""), "` (PTX line ", instruction.line,
                  lines.empty() ? "" : cat(", ", describe(lines.back())), ')');
      throw;
    }
  }
  emit_return(scope);
  const std::vector<u32> order = order_blocks(scope.draft);
  simplify(scope.draft, order, program.program.parameters);
  mark_peeks(scope.draft, order);
  fuse(scope.draft, order);
  assemble(std::move(scope.draft), order, scope.routine);
  return std::move(scope.routine);
}

void place_parameters(const ptx::Function& entry, Program& program) {
  const std::vector<std::size_t> offsets = ptx::parameter_offsets(entry.parameters);
  program.parameter_bytes = offsets.back();
  if (program.parameter_bytes > most_parameter_bytes) {
    throw Refusal{cat("they exceed the limit of ", most_parameter_bytes, " bytes")};
  }
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const ptx::Variable& parameter = entry.parameters[i];
    program.parameters.push_back(
        {std::string(parameter.name), (i + 1) * parameter_gap + offsets[i], parameter.bytes, offsets[i]});
  }
}

bool has_loop(const Routine& routine) {
  return std::ranges::any_of(routine.ops, [&](const Op& op) {
    return std::ranges::any_of(op.targets, [&](u32 target) { return &routine.ops[target] <= &op; });
  });
}

}  // namespace

Program decode_kernel(const Linkage& linkage, const ptx::Function& entry) {
  ProgramScope scope(linkage);
  Program& program = scope.program;
  std::string place = "its parameters";
  try {
    place_parameters(entry, program);
    scope.functions.push_back(&entry);
    while (program.routines.size() < scope.functions.size()) {
      program.routines.push_back(decode_routine(scope, *scope.functions[program.routines.size()], place));
    }
  } catch (const Refusal& refusal) {
    throw LoadError(cat("The CPU device cannot run ", entry.name, " because of ", place, ": ", refusal.reason,
                        ". It runs PTX for compute_80; the module's other kernels are not affected."));
  }
  program.loops = program.routines.size() > 1 || has_loop(program.routines[0]);
  return std::move(program);
}

}  // namespace cutwater::backend::cpu
