#include "cutwater/views.hpp"

#include "base/bindings.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/splitting.hpp"

namespace cutwater::python {

void bind_views(nb::module_& module) {
  const auto def = [&](const char* name, auto function, const auto&... parameters) {
    module.def(name, function, "x"_a, parameters..., as_call, as_view);
  };
  const auto axes = "axes"_a.none();
  const auto shape = "shape"_a.none();
  def("permute_dims", permute_dims, axes);
  def("moveaxis", moveaxis, "source"_a, "destination"_a);
  def("swapaxes", swapaxes, "axis1"_a, "axis2"_a);
  def("reshape", reshape, shape, "copy"_a.none());
  def("ravel", ravel);
  def("broadcast_to", broadcast_to, shape);
  def("flip", flip, axes);
  def("expand_dims", expand_dims, axes);
  def("squeeze", squeeze, axes);
  def("diagonal", diagonal, "offset"_a, "axis1"_a, "axis2"_a);
  def("sliding_window_view", sliding_window_view, shape, axes);
  def("as_strided", as_strided, shape, "strides"_a, "offset"_a);
  def("view_as", view_as, "dtype"_a);
  def("real_view", real_view);
  def("imag_view", imag_view);
  module.def(
      "broadcast_shapes", [](const Shape& a, const Shape& b) { return to_tuple(broadcast_shapes(a, b)); },
      "first"_a, "second"_a);
}

}  // namespace cutwater::python
