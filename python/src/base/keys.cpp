#include "base/keys.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/array_likes.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

std::optional<std::int64_t> slice_bound(PyObject* object) {
  if (object == Py_None) return {};
  if (const std::optional<std::int64_t> value = find_integer(object)) {
    return std::max(*value, -std::numeric_limits<std::int64_t>::max());
  }
  throw TypeError(cat("A slice is made of integers and None, got ", describe(object), '.'));
}

std::optional<Index> find_basic_index(PyObject* object) {
  if (PySlice_Check(object)) {
    const auto& slice = *reinterpret_cast<PySliceObject*>(object);
    return Slice{slice_bound(slice.start), slice_bound(slice.stop), slice_bound(slice.step).value_or(1)};
  }
  if (object == Py_None) return new_axis;
  if (object == Py_Ellipsis) return ellipsis;
  // A 0-d array could stand for an integer, but it gives a copy, and needs no wait.
  if (!PyLong_CheckExact(object) && (is_array(object) || is_host_array(object))) return {};
  return find_integer(object);
}

std::span<PyObject* const> parts_of(PyObject* const& key) {
  if (!PyTuple_Check(key)) return {&key, 1};
  return {PySequence_Fast_ITEMS(key), static_cast<std::size_t>(PyTuple_GET_SIZE(key))};
}

[[noreturn]] void refuse_index(nb::handle object) {
  throw IndexError(cat("An index is an integer, a slice, None, `...`, or an array of integers or bools, got ",
                       describe(object), '.'));
}

}  // namespace

bool read_basic_key(PyObject* key, BasicIndices& indices) {
  for (PyObject* part : parts_of(key)) {
    const std::optional<Index> index = find_basic_index(part);
    if (!index) return false;
    indices.push_back(*index);
  }
  return true;
}

Key::Key(const Array& array, nb::handle key) : array_(array) {
  PyObject* const whole = key.ptr();
  for (PyObject* part : parts_of(whole)) add(part);
}

void Key::add(nb::handle object) {
  if (is_array(object)) {
    indices_.emplace_back(array_in(object));
  } else if (const std::optional<Index> index = find_basic_index(object.ptr())) {
    std::visit([this](auto basic) { indices_.emplace_back(basic); }, *index);
  } else {
    add_host_array(object);
  }
}

void Key::add_host_array(nb::handle object) {
  const nb::object as_array = numpy().attr("asarray");
  nb::object values;
  try {
    values = call_python(as_array, std::array{object.ptr()});
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError)) throw;
    refuse_index(object);  // Its rows differ in length.
  }
  const std::optional<DType> dtype = from_numpy_dtype(values.attr("dtype"));
  if (dtype == DType::bool_) {
    indices_.emplace_back(to_array(values, array_.device()));
    return;
  }
  const bool is_empty_list = !is_host_array(object) && nb::cast<std::size_t>(values.attr("size")) == 0;
  if (!is_empty_list && !(dtype && is_integer(*dtype))) refuse_index(object);
  const nb::str row_major("C");
  const HostBytes& dense = host_arrays_.emplace_back(
      call_python(as_array, std::array{values.ptr(), numpy_dtype(DType::int64).ptr(), row_major.ptr()}));
  const auto* first = reinterpret_cast<const std::int64_t*>(dense.bytes().data());
  indices_.emplace_back(HostIndices{{first, dense.bytes().size() / sizeof(std::int64_t)}, dense.shape()});
}

}  // namespace cutwater::python
