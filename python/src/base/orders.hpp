#pragma once

#include <optional>
#include <string_view>

#include "base/choices.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/views.hpp"

// NumPy's `order=`. A column-major array is the transpose of a row-major one.

namespace cutwater::python {

enum class Order : std::uint8_t { any, row_major, column_major };

using OrderName = std::optional<std::string_view>;

/// For where the order decides only how the elements lie in memory.
inline Order memory_order(OrderName name) {
  constexpr std::pair<std::string_view, Order> orders[] = {
      {"C", Order::row_major}, {"F", Order::column_major}, {"K", Order::any}, {"A", Order::any}};
  return name ? choose("`order`", *name, orders) : Order::any;
}

/// For where the order decides which element is next.
inline Order reading_order(OrderName name) {
  constexpr std::pair<std::string_view, Order> orders[] = {{"C", Order::row_major},
                                                           {"F", Order::column_major}};
  return name ? choose("`order`", *name, orders) : Order::row_major;
}

/// The array itself if its elements lie in that order, else a copy in which they do.
inline Array laid_out(const Array& array, Order order) {
  if (order == Order::column_major) return transpose(ascontiguousarray(transpose(array)));
  return order == Order::row_major ? ascontiguousarray(array) : array;
}

inline bool lies_in(const Array& array, Order order) {
  return order == Order::any || (order == Order::row_major ? array : transpose(array)).is_contiguous();
}

}  // namespace cutwater::python
