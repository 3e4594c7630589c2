#include "cutwater/elementwise.hpp"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "array/operations/conversion.hpp"
#include "array/operations/primitives/assign.hpp"
#include "array/operations/primitives/elements.hpp"
#include "base/bindings.hpp"
#include "base/masked_arrays.hpp"
#include "base/operands.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/creation.hpp"
#include "cutwater/error.hpp"
#include "cutwater/numerics.hpp"

namespace cutwater::python {
namespace {

constexpr std::string_view operation_names[] = {
#define CUTWATER_OPERATION(name, arity, rule, domain) #name,
#include "cutwater/operations.def"
#undef CUTWATER_OPERATION
};

constexpr std::string_view name_of(Op op) { return operation_names[static_cast<std::size_t>(op)]; }

PyObject* apply_operator(Op op, PyObject* left, PyObject* right) noexcept {
  return as_slot([&] {
    if (is_masked(left) || is_masked(right)) [[unlikely]] {
      if (PyObject* const masked = try_apply(op, std::array{left, right})) return masked;
    }
    const bool reflected = !is_array(left);
    const Array& self = array_in(reflected ? right : left);
    const std::optional<Operand> other =
        find_operand(op, name_of(op), reflected ? left : right, self.dtype());
    if (!other) return Py_NewRef(Py_NotImplemented);
    const Operand operands[] = {reflected ? *other : self, reflected ? self : *other};
    return new_array([&] { return cutwater::apply(op, operands); }, Call::Elementwise{});
  });
}

PyObject* apply_operator_in_place(Op op, PyObject* self, PyObject* right) noexcept {
  return as_slot([&] {
    if (is_masked(self) && try_apply_in_place(op, self, right)) return Py_NewRef(self);
    const Array& target = array_in(self);
    const std::optional<Operand> other = find_operand(op, name_of(op), right, target.dtype());
    if (!other) return Py_NewRef(Py_NotImplemented);
    if (detail::is_element_value(target))
        [[unlikely]] {  // As with a Python number, the name gets a new value.
      return new_array([&] {
        const Array result = cutwater::apply(op, std::array{Operand(target), *other});
        return result.ndim() == 0 ? detail::element_value(result) : result;
      });
    }
    in_call([&] { apply_in_place(op, target, *other); });
    return Py_NewRef(self);
  });
}

template <std::size_t... index>
PyObject* apply_function(Op op, std::span<PyObject* const> objects, std::index_sequence<index...>) noexcept {
  return as_slot([&] {
    if (std::ranges::any_of(objects, is_masked)) [[unlikely]] {
      if (PyObject* const masked = try_apply(op, objects)) return masked;
    }
    const DType beside = type_beside(objects);
    const auto operand = [&](PyObject* object) {
      return is_array(object) ? Operand(array_in(object)) : expect_operand(op, name_of(op), object, beside);
    };
    const Operand operands[] = {operand(objects[index])...};
    return new_array([&] { return cutwater::apply(op, operands); }, Call::Elementwise{});
  });
}

template <Op op, std::size_t arity>
PyObject* function(PyObject* /*module*/, PyObject* const* objects, Py_ssize_t count) noexcept {
  if (count != arity) [[unlikely]] {
    return as_slot(
        [&]() -> PyObject* { throw TypeError(cat(name_of(op), " takes ", arity, " operand(s).")); });
  }
  return apply_function(op, {objects, arity}, std::make_index_sequence<arity>());
}

template <Op op>
PyObject* unary(PyObject* self) noexcept {
  return function<op, 1>(nullptr, &self, 1);
}

template <Op op>
PyObject* binary(PyObject* left, PyObject* right) noexcept {
  return apply_operator(op, left, right);
}

template <Op op>
PyObject* in_place(PyObject* self, PyObject* right) noexcept {
  return apply_operator_in_place(op, self, right);
}

template <PyObject* (*slot)(PyObject*, PyObject*)>
PyObject* without_modulus(PyObject* base, PyObject* exponent, PyObject* modulus) noexcept {
  return modulus == Py_None ? slot(base, exponent) : Py_NewRef(Py_NotImplemented);
}

bool holds_complex(PyObject* object) {
  if (is_array(object)) return is_complex(reinterpret_cast<ArrayObject*>(object)->array.dtype());
  return PyComplex_Check(object);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) noexcept {
  constexpr Op relations[] = {Op::less,      Op::less_equal, Op::equal,
                              Op::not_equal, Op::greater,    Op::greater_equal};
  static_assert(Py_LT == 0 && Py_GE == 5);
  const Op op = relations[relation];
  if (relation != Py_EQ && relation != Py_NE && (holds_complex(self) || holds_complex(other))) [[unlikely]] {
    // Their order is a convention of NumPy's, so the package has it.
    return as_slot([&] {
      return nb::module_::import_("cutwater")
          .attr(name_of(op).data())(nb::handle(self), nb::handle(other))
          .release()
          .ptr();
    });
  }
  PyObject* const result = apply_operator(op, self, other);
  if (result != Py_NotImplemented || (relation != Py_EQ && relation != Py_NE)) return result;
  if (other != Py_None && Py_TYPE(other)->tp_richcompare != PyBaseObject_Type.tp_richcompare) return result;
  // As in NumPy, an object that equals only itself differs from each element.
  Py_DECREF(result);
  return as_slot([&] {
    return new_array([&] {
      const Array& array = array_in(self);
      return full(array.shape(), relation == Py_NE, DType::bool_, Stream::current(array.device()));
    });
  });
}

template <Op op>
void add_binary(Slots& slots, int slot, int in_place_slot) {
  slots.add(slot, binary<op>);
  slots.add(in_place_slot, in_place<op>);
}

#define CUTWATER_OPERATION(name, arity, rule, domain) \
  {#name, table_entry(function<Op::name, arity>), METH_FASTCALL},
PyMethodDef elementwise_functions[] = {
#include "cutwater/operations.def"
    {}};
#undef CUTWATER_OPERATION

/// Writes what `make` gives to `out`, where `mask` holds if there is one. No other thread's write comes
/// between the reading of the operands and that.
template <class Make>
void write_result(const Array& out, nb::handle mask, std::vector<Operand> operands, const Make& make) {
  const Array* const chosen = mask.is_none() ? nullptr : &expect_array(mask);
  if (chosen != nullptr) operands.emplace_back(*chosen);
  in_call([&] {
    const DeviceScope scope(out.device());
    detail::update(out, operands, [&] {
      const Array result = detail::as_type(make(), out.dtype());
      out.assign(chosen != nullptr ? where(*chosen, result, out) : result);
    });
  });
}

void apply_into(std::string_view name, const nb::tuple& objects, const Array& out, nb::handle mask) {
  const auto* const row = std::ranges::find(operation_names, name);
  if (row == std::end(operation_names)) throw ValueError(cat("There is no operation named ", name, '.'));
  const auto op = static_cast<Op>(row - operation_names);
  const DType beside = type_beside({PySequence_Fast_ITEMS(objects.ptr()), objects.size()});
  std::vector<Operand> operands;
  for (const nb::handle object : objects) operands.push_back(expect_operand(op, name, object, beside));
  write_result(out, mask, operands, [&] { return cutwater::apply(op, operands); });
}

nb::object clip_between(const Array& array, nb::handle min, nb::handle max, nb::handle out) {
  const DType beside = type_beside(std::array{min.ptr(), max.ptr()}, array.dtype());
  const auto bound = [&](nb::handle object, double no_limit) -> std::optional<Operand> {
    const std::optional<Scalar> end = find_stand_in_to_compare(object, beside);
    if (object.is_none() || (end && end->to_double() == no_limit)) return {};
    return expect_operand("clip", object, beside);
  };
  const std::optional<Operand> lower = bound(min, -INFINITY);
  const std::optional<Operand> upper = bound(max, INFINITY);
  const auto make = [&] { return clip(array, lower, upper); };
  if (out.is_none()) return nb::steal(new_array(make));
  write_result(expect_array(out), nb::none(), {array, lower.value_or(array), upper.value_or(array)}, make);
  return nb::borrow(out);
}

}  // namespace

void add_operator_slots(Slots& slots) {
  add_binary<Op::add>(slots, Py_nb_add, Py_nb_inplace_add);
  add_binary<Op::subtract>(slots, Py_nb_subtract, Py_nb_inplace_subtract);
  add_binary<Op::multiply>(slots, Py_nb_multiply, Py_nb_inplace_multiply);
  add_binary<Op::divide>(slots, Py_nb_true_divide, Py_nb_inplace_true_divide);
  add_binary<Op::floor_divide>(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  add_binary<Op::remainder>(slots, Py_nb_remainder, Py_nb_inplace_remainder);
  add_binary<Op::bitwise_and>(slots, Py_nb_and, Py_nb_inplace_and);
  add_binary<Op::bitwise_or>(slots, Py_nb_or, Py_nb_inplace_or);
  add_binary<Op::bitwise_xor>(slots, Py_nb_xor, Py_nb_inplace_xor);
  add_binary<Op::bitwise_left_shift>(slots, Py_nb_lshift, Py_nb_inplace_lshift);
  add_binary<Op::bitwise_right_shift>(slots, Py_nb_rshift, Py_nb_inplace_rshift);
  slots.add(Py_nb_power, without_modulus<binary<Op::pow>>);
  slots.add(Py_nb_inplace_power, without_modulus<in_place<Op::pow>>);
  slots.add(Py_nb_negative, unary<Op::negative>);
  slots.add(Py_nb_positive, unary<Op::positive>);
  slots.add(Py_nb_absolute, unary<Op::abs>);
  slots.add(Py_nb_invert, unary<Op::bitwise_invert>);
  slots.add(Py_tp_richcompare, compare);
}

void bind_elementwise(nb::module_& module) {
  if (PyModule_AddFunctions(module.ptr(), elementwise_functions) != 0) throw nb::python_error();
  module.def("apply_into", apply_into, "name"_a, "operands"_a, "out"_a, "mask"_a.none());
  module.def("clip", clip_between, "x"_a, "min"_a.none(), "max"_a.none(), "out"_a.none());
  module.def(
      "round_to", [](const Array& x, std::int64_t decimals) { return round(x, decimals); }, "x"_a,
      "decimals"_a, as_call);
}

}  // namespace cutwater::python
