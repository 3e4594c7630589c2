#include "core/text.hpp"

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

}  // namespace cutwater
