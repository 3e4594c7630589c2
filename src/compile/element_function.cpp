#include "compile/element_function.hpp"

#include <algorithm>

#include "backend/backend.hpp"
#include "compile/compile.hpp"
#include "compile/signature/spelling.hpp"
#include "compile/standard_headers.hpp"
#include "compile/tokens.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::compiler {
namespace {

using Tokens = std::vector<std::string_view>;

std::string first_line() { return cat("#line 1 \"", backend::users_code_file, "\"\n"); }

bool is_name(std::string_view text) {
  return is_identifier(text) && std::ranges::all_of(text, is_word_character);
}

/// The tokens outside directives. A closing bracket without its opener would reach out of the wrapper.
Tokens code_tokens(std::string_view text) {
  Tokens tokens;
  int depth = 0;
  bool in_directive = false;
  for (const std::string_view token : split_tokens(text)) {
    in_directive = token != "\n" && (in_directive || token == "#");
    if (in_directive || token == "\n") continue;
    depth += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
    if (depth < 0)
      throw ValueError(cat("elementwise: a `", token, "` closes nothing. Balance the brackets."));
    tokens.push_back(token);
  }
  return tokens;
}

struct Definition {
  std::string_view name;
  std::optional<std::size_t> arity;
  bool is_generic;
};

/// `head` runs from the start of a statement up to a brace.
std::optional<Definition> read_definition(std::span<const std::string_view> head) {
  std::string text;
  for (const std::string_view token : head) text += cat(token, ' ');
  const std::size_t close = text.rfind(')');
  const std::size_t open =
      close == std::string::npos ? close : find_opener(std::string_view(text).substr(0, close + 1));
  if (open == std::string::npos) return {};
  const auto before =
      static_cast<std::size_t>(std::ranges::count(std::string_view(text).substr(0, open), ' '));
  if (before < 2 || before > head.size() || !is_identifier(head[before - 1])) return {};
  const std::string_view list = std::string_view(text).substr(open + 1, close - open - 1);
  Definition definition{head[before - 1], {}, head[0] == "template"};
  if (list.find_first_of("=.") == std::string_view::npos) definition.arity = split_list(list).size();
  return definition;
}

std::vector<Definition> find_definitions(const Tokens& tokens) {
  std::vector<Definition> found;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "{" && depth++ == 0) {
      if (const auto definition = read_definition(std::span(tokens).subspan(start, i - start)))
        found.push_back(*definition);
    }
    if (tokens[i] == "}") --depth;
    if (depth == 0 && (tokens[i] == "}" || tokens[i] == ";")) start = i + 1;
  }
  return found;
}

/// Whether the tokens define a function of this name.
bool defines(const Tokens& tokens, std::string_view name) {
  for (auto at = tokens.begin(); (at = std::find(at, tokens.end(), name)) != tokens.end();) {
    if (++at == tokens.end() || *at != "(") continue;
    int depth = 0;
    auto next = at;
    do {
      depth += *next == "(" ? 1 : *next == ")" ? -1 : 0;
    } while (++next != tokens.end() && depth != 0);
    if (next != tokens.end() && is_among(*next, {"{", "noexcept"})) return true;
  }
  return false;
}

/// A name with C linkage is one name in every namespace, and so would be shared by the functions of a kernel.
/// Only the declaration of a function that is defined elsewhere keeps that linkage.
std::string without_c_linkage(std::string_view source) {
  const std::string code = blank_comments(source);
  Tokens tokens = split_tokens(code);
  std::erase_if(tokens, [](std::string_view token) { return token == "\n" || token == "\\"; });
  std::string text(source);
  for (std::size_t i = tokens.size(); i-- > 1;) {
    if (tokens[i - 1] != "extern" || tokens[i] != "\"C\"") continue;
    const bool is_block = i + 1 < tokens.size() && tokens[i + 1] == "{";
    std::string_view called;  // The last name before a bracket, outside other brackets.
    int depth = 0;
    std::size_t end = i + (is_block ? 2 : 1);
    for (; end < tokens.size() && !is_among(tokens[end], {is_block ? "}" : ";", "{", "="}); ++end) {
      if (tokens[end] == "(" && depth++ == 0) called = tokens[end - 1];
      if (tokens[end] == ")") --depth;
    }
    const bool only_declares = end < tokens.size() && is_among(tokens[end], {";", "}"}) && !called.empty();
    if (!only_declares || defines(tokens, called)) text.insert(tokens[i].data() - code.data() + 2, "++");
  }
  return text;
}

std::string_view operand_type(DType dtype) {
  return cpp_name(is_floating(dtype) && size_of(dtype) == 2 ? DType::float32 : dtype);
}

}  // namespace

ElementSource::ElementSource(std::string_view text, std::vector<std::string> parameters, std::string name) {
  const std::string own = without_c_linkage(with_universal_names(without_byte_order_mark(text)));
  text = own;
  const std::string code = strip_comments(text);
  const Tokens tokens = code_tokens(code);
  if (tokens.empty()) throw ValueError("elementwise: there is no code. Give an expression or a function.");
  if (tokens.back() != "}" && tokens.back() != ";") {
    read_expression(text, std::move(parameters));
  } else if (parameters.empty()) {
    read_definitions(text, std::move(name));
  } else {
    throw ValueError(
        "elementwise: only an expression takes `parameters`. Leave out its semicolon, or define a function "
        "and leave out the parameters.");
  }
}

ElementSource ElementSource::built_in(std::string_view file, std::string_view name, std::string_view memory) {
  ElementSource source;
  source.includes_ = cat("#include \"", file, "\"\n");
  source.remembers_ = !memory.empty();
  if (source.remembers_) source.code_ = cat("using Memory = ::cutwater::kernels::", memory, ";\n");
  source.code_ += cat("template <class... T> auto call(", source.remembers_ ? "Memory& memory, " : "",
                      "T... x) { return ::cutwater::kernels::", name, source.remembers_ ? "(memory, " : "(",
                      "x...); }\n");
  return source;
}

void ElementSource::read_expression(std::string_view text, std::vector<std::string> parameters) {
  if (parameters.empty()) {
    const std::string code = strip_comments(text);
    std::string_view before;
    for (const std::string_view token : code_tokens(code)) {
      if (token.size() == 1 && token[0] >= 'a' && token[0] <= 'z' && before != ".")
        parameters.emplace_back(token);
      before = token;
    }
    std::ranges::sort(parameters);
    parameters.erase(std::unique(parameters.begin(), parameters.end()), parameters.end());
  }
  if (parameters.empty())
    throw ValueError("elementwise: the expression has no single-letter operands. List its `parameters`.");
  const std::string_view type = std::ranges::count(parameters, "T") == 0 ? "T" : "_Tp";
  for (std::string& parameter : parameters) {
    if (!is_name(parameter))
      throw ValueError(
          cat("elementwise: \"", parameter, "\" cannot name a parameter. Use a C++ identifier."));
    parameter.insert(0, cat(type, ' '));
  }
  arity_ = parameters.size();
  code_ = cat("template <class ", type, "> auto call(", join(parameters), ") { return (\n", first_line(),
              text, "\n); }\n");
}

void ElementSource::read_definitions(std::string_view text, std::string name) {
  const std::string code = strip_comments(text);
  std::vector<Definition> definitions = find_definitions(code_tokens(code));
  if (name.empty() && !definitions.empty()) name = definitions.back().name;
  if (!is_kernel_name(name)) {
    throw ValueError(
        "elementwise: the code defines no function at its top level. Give the function's `name`, or give an "
        "expression without a semicolon.");
  }
  std::erase_if(definitions, [&](const Definition& definition) { return definition.name != name; });
  is_generic_ = definitions.size() != 1 || definitions[0].is_generic;
  if (definitions.size() == 1) arity_ = definitions[0].arity;

  // In a namespace of its own, a helper may have any name, even that of the entry.
  code_ = "namespace __own {\n" + first_line();
  for (const std::string_view line : split_at(text, '\n')) {
    const Tokens words = split_tokens(line);
    const bool is_directive = words.size() > 2 && words[0] == "#";
    if (is_directive && words[1] == "define") macros_.emplace_back(words[2]);
    if (is_directive && words[1] == "include") {  // A header cannot stand in a namespace.
      const std::size_t open = line.find_first_of("<\"");
      const std::string_view file = line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1);
      includes_ += cat("#include <", file, ">\n");
    } else {
      code_ += line;
    }
    code_ += '\n';
  }
  code_ += cat("\ntemplate <class... _Tp> auto __call(_Tp... __x) { return ", name, "(__x...); }\n}\n",
               "template <class... _Tp> auto call(_Tp... __x) { return __own::__call(__x...); }\n");
}

std::string ElementSource::wrapped_in(std::string_view space) const {
  std::string text =
      cat("#if __has_include(\"", prelude_name, "\")\n#include \"", prelude_name, "\"\n#endif\n", includes_);
  text += cat("namespace ", space, " {\n", code_, "}\n");
  for (const std::string& macro : macros_) text += cat("#undef ", macro, '\n');
  return text + "#line 1 \"cutwater\"\n";
}

DType ElementSource::result_type(std::span<const DType> operands, const Target& target) const {
  std::vector<std::string> values;
  for (const DType dtype : operands) values.push_back(cat('(', operand_type(dtype), ")*in"));
  const std::string call = cat("user::call(", join(values), ')');
  const Source source{
      .name = "elementwise.cu",
      .text = cat(wrapped_in("user"), "extern \"C\" __global__ void result(const int* in, decltype(", call,
                  ")* out) { *out = ", call, "; }\n"),
      .options = {"--device-as-default-execution-space"}};
  const Image image = compile_source(source, {}, target);
  const auto kernel = std::ranges::find(image.kernels, "result", &Signature::linker_name);
  const Parameter& out = kernel->parameters.back();
  if (!out.dtype || out.pointee_bytes != size_of(*out.dtype) || !out.members.empty()) {
    throw TypeError(cat("elementwise: the function gives ", out.type.substr(0, out.type.size() - 1),
                        ". Return a real number, an integer or a bool."));
  }
  return *out.dtype;
}

}  // namespace cutwater::compiler
