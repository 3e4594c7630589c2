#include "cutwater/creation.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/array_likes.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/operands.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/diagonals.hpp"
#include "cutwater/elementwise.hpp"
#include "cutwater/error.hpp"
#include "interop/imports.hpp"

namespace cutwater::python {
namespace {

using Maker = Array (*)(const Shape&, DType, const Stream&);

[[noreturn]] void refuse_to_copy() {
  throw ValueError("asarray: a new type or device, or host data needs a copy. Leave out copy=False.");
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

template <Maker make>
Array with_shape(const Shape& shape, DType dtype, MaybeDevice device, MaybeStream stream) {
  return make(shape, dtype, choose_stream(device, stream));
}

Array filled(const Shape& shape, nb::handle fill_value, std::optional<DType> dtype, MaybeDevice device,
             MaybeStream stream) {
  const Scalar value = expect_number(fill_value, dtype.value_or(DType::int64));
  return in_call([&] { return full(shape, value, dtype, choose_stream(device, stream)); });
}

Array from_bytes(nb::handle buffer, DType dtype, const Shape& shape) {
  const HostBytes host(buffer);
  return in_call([&] { return asarray(host.bytes(), dtype, shape, Stream::current()); });
}

Array ones_on_diagonal(std::int64_t rows, std::int64_t columns, nb::handle k, DType dtype, MaybeDevice device,
                       MaybeStream stream) {
  const std::int64_t diagonal = expect_integer("eye: `k`", k);  // It may be beyond 64 bits.
  return in_call([&] { return eye(rows, columns, diagonal, dtype, choose_stream(device, stream)); });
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

Array stepped(const nb::object& start, const nb::object& stop, const nb::object& step,
              std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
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

Array spaced(nb::handle from, nb::handle to, std::int64_t count, bool endpoint, std::optional<DType> dtype,
             MaybeDevice device, MaybeStream stream) {
  const Scalar start = expect_number(from, DType::float64);
  const Scalar stop = expect_number(to, DType::float64);
  return in_call(
      [&] { return linspace(start, stop, count, endpoint, dtype, choose_stream(device, stream)); });
}

}  // namespace

void bind_creation(nb::module_& module) {
  const auto def_placed = [&](const char* name, auto function, const auto&... extra) {
    module.def(name, function, extra..., "device"_a.none(), "stream"_a.none());
  };
  const auto dtype = "dtype"_a.none();
  module.def("asarray", make_array, "obj"_a.none(), dtype, "device"_a.none(), "copy"_a.none(),
             "stream"_a.none());
  module.def("from_bytes", from_bytes, "buffer"_a, "dtype"_a, "shape"_a);
  def_placed("empty", with_shape<empty>, as_call, "shape"_a.none(), dtype);
  def_placed("zeros", with_shape<zeros>, as_call, "shape"_a.none(), dtype);
  def_placed("ones", with_shape<ones>, as_call, "shape"_a.none(), dtype);
  def_placed("full", filled, "shape"_a.none(), "value"_a.none(), dtype);
  def_placed("arange", stepped, "start"_a, "stop"_a, "step"_a, dtype);
  def_placed("linspace", spaced, "start"_a, "stop"_a, "num"_a, "endpoint"_a, dtype);
  def_placed("eye", ones_on_diagonal, "rows"_a, "columns"_a, "k"_a, dtype);
}

}  // namespace cutwater::python
