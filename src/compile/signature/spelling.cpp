#include "compile/signature/spelling.hpp"

#include <algorithm>

#include "compile/tokens.hpp"
#include "core/formats/demangle.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

constexpr std::string_view openers = "(<[{";
constexpr std::string_view closers = ")>]}";

int depth_change(char c) { return openers.find(c) != npos ? 1 : closers.find(c) != npos ? -1 : 0; }

std::string_view trim(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(' ')));
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  if (trim(list).empty()) return items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    depth += depth_change(list[i]);
    if (list[i] != ',' || depth != 0) continue;
    items.push_back(trim(list.substr(start, i - start)));
    start = i + 1;
  }
  items.push_back(trim(list.substr(start)));
  return items;
}

std::size_t find_opener(std::string_view text) {
  const std::size_t kind = text.empty() ? npos : closers.find(text.back());
  int depth = 0;
  for (std::size_t i = text.size(); kind != npos && i-- > 0;) {
    if (text[i] == closers[kind]) ++depth;
    if (text[i] == openers[kind] && --depth == 0) return i;
  }
  return npos;
}

std::string_view without_arguments(std::string_view name) { return trim(name.substr(0, name.find('<'))); }

std::string_view last_name(std::string_view name) {
  name = without_arguments(name);
  return name.substr(name.rfind(':') + 1);
}

std::string_view without_return_type(std::string_view name) {
  if (name.starts_with("void ")) return name.substr(5);
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    depth += depth_change(name[i]);
    if (name[i] == ' ' && depth == 0) return name.substr(i + 1);
  }
  return name;
}

std::string without_unnamed_namespaces(std::string_view name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  std::string text;
  for (std::size_t at = 0; (at = name.find(unnamed)) != npos; name.remove_prefix(at + unnamed.size()))
    text += name.substr(0, at);
  return text += name;
}

bool same_name(std::string_view first, std::string_view second) {
  for (;;) {
    const std::string_view token = take_token(first);
    if (token != take_token(second)) return false;
    if (token.empty()) return true;
  }
}

bool is_kernel_name(std::string_view name) {
  if (name.size() > longest_kernel_name) return false;
  const std::string_view head = without_arguments(name);
  const std::string_view arguments = trim(name.substr(std::min(name.size(), name.find('<'))));
  const auto only = [](std::string_view text, std::string_view marks) {
    return std::ranges::all_of(text, [&](char c) { return is_word_character(c) || marks.find(c) != npos; });
  };
  int parentheses = 0;
  int depth = 0;
  for (const char c : arguments) {
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    depth = std::max(depth + depth_change(c), 0);
    if (parentheses < 0 || depth > deepest_kernel_name) return false;
  }
  return is_identifier(last_name(head)) && only(head, ":") && only(arguments, " :<>,*&()[]+-.") &&
         parentheses == 0 && (arguments.empty() || arguments.ends_with('>'));
}

std::string_view cpp_name(DType dtype) {
  constexpr std::string_view names[dtype_count] = {"bool",
                                                   "signed char",
                                                   "short",
                                                   "int",
                                                   "long long",
                                                   "unsigned char",
                                                   "unsigned short",
                                                   "unsigned int",
                                                   "unsigned long long",
                                                   "__half",
                                                   "__nv_bfloat16",
                                                   "float",
                                                   "double",
                                                   "float2",
                                                   "double2"};
  return names[static_cast<int>(dtype)];
}

std::string variable_name(const std::string& linker_name) {
  std::string name = without_unnamed_namespaces(demangle(linker_name));
  // NVIDIA's compilers put a static variable into a namespace that stands for its file.
  if (const std::size_t end = name.find("::"); name.starts_with("_INTERNAL_") && end != npos) {
    name.erase(0, end + 2);
  }
  return name;
}

}  // namespace cutwater::compiler
