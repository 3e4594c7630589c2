// The ways in which an Array's values come to the host.

#include <array>

#include "array/layout.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/orders.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "cutwater/views.hpp"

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

/// A copy in which each axis keeps only `count` elements at each end, if it has more.
Array ends_of(const Array& array, std::int64_t count) {
  Shape shape = array.shape();
  Shape paired_shape;
  Strides paired_strides;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    const std::int64_t length = array.shape()[axis];
    if (length == 1) continue;
    if (length > 2 * count) {
      paired_shape.push_back(2);
      paired_strides.push_back((length - count) * array.strides()[axis]);
      shape[axis] = 2 * count;
    }
    paired_shape.push_back(length > 2 * count ? count : length);
    paired_strides.push_back(array.strides()[axis]);
  }
  return reshape(as_strided(array, paired_shape, paired_strides), shape, true);
}

/// NumPy's text for the values. Of an array that it abridges, only what is shown is downloaded.
nb::object values_text(const Array& array, const char* separator, const char* prefix) {
  const nb::object options = numpy().attr("get_printoptions")();
  const auto shown = nb::cast<std::int64_t>(options["edgeitems"]);
  const bool abridged = nb::int_(array.size()) > options["threshold"] && shown > 0 && shown < array.size();
  // With one more at each end, NumPy still finds something to leave out.
  const nb::object values =
      download_readable(abridged ? in_call([&] { return ends_of(array, shown + 1); }) : array);
  return numpy().attr("array2string")(values, "separator"_a = separator, "prefix"_a = prefix,
                                      "threshold"_a = abridged ? nb::object(nb::int_(0)) : nb::none());
}

nb::object to_text(const Array& array) {
  return array.ndim() == 0 ? nb::str(download_readable(array)) : values_text(array, " ", "");
}

std::string to_repr(const Array& array) {
  const std::string text = nb::str(values_text(array, ", ", "Array(")).c_str();
  const bool shape_is_hidden = array.size() == 0 || text.find("...") != std::string::npos;
  const std::string shape = shape_is_hidden ? cat(", shape=", nb::repr(to_tuple(array.shape())).c_str()) : "";
  return cat("Array(", text, shape, ", dtype=", array.dtype(), ", device='", array.device().name(), "')");
}

nb::object format(const Array& array, const nb::str& specification) {
  if (nb::len(specification) == 0) return to_text(array);
  return checked(PyObject_Format(item(array).ptr(), specification.ptr()));
}

void expect_twin(std::string_view what, nb::handle host, const Array& array) {
  if (!is_host_array(host) || from_numpy_dtype(host.attr("dtype")) != array.dtype())
    throw TypeError(cat(what, " wants a NumPy array of ", array.dtype(), ", which is this array's type."));
  if (const Shape shape = from_python<Shape>(host.attr("shape")); shape != array.shape())
    throw ValueError(cat(what, " wants a NumPy array of shape ", array.shape(), ", got ", shape, '.'));
}

nb::object get(const Array& array, MaybeStream stream, OrderName order_name, nb::handle out) {
  const bool by_columns = memory_order(order_name) == Order::column_major;
  if (!out.is_none()) expect_twin("get: `out`", out, array);
  const Array source = in_call([&] { return by_columns ? transpose(array) : array; });
  nb::object values;
  {
    std::optional<StreamScope> scope;
    if (stream) scope.emplace(*stream);
    values = download(source);
  }
  if (by_columns) values = values.attr("T");
  if (out.is_none()) return values;
  out[nb::ellipsis()] = values;
  return nb::borrow(out);
}

nb::object get_any(nb::handle object, MaybeStream stream, OrderName order, nb::handle out) {
  if (is_array(object)) return get(array_in(object), stream, order, out);
  if (!out.is_none()) throw TypeError("asnumpy: `out` serves only for an Array. Use numpy.copyto.");
  return numpy().attr("asarray")(object, "order"_a = order);
}

void set(const Array& array, nb::handle values, MaybeStream stream) {
  expect_twin("set", values, array);
  const Stream chosen = stream ? *stream : in_call([&] { return Stream::current(array.device()); });
  const Array uploaded = upload(values, {}, chosen);
  in_call([&] {
    const StreamScope scope(chosen);
    array.assign(uploaded);
  });
}

nb::bytes to_bytes(const Array& array, OrderName order) {
  const HostMemory memory = in_call([&] {
    return (reading_order(array, order) == Order::column_major ? transpose(array) : array).to_host();
  });
  return nb::bytes(memory.get(), bytes_of(array.shape(), array.dtype()));
}

nb::object rounded(const Array& array, nb::handle digits) {
  return nb::module_::import_("builtins").attr("round")(item(array), digits);
}

}  // namespace

void bind_host_values(nb::module_& module) {
  const auto stream = "stream"_a = nb::none();
  const auto order = "order"_a.none() = "C";
  const auto out = "out"_a = nb::none();
  module.def("asnumpy", get_any, "a"_a, stream, order, out,
             "Waits, and gives an Array's values as a NumPy array. Anything else goes to `numpy.asarray`.");
  def_method("get", get, stream, order, out, "CuPy's name for `numpy`. It can write to a NumPy array `out`.");
  def_method("set", set, "arr"_a, stream,
             "Uploads a NumPy array of the same shape and type into this array.");
  def_method("tobytes", to_bytes, order, "Waits, and gives the elements' bytes.");
  def_method("__round__", rounded, "ndigits"_a = nb::none());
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
