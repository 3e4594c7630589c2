#include "compile/signature/members.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "compile/signature/probe.hpp"
#include "compile/signature/spelling.hpp"
#include "compile/tokens.hpp"
#include "core/formats/demangle.hpp"
#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

/// Each name costs a template's instance for each struct.
constexpr std::size_t most_names = 2000;

// A member is spelled as the number of its name, its offset, its bytes, then for it or its elements: the
// bytes, the type, the measure and the members.
constexpr std::string_view opening = R"(
namespace __cutwater {
template <class... _Mp> struct __record;
template <int, size_t, size_t, size_t, class, unsigned long long, class> struct __member;
template <class, class> struct __join;
template <class... _Ap, class... _Bp> struct __join<__record<_Ap...>, __record<_Bp...>> {
  using __type = __record<_Ap..., _Bp...>;
};
template <class _Tp, bool = __is_class(_Tp) || __is_union(_Tp)> struct __layout { using __type = __record<>; };
template <class _Tp> struct __element { using __type = _Tp; };
template <class _Tp, size_t _Np> struct __element<_Tp[_Np]> : __element<_Tp> {};
template <int _Kp, size_t _At, class _Mp, class _Ep = typename __element<_Mp>::__type> struct __found {
  using __type = __record<__member<_Kp, _At, sizeof(_Mp), sizeof(_Ep), _Ep, __measure<_Ep>::__value,
                                   typename __layout<_Ep>::__type>>;
};
template <class _Mp, class _Cp, class = _Mp (*)[1]> __device__ char __is_data(_Mp _Cp::*);
struct __absent { using __type = __record<>; };
)";

constexpr std::string_view closing = R"(; };
template <class... _Tp> __device__ __types<typename __layout<_Tp>::__type...>* __layouts_of(void (*)(_Tp...));
}
)";

/// A balanced tree, since the compiler limits the depth of templates.
std::string join_members(std::size_t first, std::size_t end) {
  if (end - first == 1) return cat("typename __find", first, "<_Tp>::__type");
  const std::size_t middle = (first + end) / 2;
  return cat("typename __join<", join_members(first, middle), ", ", join_members(middle, end), ">::__type");
}

/// The keywords that can stand where a member's name does.
bool is_keyword(std::string_view word) {
  return is_among(word,
                  {"auto",       "bool",     "char",     "class",    "const",    "default",  "delete",
                   "double",     "enum",     "false",    "float",    "int",      "long",     "mutable",
                   "noexcept",   "nullptr",  "operator", "short",    "signed",   "struct",   "this",
                   "true",       "typename", "union",    "unsigned", "void",     "volatile", "__restrict__",
                   "__restrict", "wchar_t",  "char8_t",  "char16_t", "char32_t", "try"});
}

std::vector<std::string_view> arguments_in(std::string_view type) {
  const std::size_t open = type.find('<');
  const std::size_t close = type.rfind('>');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) return {};
  return split_list(type.substr(open + 1, close - open - 1));
}

std::uint64_t read_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Leaves the record without members unless they account for all of it but its padding.
void read_members(Parameter& record, std::string_view answer, const std::vector<std::string>& names) {
  if (record.kind != Parameter::Kind::record || !record.members.empty()) return;
  std::vector<Parameter> members;
  for (const std::string_view item : arguments_in(answer)) {
    const std::vector<std::string_view> facts = arguments_in(item);
    if (facts.size() != 7 || read_number(facts[0]) >= names.size()) return;
    Parameter& member =
        members.emplace_back(Parameter{.offset = read_number(facts[1]), .bytes = read_number(facts[3])});
    if (member.bytes == 0 || !set_type(member, facts[4])) return;
    apply_measure(member, read_number(facts[5]));
    member.name = names[read_number(facts[0])];
    if (const std::uint64_t all = read_number(facts[2]); all != member.bytes)
      member.length = all / member.bytes;
    read_members(member, facts[6], names);
  }
  std::ranges::stable_sort(members, {}, &Parameter::offset);
  std::size_t end = 0;
  for (const Parameter& member : members) {
    if (member.offset >= end + record.alignment) return;
    end = std::max(end, member.offset + member.bytes * std::max<std::size_t>(member.length, 1));
  }
  if (record.bytes < end + record.alignment) record.members = std::move(members);
}

}  // namespace

void guess_member_names(std::string_view source, std::vector<std::string>& names) {
  const std::string text = strip_comments(source);
  std::vector<std::string_view> tokens = split_tokens(text);
  std::erase(tokens, "\n");
  std::vector<bool> in_struct{false};  // For each open bracket.
  bool names_struct = false;
  std::set<std::string, std::less<>> known(names.begin(), names.end());
  for (std::size_t i = 1; i + 1 < tokens.size() && names.size() < most_names; ++i) {
    const std::string_view token = tokens[i];
    names_struct = names_struct || is_among(tokens[i - 1], {"struct", "class", "union"});
    if (token == "{" || token == "(") {
      const bool is_function = tokens[i - 1] == "const" ||
                               (tokens[i - 1] == ")" &&
                                !is_among(tokens[i - std::min<std::size_t>(i, 4)], {"__align__", "alignas"}));
      in_struct.push_back(token == "{" && names_struct && !is_function);
    }
    if ((token == "}" || token == ")") && in_struct.size() > 1) in_struct.pop_back();
    if (token == "{" || token == ";") names_struct = false;
    if (in_struct.back() && is_identifier(token) && !is_keyword(token) &&
        is_among(tokens[i + 1], {";", ",", "[", "=", "{"}) && known.emplace(token).second) {
      names.emplace_back(token);
    }
  }
}

bool lacks_members(const Signature& kernel) {
  return std::ranges::any_of(kernel.parameters, [](const Parameter& parameter) {
    return parameter.kind == Parameter::Kind::record && parameter.members.empty();
  });
}

Job with_member_probes(Job job, const std::vector<std::string>& kernels,
                       const std::vector<std::string>& names) {
  job = with_probes(std::move(job), {});
  job.source += opening;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    // Each name has a template of its own, since the compiler tries all of one template's specializations.
    job.source += cat("template <class, class = char> struct __find", i, " : __absent {};\n");
    job.source += cat("#ifndef ", name, "\ntemplate <class _Tp> struct __find", i,
                      "<_Tp, decltype(__is_data(&_Tp::", name, "))> : __found<", i,
                      ", __INTADDR__(&((_Tp*)0)->", name, "), decltype(_Tp::", name, ")> {};\n#endif\n");
  }
  job.source +=
      cat("template <class _Tp> struct __layout<_Tp, true> { using __type = ", join_members(0, names.size()),
          closing);
  for (const std::string& kernel : kernels)
    job.expressions.push_back(cat("&__cutwater::__probe<decltype(__cutwater::__layouts_of(", kernel, "))>"));
  return job;
}

void apply_member_probe(Signature& kernel, const std::string& answer, const std::vector<std::string>& names) {
  const std::string text = demangle(answer);
  const std::vector<std::string_view> probed = arguments_in(text);
  const std::vector<std::string_view> layouts = probed.size() == 1 ? arguments_in(probed[0]) : probed;
  if (layouts.size() != kernel.parameters.size()) return;
  for (std::size_t i = 0; i < layouts.size(); ++i) read_members(kernel.parameters[i], layouts[i], names);
}

}  // namespace cutwater::compiler
