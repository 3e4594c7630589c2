#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "array/plan/reducers.hpp"
#include "cutwater/dtype.hpp"
#include "cutwater/shape.hpp"
#include "geometry.hpp"

namespace cutwater::compiler {
class ElementSource;
}

namespace cutwater::detail {

/// What a plain copy takes elements of 1, 2, 4 or 8 bytes as, so that types of one size share a kernel.
constexpr DType bits_type(std::size_t size) {
  return size == 1 ? DType::uint8 : size == 2 ? DType::uint16 : size == 4 ? DType::uint32 : DType::uint64;
}

/// An instruction's number in its program, which names its value.
using Value = std::uint16_t;

/// One step of an expression. It has no padding, since its bytes are part of a key.
struct Instruction {
  enum class Code : std::uint8_t {
    load,          ///< Operand `a`.
    scalar,        ///< Scalar `a`.
    cast,          ///< Value `a`.
    apply,         ///< The Op `op`, of values `a`, `b` and `c`.
    list,          ///< Arguments: value `a`, which may be a list, then value `b`.
    call,          ///< The user's function number `op`, of the value or list `a`.
    fold,          ///< The Reducer `op`, of the list `a`.
    before,        ///< Whether the position `a` is less than scalar `b`.
    locate,        ///< The offset for the index `a`. Scalars from `b` on: length, stride and report.
    gather,        ///< Operand `b`, at offsets moved by value `a`.
    reduce,        ///< The Reducer `op`, of value `a` and position `b`, over the reduced axes, in pass `c`.
    reduce_inner,  ///< Likewise, over the inner axes.
  };

  /// The values among `a`, `b` and `c`.
  SmallVector<Value, 3> arguments() const noexcept;

  Code code;
  DType dtype;
  std::uint16_t op = 0;
  Value a = 0;
  Value b = 0;
  Value c = 0;
};

/// The number of a buffer, whose address is bound only when a schedule runs.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

/// An array as one kernel sees it, or a position: a number that is its own offset.
struct KernelOperand {
  bool is_rolled(std::size_t axis) const noexcept { return !shifts.empty() && shifts[axis] != 0; }
  bool is_guarded() const noexcept { return guards[0].position != 0; }

  /// Of the element whose coordinates are all zero, from the aligned word in which its buffer starts. For a
  /// position, its value there.
  std::uint64_t address = 0;
  Strides strides;
  std::uint8_t size = 0;  ///< Of an element; 0 for a position.
  std::array<kernels::Guard, kernels::most_guards> guards;
  bool reduced = false;  ///< A reduction reads it.
  bool exact = false;    ///< No byte beside its elements may be read.
  /// If it is gathered: how many low bits of each move are zero, and a bit for itself and for each operand
  /// that the move depends on.
  std::uint8_t move_alignment = 0;
  std::uint32_t moved_by = 0;
  Slot slot = no_slot;
  /// If it is rolled: what is added to each coordinate, modulo the axis's length. Otherwise it is empty.
  Shape shifts;
};

/// The memory that a gathered operand may read any of.
struct Table {
  std::uint64_t bytes = 0;
  std::uint8_t size = 0;  ///< Of an element.
};

enum class AxisRole : std::uint8_t { kept, reduced, inner };

/// The work of one kernel: expressions over operands that share an iteration space. It refers to no device
/// and no address, so planning it is a pure function.
struct Program {
  static constexpr std::size_t most_operands = 128;
  /// Of those that need registers of their own, which a window's further taps and single numbers do not.
  static constexpr std::size_t most_inputs = 24;
  static constexpr std::size_t most_outputs = 16;
  static constexpr std::size_t most_instructions = 448;
  static constexpr std::size_t most_scalars = 224;

  std::span<const KernelOperand> outputs() const noexcept { return std::span(operands).first(output_count); }
  std::span<const KernelOperand> inputs() const noexcept { return std::span(operands).subspan(output_count); }

  /// The one whose alignment words follow.
  const KernelOperand& output() const noexcept { return operands[0]; }

  bool has_rolls() const noexcept;

  Shape shape;
  SmallVector<AxisRole, 8> roles;
  std::vector<KernelOperand> operands;  ///< The outputs, then the inputs.
  std::size_t output_count = 1;
  std::size_t spanning =
      1;  ///< The first outputs span every axis. The others have an element for each result.
  std::vector<Instruction> instructions;
  std::vector<Value> results;  ///< What each output is given.
  std::vector<std::uint64_t> scalars;
  std::vector<Table> tables;
  std::vector<const compiler::ElementSource*> functions;  ///< They last as long as the process.
  int passes = 0;      ///< Over the reduced axes. A reduction that needs another's result takes a later pass.
  int reductions = 0;  ///< In all passes.
  bool is_divisible = false;  ///< Its work could be shared among several kernels instead.
  bool spreads = false;       ///< The outputs that span every axis are written after the last pass.
  bool crosswise = false;     ///< The one output that spans every axis is summed over the kept ones.
};

/// At least the bytes of the states of its reductions, for one lane of one thread.
std::int64_t state_bytes(const Program& program);

}  // namespace cutwater::detail
