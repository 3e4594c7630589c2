// Our arrays on their way out, by DLPack and by `__cuda_array_interface__`.

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

#include "array/internals.hpp"
#include "array/layout.hpp"
#include "base/bindings.hpp"
#include "core/text.hpp"
#include "cutwater/copies.hpp"
#include "interop/capsules.hpp"
#include "interop/frameworks.hpp"

namespace cutwater::python {
namespace {

using detail::Borrower;
using detail::Loan;
using dlpack::Place;

/// A number as DLPack gives them. None stays empty.
std::optional<std::int64_t> to_stream_number(nb::handle stream) {
  if (stream.is_none()) return {};
  if (const std::optional<std::uintptr_t> handle = find_stream_handle(stream)) return *handle;
  const std::optional<std::int64_t> number = find_integer(stream);
  if (!number)
    throw TypeError(cat("__dlpack__: `stream` wants a stream's handle or None, got ", describe(stream), '.'));
  if (*number < -1)
    throw ValueError(cat("__dlpack__: no stream has the handle ", *number, ". Pass -1 or more."));
  return number;
}

Borrower to_borrower(nb::handle stream, Place place, const Device& device) {
  const std::optional<std::int64_t> number = to_stream_number(stream);
  if (place.type == Place::host) {
    if (number.value_or(-1) == -1) return {};
    throw BufferError("__dlpack__: the host's memory has no streams. Pass stream=None.");
  }
  if (number == -1) return {.kind = Borrower::Kind::unordered};
  // NumPy asks for pinned and managed memory too, and names no stream.
  if (!number && place.type != Place::cuda) return {};
  return borrower_on(number.value_or(0), device);
}

Place offered_place(const Array& array) {
  const Place place = dlpack::place_of(array);
  if (!is_called_by_pytorch()) return place;
  return place.type == Place::pinned ? Place{} : dlpack::place_of(array.device());
}

/// Why the consumer cannot have the array's own memory, or null.
const char* obstacle_to_sharing(const Array& array, Place place) {
  if (!is_at(array, place)) return "the array reaches another device";
  const bool is_flipped =
      std::ranges::any_of(array.strides(), [](std::int64_t stride) { return stride < 0; });
  return is_flipped && is_called_by_pytorch() ? "PyTorch takes negative strides" : nullptr;
}

Array copy_to(const Array& array, Place place) {
  if (place.type == Place::host || place.type == Place::cuda) {
    const Device device = place == dlpack::place_of(array) ? array.device() : device_at(place);
    return device == array.device() ? copy(array) : to_device(array, device);
  }
  if (!is_at(array, place)) {
    throw BufferError(cat("__dlpack__: an array cannot be copied to DLPack's device type ",
                          static_cast<int>(place.type), ". Ask for the CPU or a CUDA device."));
  }
  const MemoryKind kind = detail::ArrayInternals::storage(array).kind;
  Array result(
      Memory::allocate(bytes_of(array.shape(), array.dtype()), kind, Stream::current(array.device())),
      array.dtype(), array.shape());
  result.assign(array);
  return result;
}

nb::object to_dlpack(const Array& array, nb::handle stream, std::optional<std::pair<int, int>> max_version,
                     nb::handle dl_device, std::optional<bool> copy) {
  const Place place = dl_device.is_none() ? offered_place(array) : to_place(dl_device);
  const char* const obstacle = obstacle_to_sharing(array, place);
  if (obstacle != nullptr && copy == false) {
    throw BufferError(cat("__dlpack__: ", obstacle, " only as a copy. Leave out copy=False."));
  }
  const bool copies = copy == true || obstacle != nullptr;
  const bool is_versioned = max_version && max_version->first >= 1;
  if (!is_versioned && !copies && detail::ArrayInternals::storage(array).read_only) {
    throw BufferError(
        "__dlpack__: the array is read-only, which DLPack can say only from version 1 on. Pass "
        "max_version=(1, 0), or export a copy.");
  }
  const Array lent = in_call([&] {
    try {
      return copies ? copy_to(array, place) : array;
    } catch (const DeviceError& error) {
      throw BufferError(error.what());
    }
  });
  Borrower borrower = to_borrower(stream, place, lent.device());
  dlpack::Tensor* tensor =
      in_call([&] { return lend(lent, place, Stream::current(lent.device()), std::move(borrower)); });
  if (copies) tensor->flags |= dlpack::copied_flag;
  return is_versioned ? to_capsule(tensor) : to_capsule(to_legacy(*tensor));
}

nb::tuple dlpack_device(const Array& array) {
  const Place place = offered_place(array);
  return nb::make_tuple(static_cast<int>(place.type), place.index);
}

/// The interface has no deleter: a consumer holds the Python object. So its loans, by stream, end with that.
void keep_with(nb::handle object, std::uintptr_t stream, std::unique_ptr<Loan> loan) {
  // The GIL guards it.
  static auto& loans = *new std::unordered_map<PyObject*, std::map<std::uintptr_t, std::unique_ptr<Loan>>>;
  if (!loans.contains(object.ptr())) {
    const nb::object end = nb::cpp_function([key = object.ptr()](nb::handle reference) {
      const auto ended = loans.extract(key);
      reference.dec_ref();
    });
    nb::weakref(object, end).release();
  }
  loans[object.ptr()][stream].swap(loan);
}

/// The address of the first element, for consumers that name no stream. So each likely one is made to wait.
std::uintptr_t lend_address(nb::handle self) {
  const Array& array = expect_array(self);
  const Device device = array.device();
  const Stream stream = in_call([&] { return Stream::current(device); });
  if (device.kind() != DeviceKind::cuda) return in_call([&] { return Loan(array, stream, {}).address(); });
  const bool is_captured = in_call([&] { return detail::Internals::state(stream).recording() != nullptr; });
  const auto handle = std::bit_cast<std::uintptr_t>(in_call([&] { return stream.native_handle(); }));
  std::uintptr_t address = 0;
  for (const std::uintptr_t theirs : is_captured ? std::vector{handle} : likely_streams(device)) {
    Borrower borrower = borrower_on(theirs, device);
    auto loan = in_call([&] { return std::make_unique<Loan>(array, stream, std::move(borrower)); });
    address = loan->address();
    keep_with(self, theirs, std::move(loan));
  }
  return address;
}

bool is_read_only(const Array& array) {
  return detail::ArrayInternals::storage(array).read_only ||
         (array.size() != 0 && detail::distinct_elements(array.shape(), array.strides()) != array.size());
}

/// The bytes from the start of the array's storage to its first element, and the storage's size.
std::pair<std::int64_t, std::size_t> extent_of(const Array& array) {
  return {detail::ArrayInternals::offset(array), detail::ArrayInternals::storage(array).bytes()};
}

/// Only for comparing: unlike a raw pointer, it tells the device of no access.
std::uint64_t address_of(const Array& array) {
  return detail::ArrayInternals::storage(array.eval()).address + detail::ArrayInternals::offset(array);
}

nb::dict cuda_array_interface(nb::handle self) {
  const Array& array = expect_array(self);
  const Device device = array.device();
  if (device.kind() != DeviceKind::cuda) {
    PyErr_SetString(PyExc_AttributeError,
                    "An array on the CPU device has no __cuda_array_interface__. Use DLPack.");
    throw nb::python_error();
  }
  const Stream stream = in_call([&] { return Stream::current(device); });
  const bool is_captured = in_call([&] { return detail::Internals::state(stream).recording() != nullptr; });
  const auto handle = std::bit_cast<std::uintptr_t>(in_call([&] { return stream.native_handle(); }));
  nb::dict interface;
  interface["data"] = nb::make_tuple(lend_address(self), is_read_only(array));  // PyTorch ignores `stream`.
  interface["version"] = 3;
  interface["shape"] = to_tuple(array.shape());
  interface["typestr"] = numpy_dtype(array.dtype()).attr("str");
  interface["strides"] = array.is_contiguous() ? nb::none() : nb::getattr(self, "strides");
  interface["stream"] = is_captured ? nb::none() : nb::cast(handle);
  return interface;
}

}  // namespace

void bind_exports() {
  def_method("__dlpack__", to_dlpack, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
             "dl_device"_a = nb::none(), "copy"_a = nb::none(),
             "A DLPack capsule over the array's memory, ready for work on the consumer's `stream`.");
  def_method("_lend_address", lend_address);
  def_method("_address", address_of, as_call);
  def_method("_extent", extent_of);
  def_method("_is_read_only", is_read_only);
  def_method("__dlpack_device__", dlpack_device, "DLPack's device type and number.");
  def_property("__cuda_array_interface__", nb::cpp_function(cuda_array_interface),
               "Version 3, for an array on a GPU.");
}

}  // namespace cutwater::python
