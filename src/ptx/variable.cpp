#include "ptx/variable.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "core/text.hpp"
#include "cutwater/half.hpp"
#include "ptx/constant.hpp"

namespace cutwater::ptx {
namespace {

constexpr std::size_t largest_variable = std::size_t{1} << 40;
constexpr std::size_t largest_alignment = std::size_t{1} << 30;
constexpr std::size_t largest_family = std::size_t{1} << 30;
constexpr std::size_t most_parameters = std::size_t{1} << 15;  // A GPU takes fewer bytes than this.

std::size_t parse_alignment(Lexer& lexer) {
  const int line = lexer.peek().line;
  const std::size_t alignment = parse_count(lexer, largest_alignment);
  if (!std::has_single_bit(alignment)) fail_at(line, "an alignment must be a power of two.");
  return alignment;
}

/// The state space and type that the names of one declaration share.
Variable parse_specifiers(Lexer& lexer) {
  Variable variable{.line = lexer.peek().line};
  std::size_t alignment = lexer.accept(".align") ? parse_alignment(lexer) : 0;
  const std::optional<Space> space = find_space(lexer.peek().text);
  if (!space) lexer.fail_expecting("a state space such as `.param`");
  variable.space = *space;
  lexer.take();
  if (*space == Space::constant) skip_bank(lexer);
  while (lexer.at(Token::Kind::directive)) {
    const std::string_view word = lexer.take().text;
    if (word == ".align") {
      // After `.ptr`, the alignment is that of what the parameter points to.
      const std::size_t stated = parse_alignment(lexer);
      if (!variable.is_pointer) alignment = stated;
    } else if (word == ".ptr") {
      variable.is_pointer = true;
    } else if (word == ".attribute") {
      skip_attribute(lexer);
    } else if (word == ".v2" || word == ".v4" || word == ".v8") {
      variable.vector_length = word[2] - '0';
    } else if (const std::optional<Type> type = find_type(word)) {
      variable.type = *type;
    } else if (!variable.is_pointer || !find_space(word)) {
      fail_at(variable.line,
              cat('`', word.substr(0, longest_quote), "` is not a type that a variable can have."));
    }
  }
  if (variable.type.bytes == 0) lexer.fail_expecting("a type such as `.u32`");
  variable.bytes = variable.type.bytes * variable.vector_length;
  variable.alignment = alignment != 0 ? alignment : variable.bytes;
  if (variable.space == Space::reg && variable.type.name == "b128" && variable.vector_length == 1) {
    variable.type = {"b64", Type::Kind::bits, 8};  // It is only ever moved, so it may as well be two halves.
    variable.vector_length = 2;
  }
  return variable;
}

std::uint64_t element_bits(const Operand& constant, const Type& type) {
  if (type.kind != Type::Kind::floating) return constant.value;
  const double value = real_value(constant);
  if (type.bytes == 8) return std::bit_cast<std::uint64_t>(value);
  if (type.name == "f32") {
    if (constant.kind == Operand::Kind::float32) return constant.value;
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  }
  if (constant.kind == Operand::Kind::integer) return constant.value;
  return type.name == "bf16" ? BFloat16(value).bits : Float16(value).bits;
}

void write_element(Variable& variable, std::size_t offset, std::uint64_t bits) {
  std::vector<Initializer::Run>& runs = variable.initializer.runs;
  if (runs.empty() || runs.back().offset + runs.back().bytes.size() != offset) runs.push_back({offset});
  for (std::size_t i = 0; i < variable.type.bytes; ++i, bits >>= 8) {
    runs.back().bytes.push_back(static_cast<std::byte>(bits));
  }
}

void parse_element(Lexer& lexer, Variable& variable, std::size_t offset) {
  int shift = 0;
  bool masked = false;
  if (!lexer.at(Token::Kind::name)) {
    const Operand constant = parse_constant(lexer);
    masked = lexer.accept("(");  // `0xff00(x)` is the second byte of x.
    if (!masked) return write_element(variable, offset, element_bits(constant, variable.type));
    shift = std::countr_zero(static_cast<std::uint64_t>(constant.value)) % 64;
  }
  if (lexer.at(Token::Kind::name)) {
    Initializer::Reference reference{.offset = offset, .bytes = variable.type.bytes, .shift = shift};
    reference.symbol = lexer.take().text;
    if (reference.symbol == "generic" && lexer.accept("(")) {
      reference.symbol = lexer.expect(Token::Kind::name, "a variable");
      lexer.expect(")");
    }
    reference.addend = parse_offset(lexer);
    variable.initializer.references.push_back(reference);
  } else {
    write_element(variable, offset, parse_constant(lexer).value >> shift & 0xff);
  }
  if (masked) lexer.expect(")");
}

/// Reads the values of the part that starts at `offset`, and returns where they end. `sizes` holds the
/// size of that part, then that of each smaller kind of part within it, down to one element.
std::size_t parse_values(Lexer& lexer, Variable& variable, std::size_t offset,
                         std::span<const std::size_t> sizes) {
  if (sizes.size() == 1 || !lexer.at("{")) {
    parse_element(lexer, variable, offset);
    return offset + sizes.back();
  }
  const Lexer::Nesting nesting(lexer);
  const std::size_t limit = offset + sizes[0];
  lexer.take();
  while (!lexer.at("}")) {
    const bool braced = lexer.at("{");
    if (offset + (braced ? sizes[1] : sizes.back()) > limit) {
      fail_at(lexer.peek().line, cat('`', variable.name, "` is given more values than it holds."));
    }
    const std::size_t end = parse_values(lexer, variable, offset, sizes.subspan(1));
    offset = braced ? offset + sizes[1] : end;
    if (!lexer.accept(",")) break;
  }
  lexer.expect("}");
  return offset;
}

void parse_declarator(Lexer& lexer, Variable& variable) {
  variable.name = lexer.expect(Token::Kind::name, "a name");
  if (lexer.accept("<")) {
    variable.family = parse_count(lexer, largest_family);
    lexer.expect(">");
  }
  std::vector<std::size_t> extents;
  while (lexer.accept("[")) {
    extents.push_back(lexer.at("]") ? 0 : parse_constant(lexer).value);
    lexer.expect("]");
  }
  variable.is_array = !extents.empty();
  if (variable.vector_length > 1) extents.push_back(variable.vector_length);

  std::vector<std::size_t> sizes{variable.type.bytes};
  std::ranges::reverse(extents);
  for (const std::size_t extent : extents) {
    if (sizes.back() == 0) fail_at(variable.line, "only an array's first dimension may be left open.");
    if (extent > largest_variable / sizes.back()) {
      fail_at(variable.line, cat('`', variable.name, "` is larger than any device's memory."));
    }
    sizes.push_back(sizes.back() * extent);
  }
  std::ranges::reverse(sizes);
  variable.bytes = sizes[0];

  if (!lexer.accept("=")) return;
  if (variable.type.kind == Type::Kind::opaque) {
    lexer.skip_block();
  } else if (variable.bytes == 0) {
    sizes[0] = largest_variable;
    variable.bytes = parse_values(lexer, variable, 0, sizes);
  } else {
    parse_values(lexer, variable, 0, sizes);
  }
}

}  // namespace

bool at_variable(const Lexer& lexer) { return lexer.at(".align") || find_space(lexer.peek().text); }

void skip_bank(Lexer& lexer) {
  if (!lexer.accept("[")) return;
  parse_count(lexer, 10);
  lexer.expect("]");
}

void skip_attribute(Lexer& lexer) {
  lexer.expect("(");
  for (std::size_t open = 1; open != 0; lexer.take()) {
    if (lexer.at(Token::Kind::end)) lexer.fail_expecting("`)`");
    if (lexer.at("(")) ++open;
    if (lexer.at(")")) --open;
  }
}

std::vector<Variable> parse_variables(Lexer& lexer) {
  const Variable common = parse_specifiers(lexer);
  std::vector<Variable> variables;
  do {
    parse_declarator(lexer, variables.emplace_back(common));
  } while (lexer.accept(","));
  lexer.expect(";");
  return variables;
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  lexer.expect("(");
  if (lexer.accept(")")) return parameters;
  do {
    if (parameters.size() == most_parameters)
      fail_at(lexer.peek().line, cat("more than ", most_parameters, " parameters. Pass data by pointer."));
    parse_declarator(lexer, parameters.emplace_back(parse_specifiers(lexer)));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

}  // namespace cutwater::ptx
