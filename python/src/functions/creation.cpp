#include "cutwater/creation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/operands.hpp"
#include "base/orders.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "interop/imports.hpp"

namespace cutwater::python {
namespace {

using Maker = Array (*)(const Shape&, DType, const Stream&);

[[noreturn]] void refuse_to_copy() {
  throw ValueError("asarray: a new type, order or device, or host data needs a copy. Leave out copy=False.");
}

Stream stream_beside(const Array& model, MaybeDevice device, MaybeStream stream) {
  return device || stream ? choose_stream(device, stream) : Stream::current(model.device());
}

nb::object convert_array(nb::handle object, std::optional<DType> dtype, MaybeDevice device,
                         std::optional<bool> copy, MaybeStream stream) {
  const Array& array = array_in(object);
  const Device target =
      device || stream ? in_call([&] { return choose_stream(device, stream).device(); }) : array.device();
  const bool converts = dtype && dtype != array.dtype();
  const bool moves = target != array.device();
  if (!converts && !moves && copy != true) return nb::borrow(object);
  if (copy == false) refuse_to_copy();
  return nb::steal(new_array([&] {
    const StreamScope scope(stream ? *stream : Stream::current(target));
    const Array moved = to_device(array, target);
    return converts || !moves ? astype(moved, dtype.value_or(array.dtype())) : moved;
  }));
}

nb::object make_array(nb::handle object, std::optional<DType> dtype, MaybeDevice device,
                      std::optional<bool> copy, MaybeStream stream) {
  if (is_array(object)) return convert_array(object, dtype, device, copy, stream);
  if (is_foreign_array(object)) {
    std::optional<Stream> target;
    if (device || stream) target = in_call([&] { return choose_stream(device, stream); });
    if (std::optional<Array> array = convert_foreign(object, dtype, target, copy))
      return nb::cast(*std::move(array));
  }
  if (copy == false) refuse_to_copy();
  if (const nb::handle first = find_nested_array(object)) {
    const Array model = array_in(first);
    return nb::cast(
        stack_nested(object, dtype, in_call([&] { return stream_beside(model, device, stream); })));
  }
  return nb::cast(upload(object, dtype, in_call([&] { return choose_stream(device, stream); })));
}

nb::object make_in_order(nb::handle object, std::optional<DType> dtype, OrderName order_name,
                         MaybeDevice device, std::optional<bool> copy, MaybeStream stream) {
  const Order order = memory_order(order_name);
  nb::object made = make_array(object, dtype, device, copy, stream);
  const Array& array = array_in(made);
  if (order == Order::any || in_call([&] { return lies_in(array, order); })) return made;
  if (copy == false) refuse_to_copy();
  return nb::steal(new_array([&] {
    const StreamScope scope(stream_beside(array, {}, stream));
    return laid_out(array, order);
  }));
}

nb::object make_copy(nb::handle object, std::optional<DType> dtype, std::optional<bool> copy, OrderName order,
                     std::size_t rank, MaybeDevice device) {
  nb::object made = make_in_order(object, dtype, order, device, copy, {});
  const Array& array = array_in(made);
  return array.ndim() >= rank ? made : nb::steal(new_array([&] { return at_least(array, rank); }));
}

/// What `make` gives for the shape, laid out in `order`.
template <class Make>
Array in_order(Shape shape, OrderName order, const Make& make) {
  if (memory_order(order) != Order::column_major) return make(shape);
  std::ranges::reverse(shape);
  return transpose(make(shape));
}

template <Maker make>
Array with_shape(const Shape& shape, std::optional<DType> dtype, OrderName order, MaybeDevice device,
                 MaybeStream stream) {
  return in_order(shape, order, [&](const Shape& lengths) {
    return make(lengths, dtype.value_or(DType::float64), choose_stream(device, stream));
  });
}

/// What `make` gives for the model's shape or `other`, in an order that may follow the model's.
template <class Make>
Array shaped_like(const Array& model, const std::optional<Shape>& other, OrderName order, const Make& make) {
  const Shape& shape = other ? *other : model.shape();
  const std::optional<Axes> axes = shape.size() == model.ndim() ? axis_order(model, order) : std::nullopt;
  if (!axes) return in_order(shape, order, make);
  Shape permuted;
  for (const std::int64_t axis : *axes) permuted.push_back(shape[axis]);
  return with_axes_restored(make(permuted), *axes);
}

template <Maker make>
Array like(const Array& model, std::optional<DType> dtype, OrderName order, const std::optional<Shape>& shape,
           MaybeDevice device, MaybeStream stream) {
  return shaped_like(model, shape, order, [&](const Shape& lengths) {
    return make(lengths, dtype.value_or(model.dtype()), stream_beside(model, device, stream));
  });
}

Array filled(const Shape& shape, nb::handle fill_value, std::optional<DType> dtype, OrderName order,
             MaybeDevice device, MaybeStream stream) {
  const Operand value = expect_operand("full", fill_value, dtype.value_or(DType::int64));
  return in_call([&] {
    const Array* const source = value.array();
    if (source == nullptr) {
      return in_order(shape, order, [&](const Shape& lengths) {
        return full(lengths, value.number(), dtype, choose_stream(device, stream));
      });
    }
    const Stream chosen = stream_beside(*source, device, stream);
    const StreamScope scope(chosen);
    const Array values = broadcast_to(to_device(*source, chosen.device()), shape);
    return laid_out(astype(values, dtype.value_or(values.dtype())), memory_order(order));
  });
}

Array filled_like(const Array& model, nb::handle fill_value, std::optional<DType> dtype, OrderName order,
                  const std::optional<Shape>& shape, MaybeDevice device, MaybeStream stream) {
  const DType type = dtype.value_or(model.dtype());
  const Operand value = expect_operand("full", fill_value, type);
  return in_call([&] {
    const Stream chosen = stream_beside(model, device, stream);
    const StreamScope scope(chosen);
    Array result =
        shaped_like(model, shape, order, [&](const Shape& lengths) { return empty(lengths, type, chosen); });
    result.assign(value.array() != nullptr ? Operand(to_device(*value.array(), chosen.device())) : value);
    return result;
  });
}

/// A range of integers whose end or step is beyond 64 bits, though its elements are not.
Array wide_range(const nb::object& range, std::optional<DType> dtype, MaybeDevice device,
                 MaybeStream stream) {
  const auto count = static_cast<std::int64_t>(nb::len(range));
  const Scalar first = count == 0 ? 0 : from_python<Scalar>(range[nb::int_(0)]);
  const Scalar last = count == 0 ? 0 : from_python<Scalar>(range[nb::int_(-1)]);
  const DType type = dtype.value_or(first.held_as() == DType::uint64 ? DType::uint64 : last.held_as());
  last.typed(type);
  // Arithmetic wraps, so the step's low bits serve.
  const auto step =
      static_cast<std::int64_t>(PyLong_AsUnsignedLongLongMask(nb::getattr(range, "step").ptr()));
  return in_call([&] {
    const Stream chosen = choose_stream(device, stream);
    const StreamScope scope(chosen);
    return astype(arange(0, count, 1, {}, chosen) * step, type) + first;
  });
}

Array stepped(nb::object start, nb::object stop, const nb::object& step, std::optional<DType> dtype,
              MaybeDevice device, MaybeStream stream) {
  if (stop.is_none()) stop = std::exchange(start, nb::int_(0));
  const std::array<nb::handle, 3> given{start, stop, step};
  const bool is_whole =
      std::ranges::all_of(given, [](nb::handle each) { return PyIndex_Check(each.ptr()) != 0; });
  if (is_whole && is_integer(dtype.value_or(DType::int64)) && std::ranges::any_of(given, is_huge_integer))
    return wide_range(nb::handle(&PyRange_Type)(start, stop, step), dtype, device, stream);
  const auto number = [](nb::handle object) { return expect_number(object, DType::float64); };
  const std::array<Scalar, 3> numbers{number(start), number(stop), number(step)};
  return in_call(
      [&] { return arange(numbers[0], numbers[1], numbers[2], dtype, choose_stream(device, stream)); });
}

nb::object spaced(nb::handle from, nb::handle to, std::int64_t count, bool endpoint, bool with_step,
                  std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
  const Scalar start = expect_number(from, DType::float64);
  const Scalar stop = expect_number(to, DType::float64);
  nb::object values = nb::steal(new_array(
      [&] { return linspace(start, stop, count, endpoint, dtype, choose_stream(device, stream)); }));
  if (!with_step) return values;
  const std::int64_t steps = endpoint ? count - 1 : count;
  return nb::make_tuple(values,
                        steps > 0 ? (to_python(stop) - to_python(start)) / nb::int_(steps) : nb::float_(NAN));
}

}  // namespace

void bind_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto order = "order"_a = nb::none();
  const auto device = "device"_a = nb::none();
  const auto stream = "stream"_a = nb::none();
  const auto other_shape = "shape"_a = nb::none();
  const auto def_shaped = [&](const char* name, auto function, const char* doc) {
    module.def(name, function, "shape"_a, dtype, order, nb::kw_only(), device, stream, as_call, doc);
  };
  const auto def_like = [&](const char* name, auto function, const char* doc) {
    module.def(name, function, "x"_a, dtype, order, nb::kw_only(), other_shape, device, stream, as_call, doc);
  };

  module.def(
      "asarray", make_in_order, "obj"_a.none(), dtype, order, nb::kw_only(), device, "copy"_a = nb::none(),
      stream,
      "Uploads a NumPy array, nested lists or a number. The caller may change them once this returns.\n\n"
      "An Array is returned as it is, and another library's device array shares its memory, unless `dtype`,\n"
      "`order`, `device` or `copy` asks for a new one.");
  module.def("array", make_copy, "obj"_a.none(), dtype, nb::kw_only(), "copy"_a.none() = true, order,
             "ndmin"_a = 0, device, "As `asarray`, but by default it copies an Array too.");
  def_shaped("empty", with_shape<empty>, "An array whose contents are unset.");
  def_shaped("zeros", with_shape<zeros>, "An array of zeros, by default float64.");
  def_shaped("ones", with_shape<ones>, "An array of ones, by default float64.");
  module.def("full", filled, "shape"_a, "fill_value"_a, dtype, order, nb::kw_only(), device, stream,
             "An array of one value, by default of that value's type.");
  def_like("empty_like", like<empty>, "An unset array with the shape, type and device of `x`.");
  def_like("zeros_like", like<zeros>, "Zeros with the shape, type and device of `x`.");
  def_like("ones_like", like<ones>, "Ones with the shape, type and device of `x`.");
  module.def("full_like", filled_like, "x"_a, "fill_value"_a, dtype, order, nb::kw_only(), other_shape,
             device, stream, "One value, with the shape, type and device of `x`.");
  module.def("arange", stepped, "start"_a, "stop"_a = nb::none(), "step"_a = 1, dtype, nb::kw_only(), device,
             stream, "`start`, `start + step` and so on, short of `stop`. A lone number is `stop`.");
  module.def("linspace", spaced, "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, "retstep"_a = false,
             dtype, nb::kw_only(), device, stream,
             "`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint`.\n\n"
             "With `retstep`, the values and their spacing.");
}

}  // namespace cutwater::python
