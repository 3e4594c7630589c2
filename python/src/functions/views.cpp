#include "cutwater/views.hpp"

#include <algorithm>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/orders.hpp"

namespace cutwater::python {
namespace {

/// NumPy's methods take `(2, 3)` and `2, 3` alike.
Shape spread_shape(const nb::args& lengths) {
  return from_python<Shape>(lengths.size() == 1 ? nb::handle(lengths[0]) : nb::handle(lengths));
}

Array reshape_in_order(const Array& array, Shape shape, OrderName order, std::optional<bool> copy) {
  if (reading_order(array, order) == Order::row_major) return reshape(array, shape, copy);
  std::ranges::reverse(shape);
  return transpose(reshape(transpose(array), shape, copy));
}

Array reshape_method(const Array& array, const nb::args& lengths, OrderName order, std::optional<bool> copy) {
  const Shape shape = spread_shape(lengths);
  return in_call([&] { return reshape_in_order(array, shape, order, copy); });
}

Array ravel_in_order(const Array& array, OrderName order) { return ravel(in_reading_order(array, order)); }

Array flatten(const Array& array, OrderName order) {
  return reshape(in_reading_order(array, order), {-1}, true);
}

Array transposed(const Array& array, const std::optional<Axes>& axes) {
  return axes ? permute_dims(array, *axes) : transpose(array);
}

Array transpose_method(const Array& array, const nb::args& order) {
  std::optional<Axes> axes;
  if (order.size() > 1 || (order.size() == 1 && !nb::handle(order[0]).is_none())) axes = spread_shape(order);
  return in_call([&] { return axes && axes->empty() ? transpose(array) : transposed(array, axes); });
}

template <std::size_t rank>
nb::object with_rank(const nb::args& objects) {
  nb::list views;
  for (const nb::handle object : objects) {
    const Array array = to_array(object);
    views.append(in_call([&] { return at_least(array, rank); }));
  }
  return views.size() == 1 ? nb::object(views[0]) : nb::tuple(views);
}

nb::object broadcast_all_shapes(const nb::args& shapes) {
  Shape result;
  for (const nb::handle shape : shapes) result = broadcast_shapes(result, from_python<Shape>(shape));
  return to_tuple(result);
}

nb::tuple broadcast_arrays(const nb::args& objects) {
  const auto arrays = from_python<std::vector<Array>>(objects);
  Shape shape;
  for (const Array& array : arrays) shape = broadcast_shapes(shape, array.shape());
  nb::list views;
  for (const Array& array : arrays) views.append(in_call([&] { return broadcast_to(array, shape); }));
  return nb::tuple(views);
}

}  // namespace

void bind_views(nb::module_& module) {
  const auto x = "x"_a;
  const auto order = "order"_a.none() = "C";
  module.def("permute_dims", permute_dims, x, "axes"_a, as_call, "A view with the axes in the given order.");
  module.def("matrix_transpose", matrix_transpose, x, as_call, "A view with the last two axes swapped.");
  module.def("moveaxis", moveaxis, x, "source"_a, "destination"_a, as_call,
             "A view with the `source` axes moved to `destination`.");
  module.def("transpose", transposed, x, "axes"_a = nb::none(), as_call,
             "A view with the axes in the given order, or in reverse.");
  module.def("swapaxes", swapaxes, x, "axis1"_a, "axis2"_a, as_call, "A view with two axes swapped.");
  module.def("ravel", ravel_in_order, x, order, as_call,
             "The elements as a contiguous vector: a view where they already lie so, else a copy.");
  module.def("atleast_1d", with_rank<1>, "Each array, with an axis added if it has none.");
  module.def("atleast_2d", with_rank<2>, "Each array, with leading axes added until it has two.");
  module.def("reshape", reshape_in_order, x, "shape"_a, order, nb::kw_only(), "copy"_a = nb::none(), as_call,
             "The elements in a new shape, in which one length may be -1.\n\n"
             "By default this copies only where no view exists; `copy` forces or forbids a copy.");
  module.def("broadcast_to", broadcast_to, x, "shape"_a, as_call,
             "A view that repeats elements to fill `shape`. It cannot be written.");
  module.def("broadcast_shapes", broadcast_all_shapes, "The shape that operands of these shapes give.");
  module.def("broadcast_arrays", broadcast_arrays, "Views of the arrays, broadcast against each other.");
  module.def("flip", flip, x, "axis"_a = nb::none(), as_call,
             "A view with the given axes, or all, reversed.");
  module.def(
      "flipud", [](const Array& array) { return flip(array, Axes{0}); }, x, as_call,
      "A view with the first axis reversed.");
  module.def(
      "fliplr", [](const Array& array) { return flip(array, Axes{1}); }, x, as_call,
      "A view with the second axis reversed.");
  module.def("rot90", rot90, x, "k"_a = 1, "axes"_a = nb::make_tuple(0, 1), as_call,
             "A view turned by `k` right angles, from the first of `axes` towards the second.");
  module.def("expand_dims", expand_dims, x, "axis"_a = 0, as_call,
             "A view with axes of length one at these positions of the result.");
  module.def("squeeze", squeeze, x, "axis"_a = nb::none(), as_call,
             "A view without the given axes, or without all of length one.");
  module.def("as_strided", as_strided, x, "shape"_a, "strides"_a, "offset"_a = 0, as_call,
             "Any view of the array's storage. `strides` and `offset` count elements, from its first one.\n\n"
             "Raises IndexError if the view would reach outside the storage.");

  also_as_method(module, "squeeze");
  also_as_method(module, "swapaxes");
  also_as_method(module, "ravel");
  def_method("flatten", flatten, order, as_call, "A copy of the elements as a vector.");
  def_method("reshape", reshape_method, "shape"_a, order, "copy"_a = nb::none(), "See `cutwater.reshape`.");
  def_method("transpose", transpose_method, "A view with the axes in the given order, or in reverse.");
}

}  // namespace cutwater::python
