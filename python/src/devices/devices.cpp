#include <nanobind/stl/vector.h>

#include <functional>

#include "base/bindings.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/event.hpp"
#include "devices/scopes.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/internals.hpp"
#include "runtime/stream/callbacks.hpp"
#include "runtime/stream/query.hpp"

namespace cutwater::python {
namespace {

/// What devices and streams share: they compare by what they name, and a `with` block makes them current.
template <class T>
void def_scoped(nb::class_<T>& type) {
  type.def("__enter__",
           [](nb::pointer_and_handle<T> self) {
             in_call([&] { enter_scope(*self.p); });
             return self.h;
           })
      .def(
          "__exit__", [](const T& self, const nb::args&) { leave_scope(self); }, as_call)
      .def(
          "use",
          [](nb::pointer_and_handle<T> self) {
            use_in_thread(*self.p);
            return self.h;
          },
          "Makes it current for this thread, until the `with` block around the call ends, if there is one.")
      .def(
          "__eq__", [](const T& self, const T& other) { return self == other; }, nb::is_operator());
}

std::size_t hash_of(const Device& device) { return std::hash<std::string>()(device.name()); }

nb::dict limits_of(const Device& device) {
  const backend::Properties& limits = detail::Internals::state(device).properties();
  nb::dict all;
  all["driver_version"] = limits.driver_version;
  all["threads_per_multiprocessor"] = limits.max_threads_per_multiprocessor;
  all["threads_per_block"] = limits.max_threads_per_block;
  all["block"] = nb::make_tuple(limits.max_block.x, limits.max_block.y, limits.max_block.z);
  all["grid"] = nb::make_tuple(limits.max_grid.x, limits.max_grid.y, limits.max_grid.z);
  all["shared_per_block"] = limits.max_shared_per_block;
  all["concurrent_managed_access"] = limits.concurrent_managed_access;
  return all;
}

void bind_device(nb::module_& module) {
  nb::class_<Device> type(module, "Device",
                          "A GPU, or a CPU device that executes PTX. A `with` block makes it current.");
  def_scoped(type);
  type.def(
          "__init__", [](Device* self, MaybeDevice device) { new (self) Device(device_or_current(device)); },
          "device"_a = nb::none(), as_call,
          "By name ('cuda', 'cuda:1', 'cpu'), or by position in `devices()`. By default, the current one.")
      .def_static("current", &Device::current, as_call,
                  "The device of this thread's innermost `with` block, else the default device.")
      .def_prop_ro(
          "kind", [](const Device& self) { return self.kind() == DeviceKind::cuda ? "cuda" : "cpu"; },
          "'cuda' or 'cpu'.")
      .def_prop_ro("index", &Device::index, "Its number among the devices of its kind.")
      .def_prop_ro("name", &Device::name, "Such as 'cuda:0'.")
      .def_prop_ro("model", &Device::model, "Such as 'NVIDIA H100 80GB HBM3'.")
      .def_prop_ro("architecture", &Device::architecture, "90 for compute capability 9.0.")
      .def_prop_ro("total_memory", &Device::total_memory, "In bytes.")
      .def_prop_ro("multiprocessors", &Device::multiprocessors, "On the CPU device, the cores.")
      .def("synchronize", &Device::synchronize, as_call,
           "Evaluates the deferred results that are held and unconsumed, then waits for every stream.")
      .def_prop_ro("_limits", limits_of)
      .def("__hash__", hash_of)
      .def("__reduce__",
           [](const Device& self) { return nb::make_tuple(nb::type<Device>(), nb::make_tuple(self.name())); })
      .def("__str__", &Device::name)
      .def("__repr__", [](const Device& self) { return cat("Device('", self.name(), "')"); });

  module.def("devices", devices, as_call, "The GPUs, then the CPU devices.");
  module.def("synchronize", synchronize, as_call, "Synchronizes the current device.");
}

std::uintptr_t native_handle(const Stream& stream) {
  return reinterpret_cast<std::uintptr_t>(in_call([&] { return stream.native_handle(); }));
}

Stream adopt(nb::handle stream, MaybeDevice device) {
  std::uintptr_t handle = 0;
  if (const std::optional<std::uintptr_t> offered = find_stream_handle(stream)) {
    handle = *offered;
  } else if (!nb::try_cast(stream, handle)) {
    throw TypeError(cat("adopt wants a stream's handle, or an object with `__cuda_stream__`, got ",
                        describe(stream), '.'));
  }
  return in_call([&] { return Stream::adopt(reinterpret_cast<void*>(handle), device_or_current(device)); });
}

void call_later(const Stream& stream, nb::handle callback) {
  expect_function(callback, "call");
  const std::shared_ptr<PyObject> held = share(callback);
  in_call([&] {
    stream.call([held] {
      if (!notify(held.get(), [] { return nb::tuple(); })) detail::note_unstarted_callback();
    });
  });
}

void bind_stream(nb::module_& module) {
  const auto device = "device"_a = nb::none();
  nb::class_<Stream> type(module, "Stream",
                          "An in-order queue of work. A `with` block makes it and its device current.\n\n"
                          "Work always waits for earlier work on the same memory, whatever its stream.");
  def_scoped(type);
  type.def(
          "__init__",
          [](Stream* self, MaybeDevice on, int priority) {
            new (self) Stream(device_or_current(on), priority);
          },
          device, nb::kw_only(), "priority"_a = 0, as_call, "As in CUDA, a lower `priority` is more urgent.")
      .def(nb::init<const Stream&>(), nb::kw_only(), "same_as"_a, "Another handle of a stream.")
      .def_static(
          "current", [](MaybeDevice on) { return Stream::current(device_or_current(on)); }, device, as_call,
          "The stream of this thread's innermost `with` block on the device, else its default stream.")
      .def_static(
          "_default",
          [](const Device& on) {
            return detail::Internals::handle(detail::Internals::state(on).default_stream());
          },
          as_call)
      .def_static("adopt", adopt, "handle"_a, device,
                  "Wraps a `CUstream` or `cudaStream_t`, which must outlive the result, or an object with\n"
                  "`__cuda_stream__`, such as PyTorch's or CuPy's stream, which the caller must keep.")
      .def_prop_ro("native_handle", native_handle, "The `CUstream`, or 0 on the CPU device.")
      .def("__cuda_stream__", [](const Stream& self) { return nb::make_tuple(0, native_handle(self)); })
      .def_prop_ro(
          "priority", [](const Stream& self) { return in_call([&] { return self.priority(); }); },
          "What was asked for, or the nearest that the device has.")
      .def("call", call_later, "callback"_a,
           "Runs `callback` on another thread, after the work so far and before any later.\n\n"
           "It may not use a device. An exception from it is printed.")
      .def_prop_ro("device", &Stream::device, "The device that runs its work.")
      .def("synchronize", &Stream::synchronize, as_call,
           "Evaluates this stream's deferred results that are held and unconsumed, then waits.")
      .def("_is_done", detail::is_done, as_call)
      .def("wait", &Stream::wait, "event"_a, as_call,
           "Makes later work on this stream wait for the event's latest record.")
      .def("__hash__", [](const Stream& self) { return hash_of(self.device()); })
      .def("__repr__", [](const Stream& self) { return cat("<Stream on ", self.device().name(), '>'); });
}

void bind_event(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a stream. One that was never recorded is done.")
      .def(nb::init<>())
      .def(
          "record", [](const Event& self, MaybeStream stream) { self.record(choose_stream({}, stream)); },
          "stream"_a = nb::none(), as_call,
          "Evaluates the stream's deferred results that are held and unconsumed, then marks its end.")
      .def("done", &Event::done, as_call, "Whether the work before the latest record has ended. No wait.")
      .def("synchronize", &Event::synchronize, as_call, "Waits for the work before the latest record.")
      .def_prop_ro(
          "native_handle",
          [](const Event& self) { return reinterpret_cast<std::uintptr_t>(self.native_handle()); },
          "The `CUevent` of the latest record, or 0.")
      .def("seconds_since", &Event::seconds_since, "start"_a, as_call,
           "Waits for both events, and gives the device's time between them.");
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_device(module);
  bind_stream(module);
  bind_event(module);
  module.def("stream_of", from_python<Stream>, "stream"_a);
}

}  // namespace cutwater::python
