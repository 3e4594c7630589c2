#pragma once

#include <string>
#include <string_view>

#include "core/text.hpp"

namespace cutwater {

/// `text` in quotes, escaped as JSON needs.
inline std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      result += cat("\\u00", letter / 16, "0123456789abcdef"[letter % 16]);
    } else {
      result += letter;
    }
  }
  return result + '"';
}

}  // namespace cutwater
