#include "cutwater/creation.hpp"

#include "bindings.hpp"
#include "cutwater/copies.hpp"
#include "cutwater/error.hpp"
#include "numpy.hpp"

namespace cutwater::python {
namespace {

using MaybeDevice = const std::optional<AnyDevice>&;
using MaybeStream = const std::optional<Stream>&;
using Maker = Array (*)(const Shape&, DType, const Stream&);

[[noreturn]] void refuse_to_copy() {
  throw ValueError("asarray: a new type, another device or host data needs a copy. Leave out copy=False.");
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
  if (copy == false) refuse_to_copy();
  return nb::cast(upload(object, dtype, in_call([&] { return choose_stream(device, stream); })));
}

Stream stream_beside(const Array& model, MaybeDevice device, MaybeStream stream) {
  return device || stream ? choose_stream(device, stream) : Stream::current(model.device());
}

template <Maker make>
Array with_shape(const Shape& shape, std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
  return make(shape, dtype.value_or(DType::float64), choose_stream(device, stream));
}

template <Maker make>
Array like(const Array& model, std::optional<DType> dtype, MaybeDevice device, MaybeStream stream) {
  return make(model.shape(), dtype.value_or(model.dtype()), stream_beside(model, device, stream));
}

Array filled(const Shape& shape, Scalar value, std::optional<DType> dtype, MaybeDevice device,
             MaybeStream stream) {
  return full(shape, value, dtype, choose_stream(device, stream));
}

Array filled_like(const Array& model, Scalar value, std::optional<DType> dtype, MaybeDevice device,
                  MaybeStream stream) {
  return full(model.shape(), value, dtype.value_or(model.dtype()), stream_beside(model, device, stream));
}

Array stepped(Scalar start, std::optional<Scalar> stop, Scalar step, std::optional<DType> dtype,
              MaybeDevice device, MaybeStream stream) {
  return arange(stop ? start : Scalar(0), stop.value_or(start), step, dtype, choose_stream(device, stream));
}

Array spaced(double start, double stop, std::int64_t count, std::optional<DType> dtype, MaybeDevice device,
             bool endpoint, MaybeStream stream) {
  return linspace(start, stop, count, endpoint, dtype.value_or(DType::float64),
                  choose_stream(device, stream));
}

}  // namespace

void bind_creation(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  const auto stream = "stream"_a = nb::none();
  const auto def = [&](const char* name, auto function, const char* doc, const auto&... leading) {
    module.def(name, function, leading..., dtype, nb::kw_only(), device, stream, as_call, doc);
  };

  module.def(
      "asarray", make_array, "obj"_a.none(), dtype, nb::kw_only(), device, "copy"_a = nb::none(), stream,
      "Uploads a NumPy array, nested lists or a number. The caller may change them once this returns.\n\n"
      "An Array is returned as it is, unless `dtype`, `device` or `copy` asks for a new one.");
  def("empty", with_shape<empty>, "An array whose contents are unset.", "shape"_a);
  def("zeros", with_shape<zeros>, "An array of zeros, by default float64.", "shape"_a);
  def("ones", with_shape<ones>, "An array of ones, by default float64.", "shape"_a);
  def("full", filled, "An array of one value, by default of that value's type.", "shape"_a, "fill_value"_a);
  def("empty_like", like<empty>, "An unset array with the shape, type and device of `x`.", "x"_a);
  def("zeros_like", like<zeros>, "Zeros with the shape, type and device of `x`.", "x"_a);
  def("ones_like", like<ones>, "Ones with the shape, type and device of `x`.", "x"_a);
  def("full_like", filled_like, "One value, with the shape, type and device of `x`.", "x"_a, "fill_value"_a);
  def("arange", stepped, "`start`, `start + step` and so on, short of `stop`. A lone number is `stop`.",
      "start"_a, "stop"_a = nb::none(), "step"_a = 1);
  module.def("linspace", spaced, "start"_a, "stop"_a, "num"_a, nb::kw_only(), dtype, device,
             "endpoint"_a = true, stream, as_call,
             "`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint`.");
}

}  // namespace cutwater::python
