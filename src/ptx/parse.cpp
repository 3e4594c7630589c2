#include "ptx/parse.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/system/files.hpp"
#include "core/text.hpp"
#include "ptx/constant.hpp"
#include "ptx/lexer.hpp"
#include "ptx/variable.hpp"

namespace cutwater::ptx {
namespace {

constexpr std::size_t most_threads = std::size_t{1} << 20;

std::string_view content(std::string_view text) {
  text = without_byte_order_mark(text);
  return text.substr(0, text.find('\0'));
}

/// The number that `text` starts with, or 0.
int leading_number(std::string_view text) {
  int number = 0;
  text = text.substr(0, 6);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Compilers write a byte that is not printable ASCII as a C escape, mostly in octal.
std::string unquote(std::string_view quoted) {
  constexpr std::string_view letters = "bfnrt";
  constexpr std::string_view controls = "\b\f\n\r\t";
  std::string text;
  for (std::string_view rest = quoted.substr(1, quoted.size() - 2); !rest.empty();) {
    std::size_t length = rest[0] == '\\' ? 2 : 1;
    unsigned byte = static_cast<unsigned char>(rest[length - 1]);
    if (length == 2 && rest[1] >= '0' && rest[1] <= '7') {
      const std::string_view digits = rest.substr(1, 3);
      length = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ptr - rest.data();
    } else if (length == 2 && letters.find(rest[1]) != npos) {
      byte = static_cast<unsigned char>(controls[letters.find(rest[1])]);
    }
    text += static_cast<char>(byte);
    rest.remove_prefix(length);
  }
  return text;
}

class ModuleParser {
 public:
  explicit ModuleParser(std::string text)
      : module_{.text = std::make_shared<const std::string>(std::move(text))},
        lexer_(content(*module_.text), 1) {}

  Module parse() && {
    parse_header();
    while (!lexer_.at(Token::Kind::end)) parse_directive();
    return std::move(module_);
  }

 private:
  void parse_header() {
    if (!lexer_.accept(".version")) lexer_.fail_expecting("`.version`, which starts every PTX module");
    if (lexer_.peek().text.find('.') == std::string_view::npos)
      lexer_.fail_expecting("a version such as 8.0");
    const std::string_view version = lexer_.expect(Token::Kind::number, "a version such as 8.0");
    module_.version = 10 * leading_number(version) + leading_number(version.substr(version.find('.') + 1));
    const int line = lexer_.peek().line;
    lexer_.expect(".target");
    parse_target();
    if (module_.architecture == 0) fail_at(line, "`.target` names no architecture. Add one, such as sm_80.");
  }

  void parse_target() {
    do {
      const std::string_view word = lexer_.expect(Token::Kind::name, "a target such as sm_80");
      if (word.starts_with("sm_") || word.starts_with("compute_")) {
        module_.architecture = leading_number(word.substr(word.find('_') + 1));
      }
    } while (lexer_.accept(","));
  }

  void parse_directive() {
    const int line = lexer_.peek().line;
    if (lexer_.accept(".address_size")) {
      module_.address_size = static_cast<int>(parse_count(lexer_, 64));
      if (module_.address_size != 32 && module_.address_size != 64)
        fail_at(line, "addresses have 32 or 64 bits.");
    } else if (lexer_.accept(".target")) {
      parse_target();
    } else if (lexer_.accept(".file")) {
      parse_file();
    } else if (lexer_.accept(".section")) {
      lexer_.take();
      lexer_.skip_block();
    } else if (lexer_.accept(".pragma")) {
      lexer_.skip_statement();
    } else if (lexer_.accept(".alias")) {
      const std::string_view alias = lexer_.expect(Token::Kind::name, "a name");
      lexer_.expect(",");
      module_.aliases[alias] = lexer_.expect(Token::Kind::name, "a function");
      lexer_.expect(";");
    } else if (!lexer_.accept(";")) {
      parse_declaration();
    }
  }

  void parse_file() {
    const auto index = static_cast<int>(parse_count(lexer_, INT_MAX));
    std::string path = unquote(lexer_.expect(Token::Kind::string, "a file's name in quotes"));
    if (lexer_.at(Token::Kind::string)) path += '/' + unquote(lexer_.take().text);  // The first was a folder.
    while (lexer_.accept(",")) parse_constant(lexer_);
    module_.files[index] = with_forward_slashes(std::move(path));
  }

  void parse_declaration() {
    bool is_extern = false;
    while (lexer_.at(".extern") || lexer_.at(".visible") || lexer_.at(".weak") || lexer_.at(".common")) {
      if (lexer_.take().text == ".extern") is_extern = true;
    }
    if (lexer_.accept(".entry")) return parse_function(module_.entries);
    if (lexer_.accept(".func")) return parse_function(module_.functions);
    if (!at_variable(lexer_)) lexer_.fail_expecting("a kernel, a function or a variable");
    for (Variable& variable : parse_variables(lexer_)) {
      variable.is_extern = is_extern;
      add_global(std::move(variable));
    }
  }

  void define(std::string_view name, int line) {
    if (!defined_.insert(name).second) fail_at(line, cat('`', name, "` is defined twice. Rename one."));
  }

  void add_global(Variable variable) {
    if (!variable.is_extern) define(variable.name, variable.line);
    const auto [known, added] = globals_.try_emplace(variable.name, module_.globals.size());
    if (added) {
      module_.globals.push_back(std::move(variable));
    } else if (!variable.is_extern) {
      module_.globals[known->second] = std::move(variable);
    }
  }

  Dim3 parse_extents() {
    Dim3 extents(parse_count(lexer_, most_threads));
    if (lexer_.accept(",")) extents.y = static_cast<std::int64_t>(parse_count(lexer_, most_threads));
    if (lexer_.accept(",")) extents.z = static_cast<std::int64_t>(parse_count(lexer_, most_threads));
    return extents;
  }

  void parse_tuning(Function& function) {
    while (lexer_.at(Token::Kind::directive)) {
      const std::string_view word = lexer_.take().text;
      if (word == ".maxntid") {
        function.max_threads = parse_extents();
      } else if (word == ".reqntid") {
        function.required_threads = parse_extents();
      } else if (word == ".pragma") {
        lexer_.skip_statement();
      } else {
        while (lexer_.at(Token::Kind::number) || lexer_.at(",")) lexer_.take();
      }
    }
  }

  void parse_function(std::vector<Function>& definitions) {
    Function function{.line = lexer_.peek().line};
    if (lexer_.accept(".attribute")) skip_attribute(lexer_);
    if (lexer_.at("(")) function.results = parse_parameters(lexer_);
    function.name = lexer_.expect(Token::Kind::name, "the function's name");
    if (lexer_.at("(")) function.parameters = parse_parameters(lexer_);
    parse_tuning(function);
    if (lexer_.accept(";")) return;
    define(function.name, function.line);
    function.body_line = lexer_.peek().line;
    function.body = lexer_.skip_block();
    if (module_.version < 14 && &definitions == &module_.entries) {  // Its body declares its parameters.
      for (Variable& variable : parse_body(function).variables) {
        if (variable.space == Space::param) function.parameters.push_back(std::move(variable));
      }
    }
    definitions.push_back(std::move(function));
  }

  Module module_;
  Lexer lexer_;
  std::unordered_set<std::string_view> defined_;
  std::unordered_map<std::string_view, std::size_t> globals_;
};

}  // namespace

Module parse(std::string text) { return ModuleParser(std::move(text)).parse(); }

}  // namespace cutwater::ptx
