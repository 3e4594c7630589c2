// The ways in which an Array's values come to the host.

#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

nb::object item(const Array& array) {
  return to_python(in_call([&] { return array.item(); }));
}

nb::object to_position(const Array& array) {
  if (array.ndim() != 0 || !is_integer(array.dtype())) {
    throw TypeError("Only a 0-d array of integers can stand for an integer.");
  }
  return item(array);
}

}  // namespace

void bind_host_values() {
  def_method("numpy", download, "Waits, and gives a copy of the values as a row-major NumPy array.");
  def_method("_item", item);
  def_method("__bool__", [](const Array& array) { return PyObject_IsTrue(item(array).ptr()) == 1; });
  def_method("__int__", [](const Array& array) { return checked(PyNumber_Long(item(array).ptr())); });
  def_method("__float__", [](const Array& array) { return checked(PyNumber_Float(item(array).ptr())); });
  def_method("__complex__", [](const Array& array) {
    const Scalar number = in_call([&] { return array.item(); });
    return to_python(Scalar::complex(number.to_double(), number.imag()));
  });
  def_method("__index__", to_position);
}

}  // namespace cutwater::python
