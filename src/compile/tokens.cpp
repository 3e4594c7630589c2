#include "compile/tokens.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cutwater::compiler {
namespace {

std::string join_lines(std::string_view source) {
  std::string text;
  text.reserve(source.size());
  for (std::size_t slash = 0; (slash = source.find('\\')) != npos;) {
    const std::string_view rest = source.substr(slash + 1);
    const std::size_t line_end = rest.starts_with('\n') ? 1 : rest.starts_with("\r\n") ? 2 : 0;
    text += source.substr(0, line_end != 0 ? slash : slash + 1);
    source = rest.substr(line_end);
  }
  return text += source;
}

/// The length of the quoted literal that `text` starts with. One that is never closed ends with its line.
std::size_t quoted_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return end < text.size() && text[end] == '\n' ? end : std::min(end + 1, text.size());
}

/// The length of the word that `text` starts with. In a number, an apostrophe separates digits.
std::size_t word_length(std::string_view text) {
  const bool is_number = !is_identifier(text);
  std::size_t end = 1;
  while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '\''))) ++end;
  return end;
}

std::size_t token_length(std::string_view text) {
  if (is_word_character(text[0])) return word_length(text);
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  return text.starts_with("::") ? 2 : 1;
}

std::size_t length_through(std::string_view text, std::string_view closer, std::size_t from) {
  const std::size_t found = text.find(closer, from);
  return found == npos ? text.size() : found + closer.size();
}

}  // namespace

std::string strip_comments(std::string_view source) {
  const std::string joined = join_lines(without_byte_order_mark(source));
  std::string text;
  text.reserve(joined.size());
  for (std::string_view rest = joined; !rest.empty();) {
    std::size_t length = 0;
    if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      length = length_through(rest, "*/", 2);
      text += ' ';
    } else if (const std::size_t open = rest.starts_with("R\"") ? rest.substr(0, 19).find('(') : npos;
               open != npos) {
      length = length_through(rest, ')' + std::string(rest.substr(2, open - 2)) + '"', open);
      text += "\"\"";
    } else {
      length = token_length(rest);
      text += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return text;
}

std::string_view take_token(std::string_view& text) {
  while (!text.empty() && text[0] != '\n' && static_cast<unsigned char>(text[0]) <= ' ')
    text.remove_prefix(1);
  const std::string_view token = text.substr(0, text.empty() ? 0 : token_length(text));
  text.remove_prefix(token.size());
  return token;
}

std::vector<std::string_view> split_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::string_view token; !(token = take_token(text)).empty();) tokens.push_back(token);
  return tokens;
}

}  // namespace cutwater::compiler
