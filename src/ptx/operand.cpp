#include "ptx/operand.hpp"

#include <utility>

namespace cutwater::ptx {
namespace {

using Kind = Operand::Kind;

Operand parse_items(Lexer& lexer, Kind kind, std::string_view closer) {
  const Lexer::Nesting nesting(lexer);
  Operand operand{.kind = kind};
  if (kind == Kind::list && lexer.accept(closer)) return operand;
  do {
    operand.items.push_back(parse_operand(lexer));
  } while (lexer.accept(","));
  lexer.expect(closer);
  return operand;
}

bool at_name(const Lexer& lexer) { return lexer.at(Token::Kind::name) && !lexer.at("WARP_SZ"); }

Operand parse_name(Lexer& lexer) {
  const std::string_view name = lexer.expect(Token::Kind::name, "a name");
  Operand operand = lexer.accept("[") ? parse_items(lexer, Kind::element, "]") : Operand{};
  operand.name = name;
  if (lexer.at(Token::Kind::directive)) operand.suffix = lexer.take().text;
  operand.value = parse_offset(lexer);
  return operand;
}

/// Parentheses hold either a call's arguments or the start of a constant.
Operand parse_parenthesised(Lexer& lexer) {
  Lexer after = lexer;
  after.take();
  if (after.at(Token::Kind::directive)) return parse_constant(lexer);
  lexer.take();
  Operand list = parse_items(lexer, Kind::list, ")");
  if (list.items.size() != 1) return list;
  const Operand& only = list.items[0];
  if (!only.is_constant()) return list;
  return finish_constant(lexer, only);
}

Operand parse_single(Lexer& lexer) {
  if (at_name(lexer)) return parse_name(lexer);
  if (lexer.accept("{")) return parse_items(lexer, Kind::vector, "}");
  if (lexer.at("(")) return parse_parenthesised(lexer);
  if (lexer.accept("[")) {
    Operand address = parse_items(lexer, Kind::address, "]");
    if (lexer.at(Token::Kind::directive)) address.suffix = lexer.take().text;
    return address;
  }
  if (lexer.at("!") || lexer.at("-")) {
    Lexer after = lexer;
    after.take();
    if (at_name(after)) {
      lexer.take();
      Operand operand = parse_name(lexer);
      operand.negated = true;
      return operand;
    }
  }
  return parse_constant(lexer);
}

}  // namespace

Operand parse_operand(Lexer& lexer) {
  Operand first = parse_single(lexer);
  if (!lexer.accept("|")) return first;
  Operand pair{.kind = Kind::pair};
  pair.items.push_back(std::move(first));
  pair.items.push_back(parse_name(lexer));
  return pair;
}

}  // namespace cutwater::ptx
