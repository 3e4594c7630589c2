#include "ptx/link.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "ptx/lexer.hpp"
#include "ptx/parse.hpp"

namespace cutwater::ptx {
namespace {

constexpr std::string_view system_calls[] = {"vprintf", "malloc", "free", "__assertfail"};

/// A declaration, a definition or a `.file`, at a module's top level.
struct Item {
  /// From the weakest claim on a name to the strongest.
  enum class Binding : std::uint8_t { none, weak, strong };

  bool has(std::string_view directive) const {
    return std::ranges::count(tokens.begin(), tokens.begin() + head, directive, &Token::text) != 0;
  }

  bool is_private() const {
    return !name.empty() && !has(".visible") && !has(".extern") && !has(".weak") && !has(".common") &&
           !has(".entry");
  }

  Binding binding() const {
    const bool is_prototype = (has(".func") || has(".entry")) && tokens.back().text == ";";
    if (name.empty() || is_prototype || has(".extern") || is_private()) return Binding::none;
    return has(".weak") || has(".common") ? Binding::weak : Binding::strong;
  }

  std::vector<Token> tokens;
  std::string_view name;
  std::ptrdiff_t head = 0;  // How many tokens come before the name.
};

Item take_item(Lexer& lexer) {
  Item item;
  const int line = lexer.peek().line;
  if (lexer.at(".file")) {
    while (!lexer.at(Token::Kind::end) && lexer.peek().line == line) item.tokens.push_back(lexer.take());
    return item;
  }
  const bool declares = !lexer.at(".pragma") && !lexer.at(".alias");
  for (int depth = 0; !lexer.at(Token::Kind::end);) {
    const Token& token = item.tokens.emplace_back(lexer.take());
    depth += token.text == "(" || token.text == "{" ? 1 : token.text == ")" || token.text == "}" ? -1 : 0;
    if (depth != 0) continue;
    if (declares && item.name.empty() && token.kind == Token::Kind::name) {
      item.name = token.text;
      item.head = std::ssize(item.tokens) - 1;
    }
    if (token.text == ";" || (token.text == "}" && (item.has(".func") || item.has(".entry")))) break;
  }
  return item;
}

/// It leaves out the header and the debugger's sections.
std::vector<Item> items_of(std::string_view text) {
  std::vector<Item> items;
  for (Lexer lexer(without_byte_order_mark(text.substr(0, text.find('\0'))), 1);
       !lexer.at(Token::Kind::end);) {
    if (lexer.at(".version") || lexer.at(".target") || lexer.at(".address_size")) {
      lexer.skip_line(lexer.peek().line);
    } else if (lexer.accept(".section")) {
      lexer.take();
      lexer.skip_block();
    } else {
      items.push_back(take_item(lexer));
    }
  }
  return items;
}

/// Copies the item's text, with `suffix` after each private name, and `first_file` added to each file's
/// number.
void write(std::string& text, const Item& item, const std::set<std::string_view>& renamed,
           std::string_view suffix, int first_file) {
  const char* copied = item.tokens[0].text.data();
  std::string_view before;
  for (const Token& token : item.tokens) {
    text += std::string_view(copied, std::to_address(token.text.begin()));
    copied = token.text.data() + token.text.size();
    if (token.kind == Token::Kind::number &&
        (before == ".file" || before == ".loc" || before == "inlined_at")) {
      int number = 0;
      std::from_chars(token.text.data(), token.text.data() + token.text.size(), number);
      text += cat(first_file + number);
    } else {
      text += cat(token.text, renamed.contains(token.text) ? suffix : "");
    }
    before = token.text;
  }
  text += '\n';
}

/// Keeps the strongest definition of a name.
void choose(const Item*& known, const Item& item) {
  if (known != nullptr && std::min(known->binding(), item.binding()) == Item::Binding::strong)
    throw LoadError(
        cat('`', item.name, "` is defined in two of the units. Make one `static`, or remove it."));
  if (known == nullptr || item.binding() > known->binding()) known = &item;
}

}  // namespace

Linked link(const std::vector<std::string>& units) {
  if (units.empty()) throw LoadError("There is nothing to link. Add PTX first.");
  std::vector<std::vector<Item>> items;
  std::vector<int> first_files{0};
  std::map<std::string_view, const Item*> chosen;
  std::map<std::string_view, std::set<std::size_t>> named_in;
  int version = 0;
  int architecture = 0;
  for (const std::string& unit : units) {
    const Module module = parse(unit);
    version = std::max(version, module.version);
    architecture = std::max(architecture, module.architecture);
    first_files.push_back(first_files.back() + (module.files.empty() ? 0 : module.files.rbegin()->first + 1));
    for (const Item& item : items.emplace_back(items_of(unit))) {
      named_in[item.name].insert(items.size());
      if (item.binding() != Item::Binding::none) choose(chosen[item.name], item);
    }
  }
  Linked linked{cat(".version ", version / 10, '.', version % 10, "\n.target sm_", architecture,
                    "\n.address_size 64\n")};
  std::set<std::string> undefined;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    std::set<std::string_view> renamed;
    for (const Item& item : items[unit]) {
      if (item.is_private() && named_in[item.name].size() > 1) renamed.insert(item.name);
      if (item.has(".extern") && !item.has(".shared") && !chosen.contains(item.name) &&
          std::ranges::count(system_calls, item.name) == 0)
        undefined.emplace(item.name);
    }
    for (const Item& item : items[unit]) {
      if (item.binding() == Item::Binding::none || chosen[item.name] == &item)
        write(linked.text, item, renamed, cat("_", unit), first_files[unit]);
    }
  }
  linked.undefined.assign(undefined.begin(), undefined.end());
  if (units.size() == 1) linked.text = units[0];  // With its own line numbers.
  return linked;
}

}  // namespace cutwater::ptx
