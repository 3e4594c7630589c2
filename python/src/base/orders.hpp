#pragma once

#include <optional>
#include <string_view>

#include "cutwater/copies.hpp"
#include "cutwater/views.hpp"

// NumPy's `order=`. A column-major array is the transpose of a row-major one.

namespace cutwater::python {

enum class Order : std::uint8_t { any, row_major, column_major };

using OrderName = std::optional<std::string_view>;

/// For where the order decides only how the elements lie in memory.
Order memory_order(OrderName name);

/// For where the order decides which element is next: 'C', 'F', or 'A' for the one that the array lies in.
Order reading_order(const Array& array, OrderName name);

/// The model's axes from the slowest to the fastest, where 'A' and 'K' follow its layout. Empty if that is
/// plainly row-major.
std::optional<Axes> axis_order(const Array& model, OrderName name);

/// Undoes `permute_dims`.
Array with_axes_restored(const Array& permuted, const Axes& axes);

/// A view whose row-major order is the array's named order.
inline Array in_reading_order(const Array& array, OrderName name) {
  const std::optional<Axes> axes = axis_order(array, name);
  return axes ? permute_dims(array, *axes) : array;
}

/// What `make` gives for the model, with its elements in the named order. `make` gives a row-major array of
/// its argument's shape.
template <class Make>
Array made_like(const Array& model, OrderName name, const Make& make) {
  const std::optional<Axes> axes = axis_order(model, name);
  return axes ? with_axes_restored(make(permute_dims(model, *axes)), *axes) : make(model);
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
