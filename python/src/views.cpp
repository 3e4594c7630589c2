#include "cutwater/views.hpp"

#include "bindings.hpp"

namespace cutwater::python {
namespace {

/// NumPy's methods take `(2, 3)` and `2, 3` alike.
Shape spread_shape(const nb::args& lengths) {
  return from_python<Shape>(lengths.size() == 1 ? nb::handle(lengths[0]) : nb::handle(lengths));
}

Array reshape_method(const Array& array, const nb::args& lengths, std::optional<bool> copy) {
  const Shape shape = spread_shape(lengths);
  return in_call([&] { return reshape(array, shape, copy); });
}

Array transpose_method(const Array& array, const nb::args& order) {
  const Axes axes = spread_shape(order);
  return in_call([&] { return axes.empty() ? transpose(array) : permute_dims(array, axes); });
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
  module.def("permute_dims", permute_dims, x, "axes"_a, as_call, "A view with the axes in the given order.");
  module.def("matrix_transpose", matrix_transpose, x, as_call, "A view with the last two axes swapped.");
  module.def("moveaxis", moveaxis, x, "source"_a, "destination"_a, as_call,
             "A view with the `source` axes moved to `destination`.");
  module.def("reshape", reshape, x, "shape"_a, nb::kw_only(), "copy"_a = nb::none(), as_call,
             "The elements in a new shape, in which one length may be -1.\n\n"
             "By default this copies only where no view exists; `copy` forces or forbids a copy.");
  module.def("broadcast_to", broadcast_to, x, "shape"_a, as_call,
             "A view that repeats elements to fill `shape`. It cannot be written.");
  module.def("broadcast_shapes", broadcast_all_shapes, "The shape that operands of these shapes give.");
  module.def("broadcast_arrays", broadcast_arrays, "Views of the arrays, broadcast against each other.");
  module.def("flip", flip, x, "axis"_a = nb::none(), as_call,
             "A view with the given axes, or all, reversed.");
  module.def("expand_dims", expand_dims, x, "axis"_a = 0, as_call,
             "A view with axes of length one at these positions of the result.");
  module.def("squeeze", squeeze, x, "axis"_a = nb::none(), as_call,
             "A view without the given axes, or without all of length one.");
  module.def("as_strided", as_strided, x, "shape"_a, "strides"_a, "offset"_a = 0, as_call,
             "Any view of the array's storage. `strides` and `offset` count elements, from its first one.\n\n"
             "Raises IndexError if the view would reach outside the storage.");

  also_as_method(module, "squeeze");
  def_method("reshape", reshape_method, "shape"_a, "copy"_a = nb::none(), "See `cutwater.reshape`.");
  def_method("transpose", transpose_method, "A view with the axes in the given order, or in reverse.");
}

}  // namespace cutwater::python
