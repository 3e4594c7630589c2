#include "backend/cpu/decode/decoder.hpp"

#include <algorithm>

#include "backend/cpu/decode/families.hpp"
#include "core/text.hpp"
#include "cutwater/half.hpp"
#include "ptx/operand.hpp"

namespace cutwater::backend::cpu {
namespace {

using Kind = Operand::Kind;

constexpr std::string_view component_suffixes[] = {".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a"};

u64 literal_bits(const Operand& literal, const Type& type) {
  if (type.kind == Type::Kind::predicate) return literal.value != 0 ? 1 : 0;
  if (literal.kind == Kind::integer && type.name != "f32" && type.name != "f64") return literal.value;
  if (literal.kind == Kind::float32 && type.bytes == 4) return literal.value;
  const double value = ptx::real_value(literal);
  if (type.bytes == 2) return type.name == "bf16" ? BFloat16(value).bits : Float16(value).bits;
  return is_wide(type) ? to_lane(value) : to_lane(static_cast<float>(value));
}

}  // namespace

Decoder::Decoder(RoutineScope& routine_scope, const ptx::Instruction& instruction)
    : scope(routine_scope),
      draft(routine_scope.draft),
      instruction_(instruction),
      modifiers_(instruction.modifiers) {
  // The parser has made two halves of each such register.
  if ((opcode() == "mov" || opcode() == "ld" || opcode() == "ldu" || opcode() == "st") && take(".b128"))
    modifiers_.insert(modifiers_.end(), {".v2", ".b64"});
}

bool Decoder::has(std::string_view modifier) const { return std::ranges::count(modifiers_, modifier) != 0; }

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int Decoder::take_any(std::initializer_list<std::string_view> choices) {
  for (const std::string_view modifier : modifiers_) {
    const auto* found = std::ranges::find(choices, modifier);
    if (found != choices.end() && take(modifier)) return static_cast<int>(found - choices.begin());
  }
  return -1;
}

int Decoder::take_one(std::initializer_list<std::string_view> choices) {
  const int choice = take_any(choices);
  if (choice < 0) throw Refusal{cat("it runs this instruction only with one of ", join(choices))};
  return choice;
}

void Decoder::take_prefixed(std::string_view prefix) {
  std::erase_if(modifiers_, [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

bool Decoder::take_flush() {
  const auto names = [&](std::string_view type) {
    return std::ranges::count(instruction_.modifiers, type) != 0;
  };
  return take(".ftz") || (scope.program.linkage.module.architecture < 20 && names(".f32") && !names(".f64") &&
                          !names(".f16"));
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<Type> type = ptx::find_type(modifier);
    if (type && type->bytes <= sizeof(u64) && take(modifier)) return *type;
  }
  throw Refusal{"it does not have this type"};
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    const std::optional<Space> space = ptx::find_space(modifier);
    if (space && space != Space::reg && space != Space::texture && take(modifier)) return *space;
  }
  return Space::generic;
}

bool Decoder::has_floating_type() const {
  return std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    return is_floating(ptx::find_type(modifier).value_or(b32));
  });
}

void Decoder::finish() const {
  if (!modifiers_.empty()) throw Refusal{cat("it does not have `", modifiers_[0], "` for this instruction")};
}

const Operand& Decoder::operand(std::size_t index) const {
  if (index >= count()) throw Refusal{"an operand is missing"};
  return instruction_.operands[index];
}

const ptx::Variable* Decoder::variable(const Operand& operand) const {
  const std::optional<RoutineScope::Name> name = scope.find(operand.name, block());
  return name && name->variable->space != Space::reg ? name->variable : nullptr;
}

int Decoder::component_of(const Operand& operand, const RoutineScope::Name& name, const Type& type) {
  const ptx::Variable& declared = *name.variable;
  if ((declared.type.kind == Type::Kind::predicate) != (type.kind == Type::Kind::predicate) ||
      declared.type.bytes < type.bytes) {
    throw Refusal{cat('`', operand.name, "` is .", declared.type.name, ", where .", type.name, " is needed")};
  }
  if (operand.suffix.empty() && declared.vector_length == 1) return 0;
  const auto component =
      std::ranges::find(component_suffixes, operand.suffix) - std::begin(component_suffixes);
  if (component == std::ssize(component_suffixes) || component % 4 >= declared.vector_length) {
    throw Refusal{cat('`', operand.name, operand.suffix, "` is not one component of a vector")};
  }
  return static_cast<int>(component % 4);
}

Slot Decoder::read_register(const Operand& operand, const RoutineScope::Name& name, const Type& type) {
  const int component = component_of(operand, name, type);
  const std::optional<Address> place = scope.shared_register(name, component);
  if (!place) return scope.register_of(name, component);
  return emit_load(draft, {Space::local, draft.constant(*place, true)}, is_wide(name.variable->type) ? 8 : 4,
                   1)[0];
}

Slot Decoder::read_name(const Operand& operand, const Type& type) {
  if (const std::optional<RoutineScope::Name> name = scope.find(operand.name, block())) {
    if (name->variable->space == Space::reg) return read_register(operand, *name, type);
    const Slot address = scope.address_of(*name->variable);
    if (operand.kind != Kind::element) return address;
    // The assembler takes 32 bits of a register, and a literal whole.
    const Operand& index = operand.items[0];
    const Slot elements = draft.resize(read(index, index.is_constant() ? b64 : b32), true);
    return add(draft, address, multiply(draft, elements, name->variable->type.bytes));
  }
  const Linkage& linkage = scope.program.linkage;
  if (const auto function = linkage.functions.find(operand.name); function != linkage.functions.end()) {
    return draft.constant(function_window + function->second, true);
  }
  // A kernel's address serves only to launch it, which no kernel can do here.
  if (!operand.name.starts_with('%') &&
      std::ranges::count(linkage.module.entries, operand.name, &ptx::Function::name) != 0)
    return draft.constant(function_window + linkage.module.functions.size(), true);
  return read_special_register(scope, operand);
}

Slot Decoder::read(const Operand& operand, const Type& type) {
  if (operand.is_constant()) return draft.constant(literal_bits(operand, type), is_wide(type));
  if (operand.kind == Kind::vector && operand.items.size() == 1) return read(operand.items[0], type);
  if (operand.kind != Kind::name && operand.kind != Kind::element)
    throw Refusal{"an operand is not a single value"};
  Slot value = read_name(operand, type);
  if (operand.value != 0) value = add(draft, value, draft.constant(operand.value, draft.is_wide(value)));
  if (operand.negated) {
    if (type.kind != Type::Kind::predicate) throw Refusal{"it negates only predicates"};
    value = logical_not(draft, value);
  }
  return draft.resize(value, is_wide(type));
}

Slot Decoder::read_extended(std::size_t index, const Type& type) {
  const Slot value = read(index, type);
  return type.bytes < 4 ? draft.extend(value, type.bytes, is_signed(type), false) : value;
}

void Decoder::write(const Operand& operand, Slot value, const Type& type, bool extended) {
  if (operand.kind == Kind::vector && operand.items.size() == 1)
    return write(operand.items[0], value, type, extended);
  if (operand.name == "_") return;
  const std::optional<RoutineScope::Name> name = scope.find(operand.name, block());
  if (operand.kind != Kind::name || !name || name->variable->space != Space::reg) {
    throw Refusal{cat("its destination `", operand.name, "` is not a declared register")};
  }
  const int component = component_of(operand, *name, type);
  const bool wide = is_wide(name->variable->type);
  if (!extended && name->variable->type.bytes > type.bytes)
    value = draft.extend(value, type.bytes, is_signed(type), wide);
  if (const std::optional<Address> place = scope.shared_register(*name, component)) {
    emit_store(draft, {Space::local, draft.constant(*place, true)}, wide ? 8 : 4, {value});
  } else {
    draft.assign(scope.register_of(*name, component), value);
  }
}

std::vector<Operand> Decoder::elements(const Operand& whole) const {
  if (whole.kind == Kind::vector || whole.kind == Kind::pair) return whole.items;
  const std::optional<RoutineScope::Name> name = scope.find(whole.name, block());
  const int length = !name                                 ? (is_special_vector(whole.name) ? 4 : 1)
                     : name->variable->space == Space::reg ? name->variable->vector_length
                                                           : 1;
  if (length == 1 || !whole.suffix.empty()) return {whole};
  std::vector<Operand> members(std::min(length, 4), whole);
  for (std::size_t i = 0; i < members.size(); ++i) members[i].suffix = component_suffixes[i];
  return members;
}

std::vector<Operand> Decoder::elements(std::size_t index, std::size_t expected) const {
  std::vector<Operand> members = elements(index);
  if (members.size() != expected)
    throw Refusal{cat("an operand has ", members.size(), " elements, not ", expected)};
  return members;
}

Reference Decoder::reference(std::size_t index, Space space) {
  const Operand& bracketed = operand(index);
  if (bracketed.kind != Kind::element && (bracketed.kind != Kind::address || bracketed.items.size() != 1)) {
    throw Refusal{"an operand is not an address"};
  }
  Operand base = bracketed.kind == Kind::address ? bracketed.items[0] : bracketed;
  const s64 offset = std::exchange(base.value, 0);
  const ptx::Variable* named = variable(base);
  space = actual_space(named != nullptr && space == Space::generic ? named->space : space, named);
  if (base.kind == Kind::name) return {space, read_name(base, b32), offset};
  return {space, read(base, b64), offset};
}

Space Decoder::actual_space(Space space, const ptx::Variable* named) const {
  const bool of_kernel = named != nullptr ? scope.kernel_parameter(*named) != nullptr : scope.is_kernel;
  return space == Space::param && !of_kernel ? Space::local : space;
}

}  // namespace cutwater::backend::cpu
