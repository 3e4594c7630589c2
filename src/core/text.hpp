#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "cutwater/dim3.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater {

inline constexpr std::size_t npos = std::string_view::npos;

// `cat` writes any type for which an `append` is declared in the type's namespace.
inline void append(std::string& text, std::string_view part) { text += part; }
void append(std::string& text, double number);
void append(std::string& text, DType dtype);
void append(std::string& text, const Dim3& size);

template <std::integral T>
void append(std::string& text, T value) {
  if constexpr (std::same_as<T, char>) {
    text += value;
  } else {
    text += std::to_string(value);
  }
}

/// The parts, written one after another. It is cold because it mostly builds error messages.
template <class... Parts>
[[gnu::cold]] std::string cat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class Range>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    append(text, item);
    before = separator;
  }
  return text;
}

/// The parts between separators. A separator at the very end starts no part, so empty text has none.
std::vector<std::string_view> split_at(std::string_view text, char separator);

struct Character {
  char32_t code = 0;
  std::size_t bytes = 0;
};

/// The UTF-8 character that `text`, which is not empty, starts with. It has no bytes if there is none.
Character first_character(std::string_view text);

/// Some editors start a UTF-8 file with a mark that is no part of its text.
std::string_view without_byte_order_mark(std::string_view text);

}  // namespace cutwater
