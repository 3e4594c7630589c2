#include "core/formats/pattern.hpp"

#include <cwctype>
#include <optional>
#include <string>

#include "core/text.hpp"

namespace cutwater {
namespace {

unsigned char take_literal(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  const char byte = pattern[0];
  pattern.remove_prefix(1);
  return byte;
}

/// Takes the set that `pattern` starts with, and says whether it holds `byte`. One that never closes is no
/// set.
std::optional<bool> take_set(std::string_view& pattern, unsigned char byte) {
  std::string_view rest = pattern.substr(1);
  const bool is_negated = rest.starts_with('!') || rest.starts_with('^');
  if (is_negated) rest.remove_prefix(1);
  for (bool holds = false; !rest.empty();) {
    if (const std::size_t end = rest.starts_with("[:") ? rest.find(":]", 2) : npos; end != npos) {
      holds |= std::iswctype(byte, std::wctype(std::string(rest.substr(2, end - 2)).c_str())) != 0;
      rest.remove_prefix(end + 2);
    } else {
      const unsigned char first = take_literal(rest);
      const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
      if (is_range) rest.remove_prefix(1);
      const unsigned char last = is_range ? take_literal(rest) : first;
      holds |= first <= byte && byte <= last;
    }
    if (rest.starts_with(']')) {
      pattern = rest.substr(1);
      return holds != is_negated;
    }
  }
  return std::nullopt;
}

/// Takes the part of `pattern` that stands for one byte, and says whether it fits.
bool take_one(std::string_view& pattern, unsigned char byte) {
  if (const auto holds = pattern[0] == '[' ? take_set(pattern, byte) : std::nullopt) return *holds;
  const bool is_any = pattern[0] == '?';
  return take_literal(pattern) == byte || is_any;
}

}  // namespace

// After a mismatch, only the latest star needs to take one more byte: it can cover whatever an earlier one
// could.
bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::optional<std::string_view> after_star;
  std::string_view left_by_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      after_star = pattern;
      left_by_star = text;
    } else if (!pattern.empty() && take_one(pattern, text[0])) {
      text.remove_prefix(1);
    } else if (after_star) {
      left_by_star.remove_prefix(1);
      pattern = *after_star;
      text = left_by_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == npos;
}

}  // namespace cutwater
