#include "array/plan/arithmetic.hpp"

#include <algorithm>

#include "array/layout.hpp"
#include "array/plan/tuning.hpp"

namespace cutwater::detail {
namespace {

/// From the lengths of CUDA 13's routines.
int instructions_in_float32(Op op) {
  switch (op) {
    case Op::divide:
    case Op::reciprocal:
    case Op::sqrt:
    case Op::exp: return 10;
    case Op::floor_divide:
    case Op::remainder:
    case Op::logaddexp:
    case Op::atan2: return 40;
    case Op::pow: return 60;
    case Op::copysign: return 1;
    default: return op > Op::sqrt && op <= Op::erf ? 25 : 1;
  }
}

}  // namespace

int instructions_of(Op op, DType dtype) {
  const int instructions = instructions_in_float32(op);
  const bool is_double = real_type(dtype) == DType::float64;
  return instructions * (is_double && instructions > 1 ? 3 : 1) * (is_complex(dtype) ? 4 : 1);
}

bool waits_for_arithmetic(const Program& program) {
  std::int64_t work = 0;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.code == Instruction::Code::apply)
      work += instructions_of(static_cast<Op>(instruction.op), instruction.dtype);
  }
  std::int64_t bytes = 0;
  for (const KernelOperand& operand : program.operands) {
    if (distinct_elements(program.shape, operand.strides) == element_count(program.shape))
      bytes += operand.size;
  }
  return work >= std::max<std::int64_t>(bytes, 2) * tuning::busy_instructions_per_byte;
}

bool has_quick_form(const Instruction& instruction) {
  if (instruction.code != Instruction::Code::apply) return false;
  const auto op = static_cast<Op>(instruction.op);
  const bool divides = op == Op::divide || op == Op::remainder;
  return instruction.dtype == DType::float32 ? divides || op == Op::sqrt
                                             : instruction.dtype == DType::float64 && divides;
}

bool suits_quick_forms(const Program& program) {
  // A user's function or an index check should not run twice. A part of a concatenation is computed from
  // zeros outside its region, which would leave every lane in doubt.
  const auto runs_once = [](const Instruction& instruction) {
    return instruction.code == Instruction::Code::call || instruction.code == Instruction::Code::locate;
  };
  return std::ranges::any_of(program.instructions, has_quick_form) &&
         std::ranges::none_of(program.instructions, runs_once) && program.tables.empty() &&
         std::ranges::none_of(program.operands, &KernelOperand::is_guarded) && waits_for_arithmetic(program);
}

}  // namespace cutwater::detail
