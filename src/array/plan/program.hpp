#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "array/plan/reducers.hpp"
#include "cutwater/dtype.hpp"
#include "cutwater/shape.hpp"

namespace cutwater::compiler {
class ElementSource;
}

namespace cutwater::detail {

/// What a plain copy takes elements of 1, 2, 4 or 8 bytes as, so that types of one size share a kernel.
constexpr DType bits_type(std::size_t size) {
  return size == 1 ? DType::uint8 : size == 2 ? DType::uint16 : size == 4 ? DType::uint32 : DType::uint64;
}

/// One step of an expression. Its value is known by its number in the program.
struct Instruction {
  enum class Code : std::uint8_t {
    load,          ///< Operand `a`.
    scalar,        ///< Scalar `a`.
    cast,          ///< Value `a`.
    apply,         ///< The Op `op`, of values `a`, `b` and `c`.
    list,          ///< Arguments: value `a`, which may be a list, then value `b`.
    call,          ///< The user's function number `op`, of the value or list `a`.
    before,        ///< Whether the position `a` is less than scalar `b`.
    locate,        ///< The offset for the index `a`. Scalars from `b` on: length, stride and report.
    gather,        ///< Operand `b`, at offsets moved by value `a`.
    reduce,        ///< The Reducer `op`, of value `a` and position `b`, over the reduced axes, in pass `c`.
    reduce_inner,  ///< Likewise, over the inner axes.
  };

  /// How many of `a`, `b` and `c`, in that order, are values.
  int value_count() const noexcept;

  Code code;
  DType dtype;
  std::uint8_t op = 0;
  std::uint8_t a = 0;
  std::uint8_t b = 0;
  std::uint8_t c = 0;
};

/// An array as one kernel sees it, or a position: a number that is its own offset.
struct KernelOperand {
  std::uint64_t address = 0;  ///< Of the element whose coordinates are all zero; a position's value there.
  Strides strides;
  std::uint8_t size = 0;   ///< Of an element; 0 for a position.
  std::uint8_t guard = 0;  ///< See kernels::OperandClass.
  std::uint8_t bounds = 0;
  bool reduced = false;  ///< A reduction reads it.
  bool exact = false;    ///< No byte beside its elements may be read.
  /// If it is gathered: how many low bits of each move are zero, and a bit for itself and for each operand
  /// that the move depends on.
  std::uint8_t move_alignment = 0;
  std::uint32_t moved_by = 0;
};

/// The memory that a gathered operand may read any of.
struct Table {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::uint8_t size = 0;  ///< Of an element.
};

enum class AxisRole : std::uint8_t { kept, reduced, inner };

/// The work of one kernel: an expression over operands that share an iteration space. Its last value goes
/// to operand 0. It refers to no device and no graph, so planning it is a pure function.
struct Program {
  /// The output, and 24 inputs. More would spill registers.
  static constexpr std::size_t most_operands = 25;
  static constexpr std::size_t most_instructions = 224;

  std::span<KernelOperand> operands() noexcept { return std::span(operand_slots).first(operand_count); }
  std::span<const KernelOperand> operands() const noexcept {
    return std::span(operand_slots).first(operand_count);
  }
  const KernelOperand& output() const noexcept { return operand_slots[0]; }

  Shape shape;
  SmallVector<AxisRole, 8> roles;
  std::array<KernelOperand, most_operands> operand_slots;
  std::size_t operand_count = 0;
  std::vector<Instruction> instructions;
  std::vector<std::uint64_t> scalars;
  std::vector<Table> tables;
  std::vector<const compiler::ElementSource*> functions;  ///< They last as long as the process.
  int passes = 0;      ///< Over the reduced axes. A reduction that needs another's result takes a later pass.
  int reductions = 0;  ///< In all passes.
  bool spreads = false;  ///< The output spans the reduced axes too.
};

}  // namespace cutwater::detail
