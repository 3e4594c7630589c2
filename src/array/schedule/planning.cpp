#include "array/schedule/planning.hpp"

#include <algorithm>

#include "array/schedule/halo_pattern.hpp"

namespace cutwater::detail {
namespace {

std::vector<std::pair<Slot, Slot>> find_in_place_pairs(const Dataflow& flow, Lowering& lowering) {
  const Lowered& lowered = lowering.lowered();
  std::vector<std::pair<Slot, Slot>> pairs;
  for (const KernelOperand& output : lowered.program.outputs()) {
    if (flow[output.slot].has_base() ||
        std::ranges::count(lowered.program.outputs(), output.slot, &KernelOperand::slot) > 1)
      continue;
    for (const Read& read : lowered.reads) {
      const auto is_safe = [&](const KernelOperand& input) {
        return input.slot != read.slot || lowering.is_safe_in_place(output, input);
      };
      if (flow[read.slot].bytes == flow[output.slot].bytes &&
          std::ranges::all_of(lowered.program.inputs(), is_safe))
        pairs.emplace_back(output.slot, read.slot);
    }
  }
  return pairs;
}

std::vector<Patch> find_patches(const Lowered& lowered, const Plan& plan) {
  std::vector<Patch> patches = lowered.scalar_patches;
  for (Patch& patch : patches) patch.offset = plan.scalars_offset + patch.offset * sizeof(std::uint64_t);
  std::uint32_t offset = 0;
  for (const KernelOperand& operand : lowered.program.operands) {
    if (operand.slot != no_slot) patches.push_back({Patch::With::address, operand.slot, offset});
    offset += (1 + plan.kernel.rank) * sizeof(std::uint64_t);  // As in kernels::Parameters.
  }
  return patches;
}

std::uint64_t bytes_named(const Program& program) {
  std::uint64_t bytes = 0;
  for (const KernelOperand& operand : program.operands)
    bytes += operand.size * (operand.moved_by != 0 ? element_count(program.shape)
                                                   : distinct_elements(program.shape, operand.strides));
  return bytes;
}

/// In program order.
std::vector<Write> find_writes(const Program& program, const Stores& stores) {
  std::vector<Write> writes;
  for (std::size_t output = 0; output < program.output_count; ++output) {
    const Slot slot = program.operands[output].slot;
    if (writes.empty() || writes.back().slot != slot)
      writes.push_back({.slot = slot, .reason = stores[slot].reason, .outputs = 0});
    writes.back().outputs |= 1U << output;
  }
  std::ranges::sort(writes, {}, &Write::slot);
  return writes;
}

/// Reading one element, as `x[i].item()` does, should not wait for a compiler.
bool is_one_element(const Dataflow& flow, const Program& program) {
  const Vertex& output = flow[program.output().slot];
  return program.output_count == 1 && program.inputs().size() == 1 && program.instructions.size() == 1 &&
         program.operands[1].slot != no_slot && output.kind == NodeKind::copy && output.elements() == 1;
}

}  // namespace

std::optional<Refusal> plan_step(const Dataflow& flow, const Stores& stores, const DeviceLimits& limits,
                                 TileChoices& choices, Lowering& lowering, Step& step) {
  Lowered& lowered = lowering.lowered();
  Program& program = lowered.program;
  auto pairs = find_in_place_pairs(flow, lowering);
  const bool is_in_loop = flow.vertices.back().round != 0;
  step.stencil = is_in_loop ? as_stencil_step(program, lowered.scalar_patches) : nullptr;
  Plan plan;
  switch (plan_kernel(program, limits, choices, plan)) {
    case Verdict::apart: return Refusal{program.spreads || program.passes > 1 ? Cut::passes : Cut::layout};
    case Verdict::too_large: return Refusal{Cut::limit, lowered.largest_part, Reason::limit};
    case Verdict::planned: break;
  }
  if (is_one_element(flow, program)) {
    step.work = Step::Work::transfer;
    step.transfer_offset = static_cast<std::int64_t>(program.operands[1].address);
    pairs.clear();
  }
  step.reads = lowered.reads;
  step.writes = find_writes(program, stores);
  step.inlined = lowered.inlined;
  const std::span<const std::byte> parameters = plan.parameters.bytes();
  step.kernel = {.recipe = Recipe(program, plan),
                 .blocks = plan.blocks,
                 .threads = plan.threads,
                 .shared = plan.shared,
                 .parameters = {parameters.begin(), parameters.end()},
                 .patches = find_patches(lowered, plan),
                 .geometry_offset = plan.geometry_offset,
                 .partial_bytes = plan.partial_bytes,
                 .shape = program.shape,
                 .bytes_named = bytes_named(program),
                 .in_place_pairs = std::move(pairs)};
  return std::nullopt;
}

}  // namespace cutwater::detail
