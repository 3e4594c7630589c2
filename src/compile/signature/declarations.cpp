#include "compile/signature/declarations.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "compile/signature/spelling.hpp"
#include "compile/tokens.hpp"

namespace cutwater::compiler {
namespace {

using Tokens = std::span<const std::string_view>;

/// Each kernel copies the names of its namespaces. Within longer ones, its parameters go without names.
constexpr std::size_t longest_prefix = 1024;

bool is_qualifier(std::string_view token) {
  return is_among(token, {"const", "volatile", "__restrict__", "__restrict", "__grid_constant__", "struct",
                          "class", "enum", "typename"});
}

bool is_builtin_type(std::string_view token) {
  return is_among(token, {"bool", "char", "short", "int", "long", "unsigned", "signed", "float", "double"});
}

std::string name_in(Tokens parameter) {
  // In `int (*name)[4]` the name comes before the first closing parenthesis.
  const auto ends_name = [](std::string_view token) { return is_among(token, {"=", "[", ")"}); };
  parameter = {parameter.begin(), std::ranges::find_if(parameter, ends_name)};
  if (parameter.size() < 2) return "";
  const std::string_view last = parameter.back();
  const Tokens type = parameter.first(parameter.size() - 1);
  const bool is_name = is_identifier(last) && !is_qualifier(last) && !is_builtin_type(last) &&
                       type.back() != "::" && !std::ranges::all_of(type, is_qualifier);
  return is_name ? std::string(last) : "";
}

std::vector<std::string> names_in(Tokens list) {
  std::vector<std::string> names;
  if (list.empty() || (list.size() == 1 && list[0] == "void")) return names;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (depth == 0 && list[i] == ",")) {
      names.push_back(name_in(list.subspan(start, i - start)));
      start = i + 1;
    } else {
      depth += is_among(list[i], {"(", "<", "[", "{"}) ? 1 : is_among(list[i], {")", ">", "]", "}"}) ? -1 : 0;
    }
  }
  return names;
}

class Reader {
 public:
  explicit Reader(std::string_view text) { drop_directives(split_tokens(text)); }

  std::vector<Declaration> read() && {
    std::size_t statement = 0;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == "__global__") i = read_kernel(statement, i);
      if (i >= tokens_.size() || !is_among(tokens_[i], {"{", "}", ";"})) continue;
      if (tokens_[i] == "{") open_scope(Tokens(tokens_).subspan(statement, i - statement));
      if (tokens_[i] == "}" && !scope_starts_.empty()) close_scope();
      statement = i + 1;
    }
    for (Declaration& declaration : found_) declaration.is_certain &= definitions_[declaration.name] == 1;
    return std::move(found_);
  }

 private:
  void drop_directives(const std::vector<std::string_view>& tokens) {
    int conditions = 0;
    bool in_directive = false;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == "\n") {
        in_directive = false;
      } else if (!in_directive && tokens[i] == "#" && i + 1 < tokens.size()) {
        in_directive = true;
        conditions += tokens[i + 1].starts_with("if") ? 1 : tokens[i + 1] == "endif" ? -1 : 0;
      } else if (!in_directive) {
        tokens_.push_back(tokens[i]);
        is_conditional_.push_back(conditions != 0);
      }
    }
  }

  void open_scope(Tokens head) {
    scope_starts_.push_back(prefix_.size());
    if (const auto keyword = std::ranges::find(head, "namespace"); keyword != head.end()) {
      for (const std::string_view token : Tokens(keyword + 1, head.end())) prefix_ += token;
    }
    if (prefix_.size() != scope_starts_.back()) prefix_ += "::";
  }

  void close_scope() {
    prefix_.resize(scope_starts_.back());
    scope_starts_.pop_back();
  }

  /// The parenthesis that closes the one at `open`, or the end.
  std::size_t find_closer(std::size_t open) const {
    int depth = 0;
    for (; open < tokens_.size(); ++open) {
      if (tokens_[open] == "(") ++depth;
      if (tokens_[open] == ")" && --depth == 0) break;
    }
    return open;
  }

  /// Returns where the declarator ends. Its parameters are its last parentheses; others are attributes'.
  std::size_t read_kernel(std::size_t statement, std::size_t keyword) {
    std::size_t open = 0;
    std::size_t close = 0;
    std::size_t end = keyword;
    for (; end < tokens_.size() && tokens_[end] != "{" && tokens_[end] != ";"; ++end) {
      if (tokens_[end] != "(") continue;
      open = end;
      close = end = find_closer(end);
    }
    if (end >= tokens_.size() || open == 0 || !is_identifier(tokens_[open - 1])) return end;
    if (prefix_.size() > longest_prefix) return end;

    std::size_t first = open - 1;
    while (first >= keyword + 3 && tokens_[first - 1] == "::") first -= 2;
    Declaration declaration{.parameter_names = names_in(Tokens(tokens_).subspan(open + 1, close - open - 1))};
    declaration.name = prefix_;
    for (std::size_t i = first; i < open; ++i) declaration.name += tokens_[i];
    if (tokens_[end] == "{") {
      const Tokens head = Tokens(tokens_).subspan(statement, open - statement);
      declaration.is_certain = !is_conditional_[keyword] && std::ranges::find(head, "template") == head.end();
      ++definitions_[declaration.name];
      found_.push_back(std::move(declaration));
    }
    return end;
  }

  std::vector<std::string_view> tokens_;
  std::vector<bool> is_conditional_;
  std::string prefix_;                     // What the open braces add to a name.
  std::vector<std::size_t> scope_starts_;  // In `prefix_`, for each.
  std::map<std::string, int> definitions_;
  std::vector<Declaration> found_;
};

}  // namespace

std::vector<Declaration> find_declarations(std::string_view source) {
  if (source.find("__global__") == std::string_view::npos) return {};
  const std::string text = strip_comments(source);
  return Reader(text).read();
}

void name_parameters(std::span<Signature> kernels, const std::vector<Declaration>& declarations) {
  // By a kernel's name and its number of parameters. Null where declarations disagree.
  using Names = std::map<std::pair<std::string_view, std::size_t>, const std::vector<std::string>*>;
  const auto add = [](Names& all, std::string_view name, const std::vector<std::string>& names) {
    const auto*& known = all.try_emplace({name, names.size()}, &names).first->second;
    if (known != nullptr && *known != names) known = nullptr;
  };
  Names qualified;
  Names extern_c;
  for (const Declaration& declaration : declarations) {
    add(qualified, declaration.name, declaration.parameter_names);
    add(extern_c, last_name(declaration.name), declaration.parameter_names);
  }
  for (Signature& kernel : kernels) {
    const Names& all = kernel.name == kernel.linker_name ? extern_c : qualified;
    const auto found = all.find({without_arguments(kernel.name), kernel.parameters.size()});
    if (found == all.end() || found->second == nullptr) continue;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
      kernel.parameters[i].name = (*found->second)[i];
  }
}

}  // namespace cutwater::compiler
