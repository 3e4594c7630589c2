#include "report.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/formats/json.hpp"
#include "core/text.hpp"

namespace cutwater::command {
namespace {

/// The fewest digits that read back as the same number.
template <class T>
std::string shortest(T number) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace

Report::Report(Scalar number, DType dtype) : kind_(Kind::literal) {
  const double real = number.to_double();
  const std::uint64_t bits = number.to_bits(number.held_as()).value();
  if (number.held_as() == DType::bool_) {
    text_ = bits != 0 ? "true" : "false";
  } else if (is_integer(number.held_as())) {
    text_ = real < 0 ? cat(static_cast<std::int64_t>(bits)) : cat(bits);
  } else if (std::isfinite(real)) {
    text_ = dtype == DType::float64 ? shortest(real) : shortest(static_cast<float>(real));
  } else {
    kind_ = Kind::text;
    text_ = std::isnan(real) ? "nan" : shortest(real);
  }
}

Report Report::object(Fields fields) {
  Report result;
  result.kind_ = Kind::object;
  for (auto& [key, value] : fields) {
    result.keys_.push_back(std::move(key));
    result.items_.push_back(std::move(value));
  }
  return result;
}

Report Report::list(std::vector<Report> items) {
  Report result;
  result.kind_ = Kind::list;
  result.items_ = std::move(items);
  return result;
}

std::string Report::json() const {
  if (kind_ == Kind::nothing) return "null";
  if (is_leaf()) return kind_ == Kind::text ? json_string(text_) : text_;
  std::vector<std::string> parts;
  parts.reserve(items_.size());
  for (std::size_t index = 0; index < items_.size(); ++index) {
    parts.push_back((kind_ == Kind::object ? json_string(keys_[index]) + ": " : "") + items_[index].json());
  }
  return kind_ == Kind::object ? cat('{', join(parts), '}') : cat('[', join(parts), ']');
}

bool Report::fits_on_a_line() const {
  return kind_ != Kind::object && std::ranges::all_of(items_, &Report::is_leaf);
}

std::string Report::line() const {
  if (is_leaf()) return text_;
  std::vector<std::string> parts(items_.size());
  std::ranges::transform(items_, parts.begin(), &Report::text_);
  return cat('[', join(parts), ']');
}

std::string Report::outline(const std::string& indent) const {
  std::string text;
  for (std::size_t index = 0; index < items_.size(); ++index) {
    const Report& item = items_[index];
    if (item.kind_ == Kind::nothing) continue;
    const std::string label = kind_ == Kind::object ? keys_[index] + ':' : "-";
    if (item.fits_on_a_line()) {
      text += cat(indent, label, ' ', item.line(), '\n');
    } else if (kind_ == Kind::object) {
      text += cat(indent, label, '\n', item.outline(indent + "  "));
    } else {
      text += item.outline(indent + "  ").replace(indent.size(), 1, label);
    }
  }
  return text;
}

}  // namespace cutwater::command
