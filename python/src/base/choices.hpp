#pragma once

#include <string_view>
#include <utility>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {

/// The value that an option's name stands for. `what` is such as "pad: `mode`".
template <class Value, std::size_t count>
Value choose(std::string_view what, std::string_view name,
             const std::pair<std::string_view, Value> (&choices)[count]) {
  for (const auto& [known, value] : choices) {
    if (known == name) return value;
  }
  std::string names;
  for (const auto& choice : choices) names += cat(names.empty() ? "'" : ", '", choice.first, '\'');
  throw ValueError(cat(what, " cannot be '", name, "'. Choose from: ", names, '.'));
}

}  // namespace cutwater::python
