#include "base/dtypes.hpp"

#include <array>

#include "base/array_object.hpp"
#include "base/numpy.hpp"
#include "core/text.hpp"

namespace cutwater::python {
namespace {

/// NumPy's two objects for a type. The GIL guards them, and they are never released.
struct Twins {
  nb::handle dtype;
  nb::handle scalar_type;
};

std::array<Twins, dtype_count> twins;

constexpr auto every_dtype = [] {
  std::array<DType, dtype_count> dtypes{};
  for (std::size_t index = 0; index < dtypes.size(); ++index) dtypes[index] = static_cast<DType>(index);
  return dtypes;
}();

bool is_type(nb::handle object, PyTypeObject& type) {
  return object.ptr() == reinterpret_cast<PyObject*>(&type);
}

std::optional<DType> find_twin(nb::handle object) {
  for (std::size_t index = 0; index < twins.size(); ++index) {
    if (twins[index].dtype.is(object) || twins[index].scalar_type.is(object)) return every_dtype[index];
  }
  return {};
}

std::optional<DType> dtype_named(std::string_view name) {
  for (const DType dtype : every_dtype) {
    if (name_of(dtype) == name) return dtype;
  }
  return {};
}

}  // namespace

nb::handle numpy_dtype(DType dtype) {
  Twins& known = twins[static_cast<std::size_t>(dtype)];
  if (known.dtype) return known.dtype;
  if (dtype == DType::bfloat16) nb::module_::import_("ml_dtypes");  // It teaches NumPy the name.
  nb::object made = numpy().attr("dtype")(name_of(dtype));
  known.scalar_type = nb::getattr(made, "type").release();
  known.dtype = made.release();
  return known.dtype;
}

std::optional<DType> from_numpy_dtype(nb::handle dtype) {
  if (const std::optional<DType> known = find_twin(dtype)) return known;
  const std::optional<DType> found = dtype_named(nb::str(dtype.attr("name")).c_str());
  if (found) numpy_dtype(*found);  // NumPy works out a name slowly, so be ready for the next time.
  return found;
}

std::string dtype_names() { return join(every_dtype); }

std::optional<DType> find_dtype(nb::handle object) {
  if (const std::optional<DType> known = find_twin(object)) return known;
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

}  // namespace cutwater::python
