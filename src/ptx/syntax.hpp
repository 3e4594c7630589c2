#pragma once

// The syntax tree of a PTX module. Every `string_view` in it points into the module's `text`.

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/dim3.hpp"

namespace cutwater::ptx {

enum class Space : std::uint8_t { generic, reg, global, constant, shared, local, param, texture };

/// The space that a directive or modifier such as ".global" or ".shared::cta" names.
std::optional<Space> find_space(std::string_view word);

/// A fundamental type, such as `.u32` or `.f16x2`.
struct Type {
  /// `opaque` is a texture, sampler or surface reference.
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, floating, predicate, opaque };

  std::string_view name;  ///< Without the dot: "u32".
  Kind kind = Kind::bits;
  std::size_t bytes = 0;
};

/// The type that a directive or modifier such as ".u32" names.
std::optional<Type> find_type(std::string_view word);

/// A variable's first value. What it leaves out is zero.
struct Initializer {
  struct Run {
    std::size_t offset = 0;
    std::vector<std::byte> bytes;
  };

  /// `bytes` bytes at `offset` hold `(address of symbol + addend) >> shift`.
  struct Reference {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    std::string_view symbol;
    std::int64_t addend = 0;
    int shift = 0;
  };

  std::vector<Run> runs;
  std::vector<Reference> references;
};

/// A variable in any space, a parameter, or a family of registers.
struct Variable {
  std::string_view name;
  Space space = Space::global;
  Type type;                  ///< Of one element.
  std::size_t bytes = 0;      ///< Of the whole; 0 for an array of unknown size.
  std::size_t alignment = 1;  ///< As declared, or else the natural one.
  int vector_length = 1;
  std::size_t family = 0;  ///< 10 for `%r<10>`; 0 for a single name.
  bool is_array = false;
  bool is_pointer = false;  ///< A kernel parameter marked `.ptr`.
  bool is_extern = false;
  Initializer initializer;
  int line = 0;
  int scope = 0;  ///< Within a body, the index of the block that declares it.
};

struct Operand {
  enum class Kind : std::uint8_t {
    name,     ///< `%r1`, `%tid.x`, `!%p`, `table+4`, `_`.
    integer,  ///< `value` is the number.
    float32,  ///< `value` holds the bits.
    float64,
    element,  ///< `table[3]`: `items` holds the index.
    address,  ///< `[%rd1+4]`: `items` holds what the brackets do.
    vector,   ///< `{a, b}`.
    list,     ///< `(a, b)` in a call.
    pair,     ///< `a|b`.
  };

  Kind kind = Kind::name;
  bool negated = false;  ///< By `!` or `-`.
  std::string_view name;
  std::string_view suffix;  ///< ".x", with its dot.
  std::int64_t value = 0;   ///< For a name, the offset added to it.
  std::vector<Operand> items;

  bool is_constant() const { return kind == Kind::integer || kind == Kind::float32 || kind == Kind::float64; }
};

/// A place in the source that the PTX was compiled from.
struct Location {
  int file = 0;  ///< A key of `Module::files`.
  int line = 0;
  int inlined_at = -1;  ///< The index of the caller's location, which is an earlier one, or -1.
};

struct Instruction {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  ///< With their dots.
  std::vector<Operand> operands;
  std::string_view guard;  ///< The predicate after `@`, if any.
  bool guard_negated = false;
  int line = 0;
  int scope = 0;
  int location = -1;  ///< An index into `Body::locations`, or -1.
};

struct Label {
  std::string_view name;
  int scope = 0;
  int line = 0;
  std::size_t instruction = 0;       ///< The index of the one that follows it.
  std::vector<std::string> targets;  ///< Of `.branchtargets` or `.calltargets`.
};

struct Body {
  std::vector<int> enclosing_scope;  ///< For each block, the one around it; -1 for block 0, the body.
  std::vector<Variable> variables;
  std::vector<Label> labels;
  std::vector<Instruction> instructions;
  std::vector<Location> locations;
};

/// A kernel or a device function.
struct Function {
  std::string_view name;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Dim3> max_threads;       ///< `.maxntid`: only the product binds.
  std::optional<Dim3> required_threads;  ///< `.reqntid`.
  int line = 0;
  std::string_view body;  ///< From brace to brace, for `parse_body`.
  int body_line = 0;
};

struct Module {
  std::shared_ptr<const std::string> text;
  int architecture = 0;             ///< 90 for `.target sm_90a`.
  int version = 0;                  ///< 87 for 8.7.
  int address_size = 64;            ///< As today's assembler takes it, where the text does not say.
  std::vector<Function> entries;    ///< The kernels that it defines.
  std::vector<Function> functions;  ///< The device functions that it defines.
  std::vector<Variable> globals;    ///< Module-scope variables of every space, each once.
  std::map<std::string_view, std::string_view> aliases;
  std::map<int, std::string> files;
};

/// The offset of each parameter when they are laid out in order, and last the size of them all.
std::vector<std::size_t> parameter_offsets(const std::vector<Variable>& parameters);

}  // namespace cutwater::ptx
