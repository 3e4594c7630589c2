#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "operands.hpp"

namespace cutwater::python {
namespace {

using Indices = detail::SmallVector<Index, 8>;

std::optional<std::int64_t> slice_bound(PyObject* object) {
  if (object == Py_None) return {};
  if (const std::optional<std::int64_t> value = find_integer(object)) {
    return std::max(*value, -std::numeric_limits<std::int64_t>::max());
  }
  throw TypeError(cat("A slice is made of integers and None, got ", describe(object), '.'));
}

Index to_index(PyObject* object) {
  if (PySlice_Check(object)) {
    const auto& slice = *reinterpret_cast<PySliceObject*>(object);
    return Slice{slice_bound(slice.start), slice_bound(slice.stop), slice_bound(slice.step).value_or(1)};
  }
  if (object == Py_None) return new_axis;
  if (object == Py_Ellipsis) return ellipsis;
  if (const std::optional<std::int64_t> position = find_integer(object)) return *position;
  throw IndexError(cat("An index is an integer, a slice, None or `...`, got ", describe(object),
                       ". To choose elements by a mask, use cutwater.where."));
}

Indices to_indices(PyObject* key) {
  if (!PyTuple_Check(key)) return {to_index(key)};
  Indices indices;
  for (Py_ssize_t at = 0; at < PyTuple_GET_SIZE(key); ++at)
    indices.push_back(to_index(PyTuple_GET_ITEM(key, at)));
  return indices;
}

PyObject* get_view(PyObject* self, PyObject* key) noexcept {
  return as_slot([&] {
    const Indices indices = to_indices(key);
    return new_array([&] { return array_in(self)[std::span(indices)]; });
  });
}

int assign_view(PyObject* self, PyObject* key, PyObject* value) noexcept {
  return as_slot([&] {
    if (value == nullptr) throw TypeError("An array's elements cannot be deleted.");
    const Array& array = array_in(self);
    const Indices indices = to_indices(key);
    const Operand operand = expect_operand("assignment", value, array.dtype());
    in_call([&] { array[std::span(indices)].assign(operand); });
    return 0;
  });
}

Py_ssize_t length(PyObject* self) noexcept {
  return as_slot([&]() -> Py_ssize_t {
    if (array_in(self).ndim() == 0) throw TypeError("A 0-d array has no length. Read it with item().");
    return array_in(self).shape()[0];
  });
}

PyObject* get_row(PyObject* self, Py_ssize_t row) noexcept {
  return as_slot([&] { return new_array([&] { return array_in(self)[{Index(std::int64_t{row})}]; }); });
}

PyObject* iterate(PyObject* self) noexcept { return length(self) < 0 ? nullptr : PySeqIter_New(self); }

}  // namespace

void add_indexing_slots(Slots& slots) {
  slots.add(Py_mp_subscript, get_view);
  slots.add(Py_mp_ass_subscript, assign_view);
  slots.add(Py_sq_length, length);
  slots.add(Py_sq_item, get_row);
  slots.add(Py_tp_iter, iterate);
}

}  // namespace cutwater::python
