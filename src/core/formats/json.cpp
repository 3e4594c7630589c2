#include "core/formats/json.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cutwater {

std::string json_string(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result = "\"";
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    const std::size_t length = first_character(text).bytes;
    if (first == '"' || first == '\\') result += '\\';
    if (first < ' ' || length == 0) {
      result += cat("\\u00", digits[first / 16], digits[first % 16]);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result + '"';
}

}  // namespace cutwater
