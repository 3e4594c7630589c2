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

/// The length of the comment or the raw literal that `text` starts with, or 0.
std::size_t skipped_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  const std::size_t open = text.starts_with("R\"") ? text.substr(0, 19).find('(') : npos;
  return open == npos ? 0 : length_through(text, ')' + std::string(text.substr(2, open - 2)) + '"', open);
}

}  // namespace

std::string strip_comments(std::string_view source) {
  const std::string joined = join_lines(without_byte_order_mark(source));
  std::string text;
  text.reserve(joined.size());
  for (std::string_view rest = joined; !rest.empty();) {
    const std::size_t skipped = skipped_length(rest);
    const std::size_t length = skipped != 0 ? skipped : token_length(rest);
    text += skipped == 0 ? rest.substr(0, length) : rest[0] == 'R' ? "\"\"" : rest[1] == '*' ? " " : "";
    rest.remove_prefix(length);
  }
  return text;
}

std::string blank_comments(std::string_view source) {
  std::string text(source);
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t skipped = skipped_length(source.substr(at));
    text.replace(at, skipped, skipped, ' ');
    at += skipped != 0 ? skipped : token_length(source.substr(at));
  }
  return text;
}

std::string with_universal_names(std::string_view source) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::ranges::all_of(source, is_ascii)) return std::string(source);
  const std::string code = blank_comments(source);
  std::string text;
  std::size_t copied = 0;
  bool is_prose = false;  // Up to the end of the line.
  std::string_view before;
  for (const std::string_view token : split_tokens(code)) {
    is_prose =
        token != "\n" && (is_prose || (before == "#" && is_among(token, {"include", "error", "warning"})));
    before = token;
    const auto at = static_cast<std::size_t>(token.data() - code.data());
    const Character letter =
        is_prose || is_ascii(token[0]) ? Character{} : first_character(source.substr(at));
    if (letter.bytes == 0) continue;
    text += cat(source.substr(copied, at - copied), "\\U");
    for (int shift = 28; shift >= 0; shift -= 4) text += "0123456789abcdef"[letter.code >> shift & 15];
    copied = at + letter.bytes;
  }
  return text += source.substr(copied);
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
