#include <array>
#include <climits>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "ptx/lexer.hpp"
#include "ptx/operand.hpp"
#include "ptx/parse.hpp"
#include "ptx/variable.hpp"

namespace cutwater::ptx {
namespace {

constexpr std::size_t longest_family_name = 200;

class BodyParser {
 public:
  explicit BodyParser(const Function& function)
      : lexer_(function.body, function.body_line), targets_left_(function.body.size()) {}

  Body parse() && {
    parse_block(-1);
    return std::move(body_);
  }

 private:
  using Position = std::array<int, 3>;  // File, line and column.

  void parse_block(int enclosing) {
    const Lexer::Nesting nesting(lexer_);
    const auto scope = static_cast<int>(body_.enclosing_scope.size());
    body_.enclosing_scope.push_back(enclosing);
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (lexer_.at("{")) {
        parse_block(scope);
      } else if (lexer_.at(Token::Kind::directive)) {
        parse_directive(scope);
      } else if (!lexer_.accept(";")) {
        parse_statement(scope);
      }
    }
  }

  void parse_directive(int scope) {
    const bool is_extern = lexer_.accept(".extern");
    if (at_variable(lexer_)) {
      for (Variable& variable : parse_variables(lexer_)) {
        variable.scope = scope;
        variable.is_extern = is_extern;
        body_.variables.push_back(std::move(variable));
      }
    } else if (lexer_.accept(".loc")) {
      parse_location();
    } else if (lexer_.at(".file") || lexer_.at(".target")) {
      lexer_.skip_line(lexer_.peek().line);
    } else if (lexer_.at(".pragma") || lexer_.at(".func") || lexer_.at(".alias")) {
      lexer_.skip_statement();
    } else {
      lexer_.fail_expecting("an instruction or a declaration");
    }
  }

  Position parse_position() {
    Position position{};
    for (int& number : position) number = static_cast<int>(parse_count(lexer_, INT_MAX));
    return position;
  }

  int add_location(const Position& position, int inlined_at) {
    body_.locations.push_back({position[0], position[1], inlined_at});
    return latest_[position] = static_cast<int>(body_.locations.size()) - 1;
  }

  void parse_location() {
    const Position position = parse_position();
    int caller = -1;
    while (lexer_.accept(",")) {
      if (lexer_.accept("inlined_at")) {
        const Position call = parse_position();
        const auto found = latest_.find(call);
        caller = found != latest_.end() ? found->second : add_location(call, -1);
      } else {
        lexer_.expect("function_name");
        if (!lexer_.accept(".debug_str")) lexer_.expect(Token::Kind::name, "a label");
        parse_offset(lexer_);
      }
    }
    location_ = add_location(position, caller);
  }

  void parse_label(Label label) {
    if (lexer_.accept(".branchtargets") || lexer_.accept(".calltargets")) {
      do {
        const std::string_view name = lexer_.expect(Token::Kind::name, "a target");
        if (!lexer_.accept("<")) {
          label.targets.emplace_back(name);
          continue;
        }
        // Each member of the family is a label somewhere in the body, which bounds their number.
        const std::size_t count = parse_count(lexer_, targets_left_);
        targets_left_ -= count;
        for (std::size_t member = 0; member < count; ++member)
          label.targets.push_back(cat(name.substr(0, longest_family_name), member));
        lexer_.expect(">");
      } while (lexer_.accept(","));
      lexer_.expect(";");
    } else if (lexer_.at(".callprototype")) {
      lexer_.skip_statement();
    }
    body_.labels.push_back(std::move(label));
  }

  void parse_statement(int scope) {
    Instruction instruction{.line = lexer_.peek().line, .scope = scope, .location = location_};
    if (lexer_.accept("@")) {
      instruction.guard_negated = lexer_.accept("!");
      instruction.guard = lexer_.expect(Token::Kind::name, "a predicate");
    }
    instruction.opcode = lexer_.expect(Token::Kind::name, "an instruction");
    if (instruction.guard.empty() && lexer_.accept(":")) {
      return parse_label({instruction.opcode, scope, instruction.line, body_.instructions.size()});
    }
    while (lexer_.at(Token::Kind::directive)) {
      instruction.modifiers.push_back(lexer_.take().text);
      if (instruction.modifiers.back() == ".const" && instruction.opcode == "ld") skip_bank(lexer_);
    }
    if (!lexer_.at(";")) {
      instruction.operands.reserve(3);
      do {
        instruction.operands.push_back(parse_operand(lexer_));
      } while (lexer_.accept(","));
    }
    lexer_.expect(";");
    body_.instructions.push_back(std::move(instruction));
  }

  Lexer lexer_;
  std::size_t targets_left_;
  Body body_;
  int location_ = -1;
  std::map<Position, int> latest_;  // `inlined_at` means the latest location at its position.
};

}  // namespace

Body parse_body(const Function& function) { return BodyParser(function).parse(); }

}  // namespace cutwater::ptx
