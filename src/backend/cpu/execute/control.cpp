#include "backend/cpu/execute/control.hpp"

#include "backend/cpu/execute/block.hpp"
#include "backend/cpu/execute/fault.hpp"
#include "core/text.hpp"

namespace cutwater::backend::cpu {
namespace {

/// Calls `visit(value, threads)` for each value that the active threads hold in `slot`.
template <class Visit>
void for_each_value(Registers& registers, Slot slot, Visit visit) {
  const Value& value = registers[slot];
  if (value.form == Value::uniform) return visit(value.base, registers.active());
  for (Mask rest = registers.active(); rest.any();) {
    const u64 bits = value.at(rest.first());
    Mask same;
    rest.for_each([&](int thread) {
      if (value.at(thread) == bits) same.add(thread);
    });
    visit(bits, same);
    rest -= same;
  }
}

}  // namespace

void jump(Block& block, const Op& op) { block.jump(op, op.targets[0]); }

void branch(Block& block, const Op& op) {
  Registers& registers = block.registers();
  const Value& condition = registers[op.leading[0]];
  if (condition.form == Value::uniform) return block.jump(op, op.targets[condition.base != 0 ? 0 : 1]);
  const Mask taken = registers.where(op.leading[0]);
  const Mask rest = registers.active() - taken;
  if (!taken.any()) return block.jump(op, op.targets[1]);
  if (!rest.any()) return block.jump(op, op.targets[0]);
  block.send(taken, op, op.targets[0]);
  block.send(rest, op, op.targets[1]);
  block.leave();
}

void branch_by_index(Block& block, const Op& op) {
  for_each_value(block.registers(), op.source(0), [&](u64 index, const Mask& threads) {
    if (index >= op.targets.size()) {
      fail(block, op, threads.first(),
           {"invalid_jump", cat("jumped to entry ", index, " of a table of ", op.targets.size())});
    }
    block.send(threads, op, op.targets[index]);
  });
  block.leave();
}

void call(Block& block, const Op& op) {
  const Program& program = block.grid().program();
  for_each_value(block.registers(), op.source(0), [&](Address address, const Mask& threads) {
    const u64 function = address - function_window;
    if (function >= program.routine_of_function.size() || program.routine_of_function[function] < 0) {
      fail(block, op, threads.first(),
           {"invalid_jump", cat("called ", hexadecimal(address), ", which is no function of its module"),
            "A function pointer, or an object with virtual functions, must be made on the device."});
    }
    block.send_into(threads, op, program.routines[program.routine_of_function[function]]);
  });
  block.leave();
}

void return_to_caller(Block& block, const Op& /*op*/) { block.return_to_caller(); }

void exit_thread(Block& block, const Op& /*op*/) { block.exit(); }

void trap(Block& block, const Op& op) {
  fail(block, op, block.registers().threads().first,
       {"trap", "trapped",
        block.grid().lacked_workspace() ? "A grid can synchronize only if its launch is cooperative." : ""});
}

void sleep(Block& block, const Op& /*op*/) { block.note_poll(); }

}  // namespace cutwater::backend::cpu
