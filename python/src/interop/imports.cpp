#include "interop/imports.hpp"

#include <bit>

#include "array/exchange/borrowing.hpp"
#include "array/internals.hpp"
#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "interop/capsules.hpp"
#include "interop/frameworks.hpp"
#include "runtime/internals.hpp"
#include "runtime/stream/foreign_stream.hpp"

namespace cutwater::python {
namespace {

using detail::ForeignStream;
using detail::Internals;
using dlpack::Place;
using Handle = std::optional<std::uintptr_t>;

/// Runs library code, whose refusal of what an owner described is a BufferError to Python.
template <class Function>
auto in_exchange(const Function& function) {
  try {
    return in_call(function);
  } catch (const ValueError& error) {
    throw BufferError(error.what());
  } catch (const TypeError& error) {
    throw BufferError(error.what());
  } catch (const DeviceError& error) {
    throw BufferError(error.what());
  }
}

Stream stream_on(const Device& device, const ImportOptions& options) {
  const bool suits =
      options.stream &&
      (options.stream->device() == device ||
       (device.kind() == DeviceKind::cpu && options.stream->device().kind() == DeviceKind::cpu));
  return suits ? *options.stream : Stream::current(device);
}

/// The stream to import on, which now waits for the owner's.
Stream follow_owner(const Stream& stream, Handle owners, const ImportOptions& options) {
  if (!owners || stream.device().kind() != DeviceKind::cuda) return stream;
  detail::StreamState& ours = Internals::state(stream);
  const ForeignStream theirs(ours.device(), *owners);
  if (theirs.is_behind(ours) || !theirs.is_capturing()) {
    theirs.precede(ours);
    return stream;
  }
  if (options.joins_capture && ours.recording() == nullptr) {
    return Stream::adopt(std::bit_cast<void*>(*owners), stream.device());
  }
  throw CaptureError(
      "The array's library is capturing a graph on a stream that is not our current one, so our work "
      "would be left out of it. Work inside `with cutwater.Stream.adopt(that_stream):`.");
}

/// `take` makes the array, given the stream. Call it inside a Call.
template <class Take>
Import arrive(const Device& device, Handle owners, const ImportOptions& options, bool read_only,
              const Take& take) {
  const Stream wanted = stream_on(device, options);
  const Stream stream = follow_owner(wanted, owners, options);
  return {take(stream), stream, owners, read_only, stream != wanted};
}

Import from_capsule(nb::handle capsule, Handle owners, const ImportOptions& options, bool read_only) {
  TakenTensor taken = open_capsule(capsule);
  dlpack::Tensor& tensor = taken.tensor;
  if (read_only) tensor.flags |= dlpack::read_only_flag;
  return in_exchange([&] {
    const bool is_read_only = (tensor.flags & dlpack::read_only_flag) != 0;
    return arrive(device_of(tensor), owners, options, is_read_only, [&](const Stream& stream) {
      return take(
          tensor, [owner = taken.owner] {}, stream, options.copy);
    });
  });
}

/// A producer from before DLPack 1 takes only `stream`.
nb::object ask_for_capsule(nb::handle method, const nb::dict& stream, const nb::dict& newer) {
  try {
    return method(**stream, **newer, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
  }
  return method(**stream);
}

Import by_dlpack(nb::handle object, const ImportOptions& options) {
  const nb::object method = object.attr("__dlpack__");
  const nb::dict stream;
  const nb::dict newer;
  if (options.copy == false) newer["copy"] = false;
  // A producer that is told no stream hands over to the legacy one.
  Handle owners = ForeignStream::legacy;
  bool knows_owner = false;
  const Place place =
      nb::hasattr(object, "__dlpack_device__") ? to_place(object.attr("__dlpack_device__")()) : Place{};
  if (place.type == Place::cuda || place.type == Place::managed) {
    const Stream ours = in_exchange([&] { return stream_on(device_at(place), options); });
    if (const Handle current = current_stream_of(object, ours.device())) {
      owners = current;
      knows_owner = true;
      stream["stream"] = -1;
    } else if (in_call([&] { return Internals::state(ours).recording() == nullptr; })) {
      owners.reset();
      stream["stream"] = std::bit_cast<std::uintptr_t>(in_call([&] { return ours.native_handle(); }));
    }
  } else if (place.type != Place::host && place.type != Place::pinned && options.stream) {
    newer["dl_device"] = nb::make_tuple(static_cast<int>(Place::host), 0);
  }
  Import import = from_capsule(ask_for_capsule(method, stream, newer), owners, options,
                               options.read_only || is_immutable(object));
  if (!knows_owner) import.owners_stream.reset();
  return import;
}

detail::ForeignArray read_interface(nb::handle interface) {
  const auto field = [&](const char* name) { return interface.attr("get")(name); };
  detail::ForeignArray foreign;
  const nb::object data = field("data");
  if (!PyTuple_Check(data.ptr()) || nb::len(data) != 2 || !nb::try_cast(data[0], foreign.address)) {
    throw BufferError(
        "`data` in __cuda_array_interface__ must be a pair of an address and a read-only flag.");
  }
  foreign.read_only = PyObject_IsTrue(nb::object(data[1]).ptr()) == 1;
  const nb::object type = field("typestr");
  const std::optional<DType> dtype = find_dtype(type);
  if (!dtype || nb::str(type).c_str()[0] == '>') {
    throw BufferError(cat("An Array cannot hold the type ", nb::repr(type).c_str(),
                          ". Convert it to one of: ", dtype_names(), '.'));
  }
  foreign.dtype = *dtype;
  foreign.shape = from_python<Shape>(field("shape"));
  if (const nb::object strides = field("strides"); !strides.is_none())
    foreign.strides = from_python<Shape>(strides);
  if (foreign.strides && foreign.strides->size() != foreign.shape.size()) {
    throw BufferError("`strides` in __cuda_array_interface__ must have one entry for each axis.");
  }
  if (!field("mask").is_none())
    throw BufferError("An Array has no mask. Pass the values and the mask apart.");
  return foreign;
}

Import by_interface(nb::handle object, const ImportOptions& options) {
  const nb::object interface = object.attr("__cuda_array_interface__");
  detail::ForeignArray foreign = read_interface(interface);
  foreign.read_only |= options.read_only;
  // Before version 3 there was no stream, and work went to the legacy one. Since, None means that none is
  // pending.
  Handle owners;
  if (!nb::try_cast(interface.attr("get")("stream", ForeignStream::legacy), owners)) {
    throw BufferError("`stream` in __cuda_array_interface__ must be a stream's handle, or None.");
  }
  const auto release = [owner = share(object)] {};
  return in_exchange([&] {
    return arrive(detail::gpu_holding(foreign.address), owners, options, foreign.read_only,
                  [&](const Stream& stream) { return borrow_array(foreign, release, stream, options.copy); });
  });
}

/// The array on the target's device as `dtype`, sharing its memory unless that or `copy` needs a new one.
Array convert(const Array& array, std::optional<DType> dtype, const Stream& target,
              std::optional<bool> copy) {
  const bool converts = dtype && dtype != array.dtype();
  const bool moves = target.device() != array.device();
  if ((converts || moves) && copy == false) {
    throw BufferError("Another type or another device needs a copy. Leave out copy=False.");
  }
  const StreamScope scope(target);
  const Array moved = to_device(array, target.device());
  return converts || (copy == true && !moves) ? astype(moved, dtype.value_or(array.dtype())) : moved;
}

Array import_as(nb::handle object, std::optional<DType> dtype, MaybeStream target, std::optional<bool> copy) {
  const Import import = import_array(object, {.stream = target, .copy = copy == false ? copy : std::nullopt});
  return in_call([&] {
    const Array result = convert(import.array, dtype, target.value_or(import.stream), copy).eval();
    // The owner may write again at once, and a copy must have been read by then.
    if (!detail::ArrayInternals::storage(result).shared) import.hand_back(import.stream);
    return result;
  });
}

Array from_dlpack(nb::handle object, MaybeDevice device, std::optional<bool> copy) {
  const std::optional<Stream> target =
      device ? std::optional(in_call([&] { return Stream::current(*device); })) : std::nullopt;
  if (!is_array(object)) {
    if (!PyCapsule_CheckExact(object.ptr()))
      nb::getattr(object, "__dlpack__");  // The standard's AttributeError.
    return import_as(object, {}, target, copy);
  }
  const Array& array = array_in(object);
  return in_call([&] { return convert(array, {}, target.value_or(Stream::current(array.device())), copy); });
}

bool is_on_host(nb::handle object) {
  if (!nb::hasattr(object, "__dlpack_device__")) return !nb::hasattr(object, "__cuda_array_interface__");
  const Place::Type type = to_place(object.attr("__dlpack_device__")()).type;
  return type != Place::cuda && type != Place::managed;
}

}  // namespace

bool is_foreign_array(nb::handle object) {
  if (is_host_array(object) || is_numpy_scalar(object) || PyType_Check(object.ptr())) return false;
  return nb::hasattr(object, "__dlpack__") || nb::hasattr(object, "__cuda_array_interface__");
}

void Import::hand_back(const Stream& used) const {
  detail::StreamState& ours = Internals::state(used);
  const bool is_gpu = used.device().kind() == DeviceKind::cuda;
  if (is_gpu && owners_stream) return ForeignStream(ours.device(), *owners_stream).follow(ours);
  if (ours.recording() != nullptr || (is_gpu && read_only)) return;
  const std::lock_guard lock(ours.device().lock);
  ours.wait_all();
}

Import import_array(nb::handle object, const ImportOptions& options) {
  if (PyCapsule_CheckExact(object.ptr())) return from_capsule(object, ForeignStream::legacy, options, false);
  return nb::hasattr(object, "__dlpack__") && !has_garbled_capsule(object) ? by_dlpack(object, options)
                                                                           : by_interface(object, options);
}

std::optional<Array> convert_foreign(nb::handle object, std::optional<DType> dtype, MaybeStream target,
                                     std::optional<bool> copy) {
  if (!is_on_host(object)) return import_as(object, dtype, target, copy);
  const Stream stream = target ? *target : in_call([] { return Stream::current(); });
  if (stream.device().kind() != DeviceKind::cpu) return {};
  try {
    return import_as(object, dtype, stream, copy);
  } catch (const nb::python_error& error) {  // NumPy may read what DLPack cannot carry.
    if (!error.matches(PyExc_BufferError) && !error.matches(PyExc_TypeError)) throw;
    return {};
  }
}

void bind_imports(nb::module_& module) {
  module.def("from_dlpack", from_dlpack, "x"_a.none(), "device"_a.none(), "copy"_a.none());
}

}  // namespace cutwater::python
