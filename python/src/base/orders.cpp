#include "base/orders.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/choices.hpp"

namespace cutwater::python {
namespace {

/// NumPy's 'A'.
Order nearest_order(const Array& array) {
  return !array.is_contiguous() && lies_in(array, Order::column_major) ? Order::column_major
                                                                       : Order::row_major;
}

/// NumPy's 'K'. An axis that does not move has no place of its own, so others may pass it.
void sort_by_stride(Axes& axes, const Array& array) {
  const auto step = [&](std::int64_t axis) {
    return array.shape()[axis] == 1 ? 0 : std::abs(array.strides()[axis]);
  };
  for (auto* axis = axes.end(); axis-- != axes.begin();) {
    auto* place = axis;
    for (auto* inner = axis + 1; inner != axes.end() && step(*axis) != 0; ++inner) {
      if (step(*inner) == 0) continue;
      if (step(*inner) <= step(*axis)) break;
      place = inner;
    }
    std::rotate(axis, axis + 1, place + 1);
  }
}

}  // namespace

Order memory_order(OrderName name) {
  constexpr std::pair<std::string_view, Order> orders[] = {
      {"C", Order::row_major}, {"F", Order::column_major}, {"K", Order::any}, {"A", Order::any}};
  return name ? choose("`order`", *name, orders) : Order::any;
}

Order reading_order(const Array& array, OrderName name) {
  const std::pair<std::string_view, Order> orders[] = {
      {"C", Order::row_major}, {"F", Order::column_major}, {"A", Order::any}};
  const Order order = name ? choose("`order`", *name, orders) : Order::row_major;
  return order == Order::any ? nearest_order(array) : order;
}

std::optional<Axes> axis_order(const Array& model, OrderName name) {
  const Order order = name == "A" ? nearest_order(model) : memory_order(name);
  if (order != Order::column_major && name != "K") return {};
  Axes axes = model.shape();
  std::iota(axes.begin(), axes.end(), 0);
  if (order == Order::column_major) {
    std::ranges::reverse(axes);
  } else {
    sort_by_stride(axes, model);
  }
  return axes;
}

Array with_axes_restored(const Array& permuted, const Axes& axes) {
  Axes places = axes;
  for (std::size_t place = 0; place < axes.size(); ++place)
    places[axes[place]] = static_cast<std::int64_t>(place);
  return permute_dims(permuted, places);
}

}  // namespace cutwater::python
