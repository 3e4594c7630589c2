// The ways in which an Array's values come to the host.

#include <array>

#include "bindings.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "numpy.hpp"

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

/// The values, as float32 if they are bfloat16, so that NumPy alone can read them.
nb::object download_readable(const Array& array) {
  if (array.dtype() != DType::bfloat16) return download(array);
  return download(in_call([&] { return astype(array, DType::float32); }));
}

nb::object to_host_array(const Array& array, nb::handle dtype, std::optional<bool> copy) {
  if (copy == false) throw ValueError("An Array's values reach NumPy only as a copy. Leave out copy=False.");
  const nb::object values = dtype.is_none() ? download(array) : download_readable(array);
  return call_python(numpy().attr("asarray"), std::array{values.ptr(), dtype.ptr()});
}

nb::object to_text(const Array& array) { return nb::str(download_readable(array)); }

std::string to_repr(const Array& array) {
  const nb::object values =
      numpy().attr("array2string")(download_readable(array), "separator"_a = ", ", "prefix"_a = "Array(");
  const std::string text = nb::str(values).c_str();
  const bool shape_is_hidden = array.size() == 0 || text.find("...") != std::string::npos;
  const std::string shape = shape_is_hidden ? cat(", shape=", nb::repr(to_tuple(array.shape())).c_str()) : "";
  return cat("Array(", text, shape, ", dtype=", array.dtype(), ", device='", array.device().name(), "')");
}

nb::object format(const Array& array, const nb::str& specification) {
  if (nb::len(specification) == 0) return to_text(array);
  return checked(PyObject_Format(item(array).ptr(), specification.ptr()));
}

}  // namespace

void bind_host_values() {
  def_method("numpy", download, "Waits, and gives a copy of the values as a row-major NumPy array.");
  def_method("item", item, "Waits, and gives the only element as a Python number.");
  def_method(
      "tolist", [](const Array& array) { return download_readable(array).attr("tolist")(); },
      "Waits, and gives the values as nested lists of Python numbers.");
  def_method("__array__", to_host_array, "dtype"_a = nb::none(), "copy"_a = nb::none());
  def_method("__bool__", [](const Array& array) { return PyObject_IsTrue(item(array).ptr()) == 1; });
  def_method("__int__", [](const Array& array) { return checked(PyNumber_Long(item(array).ptr())); });
  def_method("__float__", [](const Array& array) { return checked(PyNumber_Float(item(array).ptr())); });
  def_method("__complex__", [](const Array& array) {
    const Scalar number = in_call([&] { return array.item(); });
    return to_python(Scalar::complex(number.to_double(), number.imag()));
  });
  def_method("__index__", to_position);
  def_method("__str__", to_text);
  def_method("__repr__", to_repr);
  def_method("__format__", format);
}

}  // namespace cutwater::python
