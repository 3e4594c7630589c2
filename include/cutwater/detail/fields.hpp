#pragma once

// Lists the numbers and pointers in an aggregate. Braces may be left out of an aggregate's initialiser, so
// one made of probes that convert only to non-aggregates visits each in order, however deeply it is nested.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "cutwater/dtype.hpp"

namespace cutwater::detail {

/// One number in a struct on the host. A pointer counts as a uint64.
struct Field {
  DType dtype;
  std::optional<std::size_t> offset;
  std::string_view name;
};

struct FieldProbe {
  template <class T>
  requires(!std::is_aggregate_v<T>) operator T() const {
    if constexpr (ComplexElement<T>) {
      fields.insert(fields.end(), 2, {dtype_of<typename T::value_type>});
    } else if constexpr (Element<T>) {
      fields.push_back({dtype_of<T>});
    } else if constexpr (std::is_enum_v<T>) {
      fields.push_back({dtype_of<std::underlying_type_t<T>>});
    } else if constexpr (std::is_pointer_v<T>) {
      fields.push_back({DType::uint64});
    } else {
      known = false;
    }
    if constexpr (std::is_default_constructible_v<T>) {
      return T();
    } else {
      return std::bit_cast<T>(std::array<std::byte, sizeof(T)>{});
    }
  }

  std::vector<Field>& fields;
  bool& known;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

template <class T, class... Probes>
bool visit_fields(const FieldProbe& probe, const Probes&... probes) {
  constexpr std::size_t most_fields = 64;
  if constexpr (sizeof...(Probes) > most_fields) {
    return false;
  } else if constexpr (requires { T{probes..., probe}; }) {
    return visit_fields<T>(probe, probes..., probe);
  } else if constexpr (requires { T{probes...}; }) {
    static_cast<void>(T{probes...});
    return probe.known;
  } else {
    return false;
  }
}

#pragma GCC diagnostic pop

/// None for a type that is no aggregate, has more than 64 fields, or has one that cannot be seen into.
template <class T>
std::span<const Field> fields_of() {
  static const std::vector<Field> all = [] {
    std::vector<Field> fields;
    bool known = true;
    if constexpr (ComplexElement<T>) {
      fields.assign(2, {dtype_of<typename T::value_type>});
    } else if constexpr (std::is_aggregate_v<T>) {
      if (!visit_fields<T>({fields, known})) fields.clear();
    }
    return fields;
  }();
  return all;
}

}  // namespace cutwater::detail
