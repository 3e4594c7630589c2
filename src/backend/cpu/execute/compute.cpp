#include "backend/cpu/execute/compute.hpp"

#include <cfenv>
#include <chrono>
#include <cstring>

#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/queue/thread_pool.hpp"

namespace cutwater::backend::cpu {
namespace {

template <int count>
[[gnu::noinline]] void compute_lanes(Registers& registers, const Op& op) {
  const Formula& formula = *op.formula;
  const Slot result = op.leading[0];
  if (auto* const loop = formula.loops[registers.instructions()]) {
    Input inputs[count];
#pragma GCC unroll 5
    for (int i = 0; i < count; ++i) inputs[i] = registers.input(op.leading[1 + i], i);
    loop(registers.output(result), inputs, registers.warps());
    registers.commit(result);
  } else {
    registers.for_each_thread([&](int thread) {
      u64 arguments[count];
      for (int i = 0; i < count; ++i) arguments[i] = registers[op.leading[1 + i]].at(thread);
      registers.put(result, thread, formula.scalar(arguments));
    });
  }
  if (op.mode == often_uniform) registers.find_agreement(result);
}

template <int count>
[[gnu::noinline]] void compute_affine(Registers& registers, const Op& op) {
  const Value* sources[count];
  for (int i = 0; i < count; ++i) sources[i] = &registers[op.leading[1 + i]];
  Affine result;
  if (!op.formula->shortcut(sources, registers.threads(), result)) return compute_lanes<count>(registers, op);
  registers.set(op.leading[0], result.base, result.step);
}

template <int count>
[[gnu::noinline]] void compute_uniform(Registers& registers, const Op& op) {
  u64 arguments[count];
#pragma GCC unroll 5
  for (int i = 0; i < count; ++i) arguments[i] = registers[op.leading[1 + i]].base;
  registers.set(op.leading[0], op.formula->scalar(arguments));
}

template <int count>
void compute(Block& block, const Op& op) {
  Registers& registers = block.registers();
  Input inputs[count];
  unsigned forms = Value::uniform;
  bool in_lanes = true;
#pragma GCC unroll 5
  for (int i = 0; i < count; ++i) {
    const Value& source = registers[op.leading[1 + i]];
    inputs[i] = {source.lanes, source.stride};
    forms |= source.form;
    in_lanes &= source.form == Value::varying || source.constant;
  }
  if (forms == Value::uniform) return compute_uniform<count>(registers, op);
  if (forms == Value::affine && op.formula->shortcut != nullptr) return compute_affine<count>(registers, op);
  auto* const loop = op.formula->loops[registers.instructions()];
  if (!in_lanes || loop == nullptr || registers.holds_any()) return compute_lanes<count>(registers, op);
  loop(registers.overwrite(op.leading[0]), inputs, registers.warps());
  if (op.mode == often_uniform) registers.find_agreement(op.leading[0]);
}

constexpr Handler* by_count[most_sources] = {compute<1>, compute<2>, compute<3>, compute<4>, compute<5>};

/// The host's rounding modes are PTX's, so the ordinary loops serve.
void compute_rounded(Block& block, const Op& op) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(modes[static_cast<int>(op.rounding)]);
  by_count[op.sources() - 1](block, op);
  std::fesetround(FE_TONEAREST);
}

/// Gives the result the value of one source without a pass over the lanes, if it can.
bool try_forward(Registers& registers, const Op& op, int source) {
  const Slot slot = op.leading[1 + source];
  const Value& value = registers[slot];
  if (value.form != Value::varying) {
    registers.set(op.leading[0], value.base, value.step);
    return true;
  }
  return slot == op.leading[0] ||
         ((op.last_reads >> source & 1U) != 0 && registers.try_move(op.leading[0], slot));
}

std::int64_t along(const Dim3& size, int axis) { return axis == 0 ? size.x : axis == 1 ? size.y : size.z; }

void read_thread_index(Block& block, Slot result, int axis) {
  Registers& registers = block.registers();
  const Grid& grid = block.grid();
  const std::int64_t extent = along(grid.block_size(), axis);
  if (extent == 1) return registers.set(result, 0);
  if (extent == grid.threads()) return registers.set(result, 0, 1);
  const std::span<const u32> indices = grid.thread_indices(axis);
  std::memcpy(registers.output(result), indices.data(), indices.size_bytes());
  registers.commit(result);
}

u64 uniform_special(Block& block, Special special) {
  const Grid& grid = block.grid();
  const int axis = static_cast<int>(special) % 3;
  if (special <= Special::block_size_z) return along(grid.block_size(), axis);
  if (special <= Special::block_z) return along(block.position(), axis);
  if (special <= Special::grid_size_z) return along(grid.size(), axis);
  switch (special) {
    case Special::multiprocessor: return block.index() % core_count();
    case Special::multiprocessors: return core_count();
    case Special::dynamic_shared: return grid.dynamic_shared();
    case Special::total_shared: return grid.dynamic_shared() + grid.program().static_shared;
    case Special::grid_workspace: return block.grid().workspace();
    case Special::frame: return block.frame().address();
    default:
      block.note_poll();
      return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
}

}  // namespace

Handler* compute_handler(int sources, Rounding rounding) {
  return rounding == Rounding::nearest ? by_count[sources - 1] : compute_rounded;
}

void move_value(Block& block, const Op& op) {
  if (!block.registers().try_move(op.leading[0], op.leading[1])) compute<1>(block, op);
}

void compute_selection(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const Value& predicate = registers[op.leading[3]];
  if (predicate.form != Value::uniform) return compute_lanes<3>(registers, op);
  const int chosen = predicate.base != 0 ? 0 : 1;
  if (try_forward(registers, op, chosen)) return;
  registers.copy(op.leading[0], op.leading[1 + chosen]);
}

void compute_logic(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const u64 deciding = op.mode == decided_by_one ? 1 : 0;
  for (int side = 0; side < 2; ++side) {
    const Value& value = registers[op.leading[1 + side]];
    if (value.form == Value::uniform && try_forward(registers, op, value.base == deciding ? side : 1 - side))
      return;
  }
  compute<2>(block, op);
}

void read_special(Block& block, const Op& op) {
  const auto special = static_cast<Special>(op.mode);
  if (special <= Special::thread_z) return read_thread_index(block, op.leading[0], static_cast<int>(special));
  if (special == Special::thread) return block.registers().set(op.leading[0], 0, 1);
  block.registers().set(op.leading[0], uniform_special(block, special));
}

}  // namespace cutwater::backend::cpu
