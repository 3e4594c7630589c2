#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cutwater/scalar.hpp"

namespace cutwater::command {

/// What a command has to say: a tree that is printed as JSON, or as an outline for people.
class Report {
 public:
  using Fields = std::vector<std::pair<std::string, Report>>;

  /// Nothing: `null` in JSON, and left out of an outline.
  Report() = default;
  Report(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
  Report(Scalar number, DType dtype = DType::float64);
  template <Element T>
  Report(T number) : Report(Scalar(number)) {}
  template <class T>
  Report(const std::optional<T>& value) : Report(value ? Report(*value) : Report()) {}

  static Report unless_empty(const std::string& text) { return text.empty() ? Report() : Report(text); }
  static Report object(Fields fields);
  static Report list(std::vector<Report> items);

  template <class Range, class Function>
  static Report list_of(const Range& range, const Function& function) {
    std::vector<Report> items;
    items.reserve(range.size());
    for (const auto& each : range) items.emplace_back(function(each));
    return list(std::move(items));
  }

  /// Numbers that are not finite are the strings "nan", "inf" and "-inf", since JSON has none.
  std::string json() const;
  std::string outline(const std::string& indent = "") const;

 private:
  enum class Kind : std::uint8_t { nothing, text, literal, list, object };

  bool is_leaf() const { return kind_ != Kind::list && kind_ != Kind::object; }
  bool fits_on_a_line() const;
  std::string line() const;

  Kind kind_ = Kind::nothing;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Report> items_;
};

}  // namespace cutwater::command
