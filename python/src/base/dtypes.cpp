#include "base/dtypes.hpp"

#include <array>

#include "base/array_object.hpp"
#include "base/conversions.hpp"
#include "base/huge_integers.hpp"
#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

struct DTypeObject {
  DType value;
};

std::array<nb::handle, dtype_count> dtype_objects;

constexpr auto every_dtype = [] {
  std::array<DType, dtype_count> dtypes{};
  for (std::size_t index = 0; index < dtypes.size(); ++index) dtypes[index] = static_cast<DType>(index);
  return dtypes;
}();

bool is_type(nb::handle object, PyTypeObject& type) {
  return object.ptr() == reinterpret_cast<PyObject*>(&type);
}

nb::object equals(DTypeObject self, nb::handle other) {
  const std::optional<DType> dtype = find_dtype(other);
  if (!dtype) return nb::not_implemented();
  return nb::bool_(dtype == self.value && nb::getattr(other, "isnative", Py_True).is(Py_True));
}

/// Equal objects must hash alike.
Py_hash_t hash(DTypeObject self) {
  const nb::handle twin = find_numpy_dtype(self.value);
  return twin ? PyObject_Hash(twin.ptr()) : static_cast<Py_hash_t>(self.value);
}

const char* kind(DTypeObject self) {
  if (is_inexact(self.value)) return is_complex(self.value) ? "c" : "f";
  if (is_signed_integer(self.value)) return "i";
  return is_unsigned_integer(self.value) ? "u" : "b";
}

bool is_number(nb::handle object) {
  return PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()) || PyComplex_Check(object.ptr()) ||
         is_numpy_scalar(object);
}

DType result_type(const nb::args& items) {
  std::optional<DType> result;
  for (const nb::handle item : items) {
    if (is_number(item)) continue;
    const DType dtype = is_array(item) ? array_in(item).dtype() : from_python<DType>(item);
    result = promote_types(result.value_or(dtype), dtype);
  }
  for (const nb::handle item : items) {
    if (!is_number(item)) continue;
    const Scalar number = is_huge_integer(item) ? 0 : from_python<Scalar>(item);  // Only its kind counts.
    result = promote_types(result.value_or(DType::bool_), number);
  }
  if (!result) throw ValueError("result_type: give at least one array, dtype or number.");
  return *result;
}

}  // namespace

nb::handle dtype_object(DType dtype) { return dtype_objects[static_cast<std::size_t>(dtype)]; }

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : every_dtype) {
    if (name_of(dtype) == name) return dtype;
  }
  return {};
}

std::string dtype_names() { return join(every_dtype); }

std::optional<DType> find_dtype(nb::handle object) {
  for (const DType dtype : every_dtype) {
    if (dtype_object(dtype).is(object)) return dtype;
  }
  if (is_type(object, PyBool_Type)) return DType::bool_;
  if (is_type(object, PyLong_Type)) return DType::int64;
  if (is_type(object, PyFloat_Type)) return DType::float64;
  if (is_type(object, PyComplex_Type)) return DType::complex128;
  if (nb::isinstance<nb::str>(object)) {
    if (const std::optional<DType> named = dtype_named(nb::cast<std::string_view>(object))) return named;
  }
  if (object.is_none() || is_array(object)) return {};  // NumPy would make a type of either.
  try {
    return from_numpy_dtype(numpy().attr("dtype")(object));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError) && !error.matches(PyExc_ValueError)) throw;
    return {};
  }
}

void bind_dtypes(nb::module_& module) {
  const auto name = [](DTypeObject self) { return name_of(self.value); };
  const auto twin = [](DTypeObject self) { return numpy_dtype(self.value); };
  nb::class_<DTypeObject>(module, "DType", "An element type. It equals NumPy's type of the same name.")
      .def_prop_ro("name", name, "Such as 'float32'.")
      .def_prop_ro("kind", kind, "'b', 'i', 'u', 'f' or 'c', as in NumPy.")
      .def_prop_ro(
          "itemsize", [](DTypeObject self) { return size_of(self.value); }, "The bytes in one element.")
      .def_prop_ro("dtype", twin, "NumPy's type. Through it, NumPy takes this wherever it takes a dtype.")
      .def_prop_ro(
          "type", [](DTypeObject self) { return nb::getattr(numpy_dtype(self.value), "type"); },
          "NumPy's scalar type, such as `numpy.float32`.")
      .def_prop_ro("__numpy_dtype__", twin)
      .def(
          "__call__",
          [](DTypeObject self, nb::handle value) { return numpy_dtype(self.value).attr("type")(value); },
          "A NumPy scalar of this type, which keeps its type in an operation or a launch.")
      .def("__eq__", equals, nb::arg().none())
      .def("__hash__", hash)
      .def("__reduce__", name)  // Pickle and copy look the name up in the module.
      .def("__str__", name)
      .def("__repr__", [](DTypeObject self) { return cat("cutwater.", self.value); });

  for (const DType dtype : every_dtype) {
    dtype_objects[static_cast<std::size_t>(dtype)] = nb::cast(DTypeObject{dtype}).release();
    module.attr(cat(dtype).c_str()) = dtype_object(dtype);
  }
  module.def(
      "dtype", [](DType dtype) { return dtype; }, nb::arg("dtype"),
      "The type that a name, a Python type or one of NumPy's stands for.");
  module.def("result_type", result_type, "The type that these arrays, dtypes and numbers promote to.");
}

}  // namespace cutwater::python
