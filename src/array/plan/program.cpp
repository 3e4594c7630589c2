#include "array/plan/program.hpp"

#include <algorithm>

#include "cutwater/elementwise.hpp"

namespace cutwater {

std::span<const OpInfo> operations() {
  static constexpr OpInfo all[] = {
#define CUTWATER_OPERATION(name, arity, rule, domain) {Op::name, #name, arity},
#include "core/numbers/rounding.hpp"
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
  };
  return all;
}

namespace detail {

SmallVector<Value, 3> Instruction::arguments() const noexcept {
  SmallVector<Value, 3> values{a, b, c};
  switch (code) {
    case Code::load:
    case Code::scalar: values.clear(); break;
    case Code::cast:
    case Code::call:
    case Code::fold:
    case Code::locate:
    case Code::gather:
    case Code::before: values.resize(1); break;
    case Code::list: values.resize(2); break;
    case Code::apply: values.resize(operations()[op].arity); break;
    default: values.resize(takes_position(static_cast<Reducer>(op)) ? 2 : 1);
  }
  return values;
}

bool Program::has_rolls() const noexcept {
  return std::ranges::any_of(inputs(), [](const KernelOperand& input) { return !input.shifts.empty(); });
}

std::int64_t state_bytes(const Program& program) {
  std::int64_t bytes = 0;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.code != Instruction::Code::reduce) continue;
    const auto size = static_cast<std::int64_t>(size_of(program.instructions[instruction.a].dtype));
    bytes += info_of(static_cast<Reducer>(instruction.op)).state_bytes(size);
    if (program.reductions > 1) bytes = round_up(bytes, 8);
  }
  return bytes;
}

}  // namespace detail
}  // namespace cutwater
