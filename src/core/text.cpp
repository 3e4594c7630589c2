#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

namespace cutwater {

void append(std::string& text, double number) {
  char digits[32];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), number).ptr);
}

void append(std::string& text, DType dtype) { text += name_of(dtype); }

void append(std::string& text, const Dim3& size) {
  text += cat('(', size.x, ", ", size.y, ", ", size.z, ')');
}

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
  }
  return parts;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace cutwater
