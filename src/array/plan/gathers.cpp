#include "array/plan/gathers.hpp"

#include <algorithm>
#include <cstdlib>

#include "array/plan/axes.hpp"

namespace cutwater::detail {

using kernels::Gather;
using kernels::Mode;

bool moves_along(const Program& program, const KernelOperand& operand, std::size_t axis) {
  for (std::size_t i = program.output_count; i < std::min<std::size_t>(program.operands.size(), 32); ++i) {
    const KernelOperand& other = program.operands[i];
    if ((operand.moved_by >> i & 1) != 0 && &other != &operand && other.strides[axis] != 0) return true;
  }
  return false;
}

std::int64_t gathered_bytes(const Program& program, const KernelOperand& operand) {
  const std::size_t fastest = fastest_axis(operand);
  if (std::abs(operand.strides[fastest]) != 1 || moves_along(program, operand, fastest)) return 0;
  std::int64_t bytes = operand.size;
  for (std::size_t axis = 0; axis < program.shape.size(); ++axis) {
    if (operand.strides[axis] != 0 || moves_along(program, operand, axis)) bytes *= program.shape[axis];
  }
  return bytes;
}

void classify_gathers(const Program& program, std::size_t axis, Plan& plan) {
  const int width = plan.kernel.width;
  for (std::size_t i = program.output_count; i < program.operands.size(); ++i) {
    const KernelOperand& operand = program.operands[i];
    if (operand.moved_by == 0) continue;
    Mode& mode = plan.operands[i].mode;
    const bool by_lane = plan.kernel.flat || width == 1 || moves_along(program, operand, axis);
    plan.operands[i].gather = by_lane ? Gather::by_lane : Gather::by_word;
    if (by_lane) {
      mode = Mode::indexed;
    } else if ((mode == Mode::aligned || mode == Mode::reversed) && 1 << operand.move_alignment < width) {
      mode = width * operand.size < 4 ? Mode::strided
             : mode == Mode::aligned  ? Mode::shifted
                                      : Mode::reversed_shifted;
    }
  }
}

}  // namespace cutwater::detail
