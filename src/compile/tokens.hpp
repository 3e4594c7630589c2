#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace cutwater::compiler {

/// C++ text as it is before preprocessing, without its comments and with its continued lines joined.
/// Each literal in quotes stays as it is; a raw one is emptied.
std::string strip_comments(std::string_view source);

/// The text with blanks over its comments and raw literals, so that each token keeps its place.
std::string blank_comments(std::string_view source);

/// The text with each letter outside ASCII written as a universal character name, except in comments,
/// literals and the names of headers. nvcc takes such letters in names, and NVRTC only in this form.
std::string with_universal_names(std::string_view source);

/// Takes the first token off such text: a word, a literal, `::`, a line end or a single mark. Empty at the
/// end.
std::string_view take_token(std::string_view& text);

std::vector<std::string_view> split_tokens(std::string_view text);

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$';
}

inline bool is_identifier(std::string_view token) {
  return !token.empty() && is_word_character(token[0]) && (token[0] < '0' || token[0] > '9');
}

inline bool is_among(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token) != words.end();
}

}  // namespace cutwater::compiler
