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
  if (is_array(value) && is_complex(array_in(value).dtype()) && !is_complex(target.dtype())) [[unlikely]] {
    // As in NumPy, that warns and keeps the real parts.
    return with_value(target, value.attr("astype")(numpy_dtype(target.dtype())), write);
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
      return note_owner(new_array([&] { return view_or_value(array, indices); }), self);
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

Py_ssize_t length(PyObject* self) noexcept {
  return as_slot([&]() -> Py_ssize_t {
    if (array_in(self).ndim() == 0) throw TypeError("A 0-d array has no length. Read it with item().");
    return array_in(self).shape()[0];
  });
}

PyObject* get_row(PyObject* self, Py_ssize_t row) noexcept {
  return as_slot([&] {
    return note_owner(new_array([&] { return view_or_value(array_in(self), {Index(std::int64_t{row})}); }),
                      self);
  });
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
  const auto x = "x"_a;
  const auto indices = "indices"_a.none();
  const auto axis = "axis"_a.none();
  module.def("take", take_elements, x, indices, axis);
  module.def("take_along_axis", take_along, x, indices, axis);
  module.def("put_along_axis", put_along, x, indices, "values"_a, axis);
  module.def("scatter_add", add_at, x, indices, "values"_a);
  module.def("bincount", count_bins, x, "weights"_a.none(), "minlength"_a);
}

}  // namespace cutwater::python
