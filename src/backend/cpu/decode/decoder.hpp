#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "backend/cpu/decode/scope.hpp"

namespace cutwater::backend::cpu {

using ptx::Operand;
using ptx::Type;

constexpr Type b16{"b16", Type::Kind::bits, 2};
constexpr Type b32{"b32", Type::Kind::bits, 4};
constexpr Type b64{"b64", Type::Kind::bits, 8};
constexpr Type pred{"pred", Type::Kind::predicate, 1};

inline bool is_signed(const Type& type) { return type.kind == Type::Kind::signed_integer; }
inline bool is_floating(const Type& type) { return type.kind == Type::Kind::floating; }
inline bool is_bfloat16(const Type& type) { return type.name.starts_with("bf16"); }
inline bool is_wide(const Type& type) { return type.bytes == 8; }

/// A place in memory.
struct Reference {
  Space space;
  Slot base;
  s64 offset = 0;
};

/// One instruction, for the function that translates its opcode. That function takes each modifier that it
/// understands, and the instruction is refused if any is left. All of these throw Refusal.
class Decoder {
 public:
  Decoder(RoutineScope& routine_scope, const ptx::Instruction& instruction);

  std::string_view opcode() const { return instruction_.opcode; }
  int block() const { return instruction_.scope; }  ///< The braces that it stands in.

  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);

  /// The position in `choices` of the first one present, or -1.
  int take_any(std::initializer_list<std::string_view> choices);

  /// Likewise, but one of them must be present.
  int take_one(std::initializer_list<std::string_view> choices);

  /// These take all the modifiers that start with `prefix`, and all that are left.
  void take_prefixed(std::string_view prefix);
  void take_rest() { modifiers_.clear(); }

  /// Before sm_20, arithmetic on floats flushes subnormal numbers without saying so.
  bool take_flush();

  Type take_type();
  Space take_space();
  bool has_floating_type() const;
  void finish() const;

  std::size_t count() const { return instruction_.operands.size(); }
  const Operand& operand(std::size_t index) const;

  /// The operand's value, in a lane of the type's width.
  Slot read(const Operand& operand, const Type& type);
  Slot read(std::size_t index, const Type& type) { return read(operand(index), type); }

  /// Likewise, with an 8- or 16-bit integer extended to fill its lane.
  Slot read_extended(std::size_t index, const Type& type);

  /// A register that is wider than the type gets the value extended, unless it already fills its lane.
  void write(const Operand& operand, Slot value, const Type& type, bool extended = false);
  void write(std::size_t index, Slot value, const Type& type) { write(operand(index), value, type); }

  /// The members of `{a, b}`, of `a|b` or of a vector register; or else the operand alone.
  std::vector<Operand> elements(const Operand& whole) const;
  std::vector<Operand> elements(std::size_t index) const { return elements(operand(index)); }
  std::vector<Operand> elements(std::size_t index, std::size_t expected) const;

  Reference reference(std::size_t index, Space space);

  /// Where an address in `space` leads: the parameters of calls are local variables. `named` may be null.
  Space actual_space(Space space, const ptx::Variable* named) const;

  /// The variable that an operand names, unless it is a register.
  const ptx::Variable* variable(const Operand& operand) const;

  RoutineScope& scope;
  Draft& draft;

 private:
  Slot read_name(const Operand& operand, const Type& type);
  Slot read_register(const Operand& operand, const RoutineScope::Name& name, const Type& type);
  static int component_of(const Operand& operand, const RoutineScope::Name& name, const Type& type);

  const ptx::Instruction& instruction_;
  std::vector<std::string_view> modifiers_;
};

}  // namespace cutwater::backend::cpu
