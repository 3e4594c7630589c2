// Memory that the host can see, and the pool.

#include <array>

#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/records.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/memory_pool.hpp"
#include "cutwater/views.hpp"

namespace cutwater::python {
namespace {

template <MemoryKind kind>
Array allocate(const Shape& shape, std::optional<DType> dtype, MaybeDevice device) {
  const DType type = dtype.value_or(DType::float64);
  return {Memory::allocate(bytes_of(shape, type), kind, choose_stream(device, {})), type, shape};
}

Array pin(nb::handle host, MaybeDevice device) {
  const auto has = [&](const char* flag) { return nb::cast<bool>(host.attr("flags").attr(flag)); };
  if (!is_host_array(host)) throw TypeError(cat("pin wants a NumPy array, got ", describe(host), '.'));
  const nb::object host_dtype = nb::getattr(host, "dtype");
  const std::optional<DType> dtype = from_numpy_dtype(host_dtype);
  if (!dtype || !nb::cast<bool>(host_dtype.attr("isnative"))) {
    throw TypeError(cat("pin: an Array cannot hold ", nb::repr(host_dtype).c_str(),
                        ". Convert it to one of: ", dtype_names(), '.'));
  }
  if (!has("c_contiguous") || !has("writeable")) {
    throw ValueError("pin wants a writable, row-major array with no gaps. Pin its base, or a copy.");
  }
  const HostBytes dense(host);
  const std::span bytes(const_cast<std::byte*>(dense.bytes().data()), dense.bytes().size());
  const auto release = [owner = share(host)] {};
  return in_call(
      [&] { return Array(Memory::pin(bytes, release, choose_stream(device, {})), *dtype, dense.shape()); });
}

nb::object host_view(const Array& array) {
  if (!array.is_contiguous()) {
    throw ValueError("host_view wants a contiguous array. Take the view of its base, and index that.");
  }
  const auto memory = std::make_shared<Memory>(array.memory());
  std::byte* const start = in_call([&] { return memory->host_view().data(); });
  return wrap_host_memory(HostMemory(memory, start), array);
}

const char* memory_kind(const Array& array) {
  constexpr std::array names = {"device", "pinned", "managed"};
  return names[static_cast<std::size_t>(as_strided(array, {0}, {1}).memory().kind())];
}

std::size_t to_bytes(std::int64_t count) {
  if (count < 0) throw ValueError(cat("A number of bytes cannot be ", count, ". Pass 0 or more."));
  return static_cast<std::size_t>(count);
}

Allocator to_allocator(nb::handle allocate, nb::handle free) {
  expect_function(allocate, "set_allocator: `allocate`");
  expect_function(free, "set_allocator: `free`");
  const auto take = [function = share(allocate)](std::size_t bytes, const Stream& stream) -> void* {
    const Admission admission;
    if (!admission) return nullptr;
    const InPython in_python;
    const nb::object result =
        call_python(function.get(), std::array{nb::cast(bytes).ptr(), nb::cast(stream).ptr()});
    std::uintptr_t address = 0;
    if (!result.is_none() && !nb::try_cast(result, address)) {
      throw TypeError(
          cat("The allocator gave ", describe(result), ". Return the memory's address, or None."));
    }
    return reinterpret_cast<void*>(address);
  };
  const auto give_back = [function = share(free)](void* pointer) {
    notify(function.get(), [&] { return nb::make_tuple(reinterpret_cast<std::uintptr_t>(pointer)); });
  };
  return {take, give_back};
}

void set_allocator(const MemoryPool& pool, nb::handle allocate, nb::handle free) {
  std::optional<Allocator> allocator;
  if (!allocate.is_none() || !free.is_none()) allocator = to_allocator(allocate, free);
  in_call([&] { pool.set_allocator(allocator); });
}

template <std::size_t MemoryUsage::*field>
std::size_t usage(const MemoryPool& pool) {
  return in_call([&] { return pool.usage().*field; });
}

void bind_pool(nb::module_& module) {
  nb::class_<MemoryPool>(module, "MemoryPool",
                         "The memory that a device keeps for its arrays. All sizes are in bytes.")
      .def_prop_ro("in_use", usage<&MemoryUsage::in_use>, "What live arrays asked for.")
      .def_prop_ro("reserved", usage<&MemoryUsage::reserved>, "What the pool holds, in use or not.")
      .def_prop_ro("peak", usage<&MemoryUsage::peak>, "The most in use, since the start or `reset_peak`.")
      .def_prop_ro("free", usage<&MemoryUsage::free>, "What the device has left, for all processes.")
      .def_prop_rw(
          "limit", [](const MemoryPool& self) { return in_call([&] { return self.limit(); }); },
          [](const MemoryPool& self, std::optional<std::int64_t> bytes) {
            in_call([&] { self.set_limit(bytes ? std::optional(to_bytes(*bytes)) : std::nullopt); });
          },
          nb::for_setter(nb::arg("bytes").none()), "The most that may be reserved, or None.")
      .def("reset_peak", &MemoryPool::reset_peak, as_call, "Makes the peak what is in use now.")
      .def(
          "trim", [](const MemoryPool& self, std::int64_t keep) { self.trim(to_bytes(keep)); }, "keep"_a = 0,
          as_call,
          "Frees cached memory, waiting for the work on it, until at most `keep` bytes are reserved.")
      .def("set_allocator", set_allocator, "allocate"_a = nb::none(), "free"_a = nb::none(),
           "Takes further memory from `allocate(bytes, stream)`, which returns an address, and gives it\n"
           "back with `free(address)`. With neither, takes it from the driver again.")
      .def("__repr__", [](nb::handle self) {
        return show_fields(self, {"in_use", "reserved", "peak", "limit"});
      });
  module.def(
      "memory_pool", [](MaybeDevice device) { return MemoryPool::of(device_or_current(device)); },
      "device"_a = nb::none(), as_call, "The device's pool.");
}

}  // namespace

void bind_memory(nb::module_& module) {
  const auto dtype = "dtype"_a = nb::none();
  const auto device = "device"_a = nb::none();
  module.def("empty_pinned", allocate<MemoryKind::pinned>, "shape"_a, dtype, nb::kw_only(), device, as_call,
             "An unset array in the host's memory, which kernels can reach, and copies need not wait for.");
  module.def("empty_managed", allocate<MemoryKind::managed>, "shape"_a, dtype, nb::kw_only(), device, as_call,
             "An unset array whose pages move to whichever of the host and the device touches them.");
  module.def("pin", pin, "host"_a, nb::kw_only(), device,
             "A pinned Array over a NumPy array's own memory, which it keeps alive.");
  def_method(
      "host_view", host_view,
      "Waits for the work so far on a contiguous pinned or managed array, and gives a NumPy array that\n"
      "shares its memory. Ask again after enqueuing more.");
  def_property("memory_kind", nb::cpp_function(memory_kind), "'device', 'pinned' or 'managed'.");
  bind_pool(module);
}

}  // namespace cutwater::python
