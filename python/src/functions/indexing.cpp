#include <algorithm>

#include "array/operations/primitives/elements.hpp"
#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/keys.hpp"
#include "base/masked_arrays.hpp"
#include "base/operands.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::python {
namespace {

using MaybeAxis = std::optional<std::int64_t>;

/// Calls `write`, in a Call, with what is assigned to `target`. Here alone, host data is uploaded unasked.
template <class Write>
void with_value(const Array& target, nb::handle value, const Write& write) {
  PyObject* const object = value.ptr();
  const bool is_plain = is_array(value) || PyFloat_CheckExact(object) || PyLong_CheckExact(object);
  if (!is_plain && (is_host_array(value) || PyList_Check(object) || PyTuple_Check(object))) {
    // An array is cast as one of ours would be. A list has no type of its own.
    const Array values =
        to_array(value, target.device(), is_host_array(value) ? std::nullopt : std::optional(target.dtype()));
    return in_call([&] { write(values); });
  }
  const Operand operand = expect_operand("assignment", value, target.dtype());
  in_call([&] { write(operand); });
}

Array view_or_value(const Array& array, const BasicIndices& indices) {
  Array view = array[std::span(indices)];
  return view.ndim() == 0 &&
                 std::ranges::none_of(
                     indices, [](const Index& index) { return std::holds_alternative<Ellipsis>(index); })
             ? detail::element_value(view)
             : view;
}

PyObject* get_elements(PyObject* self, PyObject* key) noexcept {
  return as_slot([&] {
    const Array& array = array_in(self);
    if (BasicIndices indices; read_basic_key(key, indices))
      return new_array([&] { return view_or_value(array, indices); });
    if (PyObject* const masked = try_select(self, key)) return masked;
    const Key index(array, key);
    return new_array([&] { return gather(array, index.indices()); });
  });
}

int set_elements(PyObject* self, PyObject* key, PyObject* value) noexcept {
  return as_slot([&] {
    if (value == nullptr) throw TypeError("An array's elements cannot be deleted.");
    if (is_masked(value) && try_assign(self, key, value)) return 0;
    const Array& array = array_in(self);
    if (BasicIndices indices; read_basic_key(key, indices)) {
      with_value(array, value, [&](const Operand& values) { array[std::span(indices)].assign(values); });
    } else {
      const Key index(array, key);
      with_value(array, value, [&](const Operand& values) { scatter(array, index.indices(), values); });
    }
    return 0;
  });
}

void add_at(const Array& array, nb::handle key, nb::handle value) {
  const Key index(array, key);
  with_value(array, value, [&](const Operand& values) { scatter_add(array, index.indices(), values); });
}

Array take_elements(const Array& array, nb::handle indices, MaybeAxis axis) {
  Key index(array);
  index.add(indices);
  return in_call([&] { return take(array, index.indices()[0], axis); });
}

Array take_along(const Array& array, nb::handle indices, MaybeAxis axis) {
  const Array positions = to_array(indices, array.device());
  return in_call([&] { return take_along_axis(array, positions, axis); });
}

void put_along(const Array& array, nb::handle indices, nb::handle value, MaybeAxis axis) {
  const Array positions = to_array(indices, array.device());
  with_value(array, value, [&](const Operand& values) { put_along_axis(array, positions, values, axis); });
}

Array count_bins(const Array& array, nb::handle weights, std::int64_t minlength) {
  const auto held = weights.is_none() ? std::nullopt : std::optional(expect_array(weights));
  return in_call([&] { return bincount(array, held, minlength); });
}

/// Gives `add` NumPy's `at`. A built-in function takes no attributes, so it moves to a subtype that has one,
/// and is called as before.
void attach_add_at(nb::module_& module) {
  static PyTypeObject type{PyVarObject_HEAD_INIT(nullptr, 0) "cutwater._AddFunction"};
  type.tp_base = &PyCFunction_Type;
  type.tp_getset = PyCFunction_Type.tp_getset;  // Otherwise the subtype's own `__doc__` hides the function's.
  if (PyModule_AddType(module.ptr(), &type) != 0 ||
      PyDict_SetItemString(type.tp_dict, "at", nb::getattr(module, "scatter_add").ptr()) != 0) {
    throw nb::python_error();
  }
  PyType_Modified(&type);
  Py_SET_TYPE(nb::getattr(module, "add").ptr(), &type);
}

Py_ssize_t length(PyObject* self) noexcept {
  return as_slot([&]() -> Py_ssize_t {
    if (array_in(self).ndim() == 0) throw TypeError("A 0-d array has no length. Read it with item().");
    return array_in(self).shape()[0];
  });
}

PyObject* get_row(PyObject* self, Py_ssize_t row) noexcept {
  return as_slot(
      [&] { return new_array([&] { return view_or_value(array_in(self), {Index(std::int64_t{row})}); }); });
}

PyObject* iterate(PyObject* self) noexcept { return length(self) < 0 ? nullptr : PySeqIter_New(self); }

}  // namespace

void add_indexing_slots(Slots& slots) {
  slots.add(Py_mp_subscript, get_elements);
  slots.add(Py_mp_ass_subscript, set_elements);
  slots.add(Py_sq_length, length);
  slots.add(Py_sq_item, get_row);
  slots.add(Py_tp_iter, iterate);
}

void bind_indexing(nb::module_& module) {
  module.def("take", take_elements, "x"_a, "indices"_a, "axis"_a = nb::none(),
             "The elements at `indices` along an axis, or of the flattened array, deferred.");
  also_as_method(module, "take");
  module.def("take_along_axis", take_along, "x"_a, "indices"_a, "axis"_a.none() = -1,
             "One element along `axis` for each of `indices`, whose other axes broadcast with those of `x`.");
  module.def("put_along_axis", put_along, "x"_a, "indices"_a, "values"_a, "axis"_a.none() = -1,
             "Assigns to the elements that `take_along_axis` reads.");
  module.def("scatter_add", add_at, "x"_a, "indices"_a.none(), "values"_a,
             "As `x[indices] += values`, but an index that repeats adds each of its values.\n\n"
             "The last bits of a floating-point sum may differ between runs.");
  attach_add_at(module);
  module.def("bincount", count_bins, "x"_a, "weights"_a = nb::none(), "minlength"_a = 0,
             "Waits, and gives how often each integer from 0 up occurs, or the float64 sum of its weights.");
}

}  // namespace cutwater::python
