#include "array/plan/copies.hpp"

#include <bit>

#include "array/plan/axes.hpp"
#include "array/plan/tuning.hpp"

namespace cutwater::detail {

void widen_copy(Program& program) {
  const std::size_t last = program.shape.size() - 1;
  const std::int64_t size = program.output().size;
  const std::int64_t row_bytes = program.shape[last] * size;
  const bool is_plain = program.operands.size() == 2 && program.instructions.size() == 1 &&
                        program.instructions[0].code == Instruction::Code::load;
  if (!is_plain || size >= 4 || row_bytes >= tuning::short_row_bytes) return;

  std::uint64_t bits = sizeof(std::uint64_t) | row_bytes;
  for (const KernelOperand& operand : program.operands) {
    if (operand.strides[last] != 1 || operand.is_rolled(last)) return;
    bits |= operand.address;
    for (std::size_t axis = 0; axis < last; ++axis) bits |= operand.strides[axis] * size;
  }
  const int piece = 1 << std::countr_zero(bits);
  if (piece == size) return;

  program.instructions[0].dtype = bits_type(piece);
  program.shape[last] /= piece / size;
  for (KernelOperand& operand : program.operands) {
    operand.size = piece;
    for (std::size_t axis = 0; axis < last; ++axis) operand.strides[axis] /= piece / size;
  }
  simplify_axes(program);
}

}  // namespace cutwater::detail
