#include "ptx/constant.hpp"

#include <bit>
#include <charconv>
#include <utility>

#include "core/text.hpp"

namespace cutwater::ptx {
namespace {

using Kind = Operand::Kind;

/// An integer expression is signed until an unsigned operand enters it.
struct Constant {
  Kind kind = Kind::integer;
  std::uint64_t bits = 0;
  bool is_unsigned = false;

  bool is_real() const { return kind != Kind::integer; }
  Operand operand() const { return {.kind = kind, .value = static_cast<std::int64_t>(bits)}; }
};

Constant real(double value) { return {Kind::float64, std::bit_cast<std::uint64_t>(value)}; }
Constant truth(bool value) { return {.bits = value ? 1U : 0U}; }

template <class T, class... Base>
T read_digits(const Token& token, std::string_view digits, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    fail_at(token.line,
            cat('`', token.text.substr(0, longest_quote), "` is not a number that fits 64 bits."));
  }
  return value;
}

Constant parse_literal(Lexer& lexer) {
  if (lexer.accept("WARP_SZ")) return {.bits = 32};
  if (!lexer.at(Token::Kind::number)) lexer.fail_expecting("a number");
  const Token token = lexer.take();
  std::string_view text = token.text;
  const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    if (text.size() != (prefix == 'f' ? 10U : 18U)) {
      fail_at(token.line, "a float in hexadecimal has 8 digits after `0f`, or 16 after `0d`.");
    }
    return {prefix == 'f' ? Kind::float32 : Kind::float64,
            read_digits<std::uint64_t>(token, text.substr(2), 16)};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    return real(read_digits<double>(token, text));
  }
  const bool marked = text.ends_with('U');
  if (marked) text.remove_suffix(1);
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    text.remove_prefix(2);
  }
  const auto bits = read_digits<std::uint64_t>(token, text, base);
  return {.bits = bits, .is_unsigned = marked || bits >> 63 != 0};
}

int precedence(const Token& token) {
  static constexpr std::pair<std::string_view, int> operators[] = {
      {"*", 10}, {"/", 10}, {"%", 10}, {"+", 9},  {"-", 9}, {"<<", 8}, {">>", 8}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"==", 6}, {"!=", 6}, {"&", 5}, {"^", 4},  {"|", 3},  {"&&", 2}, {"||", 1}};
  if (token.kind != Token::Kind::symbol || token.text == "," || token.text == ";") return 0;
  for (const auto& [text, level] : operators) {
    if (text == token.text) return level;
  }
  return 0;
}

template <class T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "<") return truth(a < b);
  if (op == ">") return truth(a > b);
  if (op == "<=") return truth(a <= b);
  if (op == ">=") return truth(a >= b);
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  return std::nullopt;
}

Constant apply_real(const Token& op, double a, double b) {
  if (const auto result = compare(op.text, a, b)) return *result;
  if (op.text == "+") return real(a + b);
  if (op.text == "-") return real(a - b);
  if (op.text == "*") return real(a * b);
  if (op.text == "/") return real(a / b);
  fail_at(op.line, cat('`', op.text, "` takes integers."));
}

Constant apply(const Token& op, Constant left, Constant right) {
  if (left.is_real() || right.is_real()) {
    return apply_real(op, real_value(left.operand()), real_value(right.operand()));
  }
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const auto integer = [&](std::uint64_t bits) { return Constant{Kind::integer, bits, is_unsigned}; };
  if (const auto result = is_unsigned ? compare(op.text, a, b) : compare(op.text, signed_a, signed_b)) {
    return *result;
  }
  if (op.text == "&&") return truth(a != 0 && b != 0);
  if (op.text == "||") return truth(a != 0 || b != 0);
  switch (op.text[0]) {
    case '+': return integer(a + b);
    case '-': return integer(a - b);
    case '*': return integer(a * b);
    case '&': return integer(a & b);
    case '|': return integer(a | b);
    case '^': return integer(a ^ b);
    case '<': return integer(a << (b & 63));
    case '>': return integer(left.is_unsigned ? a >> (b & 63) : signed_a >> (b & 63));
    default: break;
  }
  if (b == 0) fail_at(op.line, "this constant divides by zero.");
  if (op.text == "%") return integer(a % b);
  if (is_unsigned) return integer(a / b);
  return integer(signed_b == -1 ? 0 - a : signed_a / signed_b);
}

Constant negate(Constant value) {
  if (value.is_real()) {
    value.bits ^= std::uint64_t{1} << (value.kind == Kind::float32 ? 31 : 63);
  } else {
    value.bits = 0 - value.bits;
  }
  return value;
}

Constant parse_expression(Lexer& lexer);

Constant parse_unary(Lexer& lexer) {
  if (!lexer.at(Token::Kind::symbol)) return parse_literal(lexer);
  const Lexer::Nesting nesting(lexer);
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("-")) return negate(parse_unary(lexer));
  if (lexer.accept("!")) return truth(parse_unary(lexer).bits == 0);
  if (lexer.accept("~")) return {.bits = ~parse_unary(lexer).bits, .is_unsigned = true};
  if (!lexer.accept("(")) lexer.fail_expecting("an operand");
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const bool is_unsigned = lexer.take().text == ".u64";
    lexer.expect(")");
    return {.bits = parse_unary(lexer).bits, .is_unsigned = is_unsigned};
  }
  const Constant value = parse_expression(lexer);
  lexer.expect(")");
  return value;
}

/// Continues an expression whose first operand is `left`, through operators of at least `lowest`.
Constant parse_operators(Lexer& lexer, Constant left, int lowest) {
  for (int level = 0; (level = precedence(lexer.peek())) >= lowest;) {
    const Token op = lexer.take();
    left = apply(op, left, parse_operators(lexer, parse_unary(lexer), level + 1));
  }
  return left;
}

Constant finish_expression(Lexer& lexer, Constant first) {
  const Constant condition = parse_operators(lexer, first, 1);
  if (!lexer.accept("?")) return condition;
  const Lexer::Nesting nesting(lexer);
  const Constant chosen = parse_expression(lexer);
  lexer.expect(":");
  const Constant otherwise = parse_expression(lexer);
  return condition.bits != 0 ? chosen : otherwise;
}

Constant parse_expression(Lexer& lexer) { return finish_expression(lexer, parse_unary(lexer)); }

}  // namespace

Operand parse_constant(Lexer& lexer) { return parse_expression(lexer).operand(); }

Operand finish_constant(Lexer& lexer, const Operand& first) {
  return finish_expression(lexer, {first.kind, static_cast<std::uint64_t>(first.value)}).operand();
}

std::size_t parse_count(Lexer& lexer, std::size_t most) {
  const int line = lexer.peek().line;
  const Constant count = parse_literal(lexer);
  if (count.is_real() || count.bits > most)
    fail_at(line, cat("expected a whole number from 0 to ", most, '.'));
  return count.bits;
}

std::int64_t parse_offset(Lexer& lexer) {
  if (!lexer.at("+") && !lexer.at("-")) return 0;
  const int line = lexer.peek().line;
  const Constant offset = parse_expression(lexer);
  if (offset.is_real()) fail_at(line, "an offset must be an integer.");
  return static_cast<std::int64_t>(offset.bits);
}

double real_value(const Operand& constant) {
  if (constant.kind == Kind::float32) return std::bit_cast<float>(static_cast<std::uint32_t>(constant.value));
  if (constant.kind == Kind::float64) return std::bit_cast<double>(constant.value);
  return static_cast<double>(constant.value);
}

}  // namespace cutwater::ptx
