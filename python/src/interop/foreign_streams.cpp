// Streams as Python passes them: ours, or any object with `__cuda_stream__`.

#include <algorithm>
#include <bit>

#include "base/conversions.hpp"
#include "core/text.hpp"
#include "runtime/stream/foreign_stream.hpp"

namespace cutwater::python {
namespace {

/// The protocol does not say whose stream it is, so the current GPU is tried first.
Stream adopt_on_its_gpu(std::uintptr_t handle) {
  if (handle == 0 && Device::current().kind() == DeviceKind::cpu) return Stream::current();
  const Device nearest = detail::nearest_device(DeviceKind::cuda);
  std::vector<Device> gpus = devices();
  std::erase_if(gpus, [](const Device& device) { return device.kind() != DeviceKind::cuda; });
  std::ranges::rotate(gpus, std::ranges::find(gpus, nearest));
  for (std::size_t index = 0;; ++index) {
    try {
      return Stream::adopt(std::bit_cast<void*>(handle), gpus[index]);
    } catch (const ValueError&) {
      if (index + 1 == gpus.size()) throw;
    }
  }
}

}  // namespace

std::optional<std::uintptr_t> find_stream_handle(nb::handle object) {
  nb::object offer = nb::getattr(object, "__cuda_stream__", nb::none());
  if (offer.is_none()) return {};
  if (!PyTuple_Check(offer.ptr())) offer = offer();  // It began as an attribute.
  std::uintptr_t handle = 0;
  if (!PyTuple_Check(offer.ptr()) || nb::len(offer) != 2 || !nb::object(offer[0]).equal(nb::int_(0)) ||
      !nb::try_cast(offer[1], handle)) {
    throw TypeError(cat("`__cuda_stream__` must give version 0 and a stream's handle, got ",
                        nb::repr(offer).c_str(), '.'));
  }
  return handle;
}

std::optional<Stream> find_stream(nb::handle object) {
  if (nb::isinstance<Stream>(object)) return nb::cast<const Stream&>(object);
  const std::optional<std::uintptr_t> handle = find_stream_handle(object);
  if (!handle) return {};
  return in_call([&] { return adopt_on_its_gpu(*handle); });
}

template <>
Stream from_python(nb::handle object) {
  if (std::optional<Stream> stream = find_stream(object)) return *std::move(stream);
  throw TypeError(cat("Expected a Stream, or an object with `__cuda_stream__`, got ", describe(object), '.'));
}

}  // namespace cutwater::python
