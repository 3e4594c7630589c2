#include "base/conversions.hpp"

#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

/// Before version 2.3, NumPy's has `__index__` as Python's does.
bool is_bool(nb::handle object) {
  return PyBool_Check(object.ptr()) || std::string_view(Py_TYPE(object.ptr())->tp_name) == "numpy.bool";
}

std::optional<Scalar> find_whole_number(PyObject* object) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (overflow == 0) return Scalar(value);
  const unsigned long long large = PyLong_AsUnsignedLongLong(object);
  if (PyErr_Occurred() == nullptr) return Scalar(large);
  PyErr_Clear();
  return {};
}

bool is_sequence(nb::handle object) {
  return PySequence_Check(object.ptr()) != 0 && !PyUnicode_Check(object.ptr()) && !is_array(object);
}

}  // namespace

std::optional<Scalar> find_number(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyBool_Check(raw)) return Scalar(raw == Py_True);
  if (PyLong_Check(raw)) return find_whole_number(raw);
  // NumPy's scalars come first, since numpy.float64 is also a float.
  if (!PyFloat_CheckExact(raw) && !PyComplex_CheckExact(raw) && is_numpy_scalar(object)) {
    const std::optional<DType> dtype = from_numpy_dtype(object.attr("dtype"));
    if (!dtype) return {};
    if (dtype == DType::bool_) return Scalar(PyObject_IsTrue(raw) == 1).typed(*dtype);
    if (is_complex(*dtype))
      return find_number(nb::handle(reinterpret_cast<PyObject*>(&PyComplex_Type))(object))->typed(*dtype);
    return find_number(checked(is_floating(*dtype) ? PyNumber_Float(raw) : PyNumber_Long(raw)))
        ->typed(*dtype);
  }
  if (PyFloat_Check(raw)) return Scalar(PyFloat_AS_DOUBLE(raw));
  if (PyComplex_Check(raw)) return Scalar::complex(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
  return {};
}

std::optional<Scalar> find_number_for(nb::handle object, DType dtype) {
  if (is_host_array(object) && nb::cast<int>(object.attr("ndim")) == 0)
    return find_number(object[nb::tuple()]);
  const std::optional<Scalar> number = find_number(object);
  if (number || !PyLong_Check(object.ptr())) return number;
  if (is_inexact(dtype)) {
    const double value = PyLong_AsDouble(object.ptr());
    if (PyErr_Occurred() == nullptr) return value;
    PyErr_Clear();
    throw OverflowError("The integer is beyond the range of float64. Use a smaller one, or an infinity.");
  }
  throw OverflowError("The integer does not fit in 64 bits. Write it as a float.");
}

std::optional<std::int64_t> find_integer(nb::handle object) {
  if (!PyLong_CheckExact(object.ptr()) && (is_bool(object) || PyIndex_Check(object.ptr()) == 0)) return {};
  const Py_ssize_t value = PyNumber_AsSsize_t(object.ptr(), nullptr);
  if (value != -1 || PyErr_Occurred() == nullptr) return value;
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();
  return {};
}

template <>
DType from_python(nb::handle object) {
  if (const std::optional<DType> dtype = find_dtype(object)) return *dtype;
  const std::string given = is_array(object) ? describe(object) : nb::repr(object).c_str();
  throw TypeError(cat("Expected a dtype, got ", given, ". Choose from: ", dtype_names(), '.'));
}

template <>
Scalar from_python(nb::handle object) {
  if (is_array(object) && array_in(object).ndim() == 0)
    return in_call([&] { return array_in(object).item(); });
  if (const std::optional<Scalar> number = find_number_for(object, DType::int64)) return *number;
  throw TypeError(cat("Expected a number, got ", describe(object), '.'));
}

template <>
Shape from_python(nb::handle object) {
  if (const std::optional<std::int64_t> only = find_integer(object)) return {*only};
  if (!is_sequence(object)) {
    throw TypeError(cat("Expected an integer or a tuple of integers, got ", describe(object), '.'));
  }
  Shape values;
  for (const nb::handle item : object) {
    const std::optional<std::int64_t> value = find_integer(item);
    if (!value) throw TypeError(cat("Expected a tuple of integers, but it holds ", describe(item), '.'));
    if (values.size() == max_rank) throw ValueError(cat("An array has at most ", max_rank, " axes."));
    values.push_back(*value);
  }
  return values;
}

template <>
AnyDevice from_python(nb::handle object) {
  if (nb::isinstance<Device>(object)) return {nb::cast<const Device&>(object)};
  if (nb::isinstance<nb::str>(object)) {
    const auto name = nb::cast<std::string_view>(object);
    return {in_call([&] { return Device(name); })};
  }
  if (const std::optional<std::int64_t> number = find_integer(object)) {
    return {in_call([&] { return Device(*number); })};
  }
  throw TypeError(
      cat("Expected a Device, a name such as \"cuda:0\" or a number, got ", describe(object), '.'));
}

template <>
std::vector<Array> from_python(nb::handle object) {
  if (!is_sequence(object)) {
    throw TypeError(cat("Expected a list or a tuple of Arrays, got ", describe(object), '.'));
  }
  std::vector<Array> arrays;
  for (const nb::handle item : object) arrays.push_back(expect_array(item));
  return arrays;
}

nb::object to_python(const Scalar& number) {
  if (is_complex(number.held_as())) return checked(PyComplex_FromDoubles(number.to_double(), number.imag()));
  if (is_floating(number.held_as())) return nb::float_(number.to_double());
  const std::uint64_t bits = number.to_bits(number.held_as()).value();
  if (number.held_as() == DType::bool_) return nb::bool_(bits != 0);
  return number.held_as() == DType::uint64 ? nb::int_(bits) : nb::int_(static_cast<std::int64_t>(bits));
}

nb::object to_tuple(const Shape& values) {
  nb::object tuple = checked(PyTuple_New(static_cast<Py_ssize_t>(values.size())));
  for (std::size_t index = 0; index < values.size(); ++index) {
    PyTuple_SET_ITEM(tuple.ptr(), index, checked(PyLong_FromLongLong(values[index])).release().ptr());
  }
  return tuple;
}

std::size_t bytes_of(const Shape& shape, DType dtype) {
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  for (const std::int64_t length : shape) {
    if (length < 0 || __builtin_mul_overflow(bytes, length, &bytes)) {
      throw ValueError(
          cat("No memory can have the shape (", join(shape), "): a length is negative or too large."));
    }
  }
  return static_cast<std::size_t>(bytes);
}

Stream choose_stream(MaybeDevice device, MaybeStream stream) {
  if (!stream) return device ? Stream::current(*device) : Stream::current();
  if (device && *device != stream->device()) {
    throw ValueError(cat("`device` is ", device->name(), ", but `stream` is on ", stream->device().name(),
                         ". Give only one of them."));
  }
  return *stream;
}

}  // namespace cutwater::python
