#include "launch_arguments.hpp"

#include <vector>

#include "bindings.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "numpy.hpp"

namespace cutwater::python {
namespace {

/// An array, or else bytes.
struct Unchecked {
  std::optional<Array> array;
  std::vector<std::byte> bytes;
};

std::vector<std::byte> bits_of(const Scalar& number) {
  const DType dtype = number.dtype().value_or(number.held_as());
  const std::uint64_t bits = number.to_bits(dtype).value();
  const auto bytes = std::as_bytes(std::span(&bits, 1)).first(size_of(dtype));
  return {bytes.begin(), bytes.end()};
}

Unchecked make_unchecked(nb::handle value) {
  if (is_array(value)) return {.array = array_in(value)};
  if (PyObject_CheckBuffer(value.ptr()) != 0) {
    const HostBytes host(value);
    return {.bytes = {host.bytes().begin(), host.bytes().end()}};
  }
  if (const std::optional<Scalar> number = find_number(value)) return {.bytes = bits_of(*number)};
  throw TypeError(
      cat("unchecked takes an Array, a number of at most 64 bits, or an object with the buffer "
          "protocol, got ",
          describe(value), '.'));
}

Argument to_argument(const Unchecked& value) {
  if (!value.array) return Argument(Argument::Value(Argument::Unchecked{value.bytes}));
  const Argument typed = in_call([&]() -> Argument { return *value.array; });
  Argument::View view = std::get<Argument::View>(typed.value());
  view.checked = false;
  return Argument(Argument::Value(view));
}

}  // namespace

Argument LaunchArguments::convert_unusual(nb::handle object) {
  if (object.is_none()) return nullptr;
  if (nb::isinstance<Unchecked>(object)) return to_argument(nb::cast<const Unchecked&>(object));
  if (const std::optional<Scalar> number = find_number(object)) return *number;
  descriptions_.push_front(PyLong_Check(object.ptr()) ? "an integer beyond 64 bits" : describe(object));
  return Argument(Argument::Value(Argument::Foreign{descriptions_.front()}));
}

void bind_unchecked(nb::module_& module) {
  nb::class_<Unchecked>(
      module, "unchecked",
      "A launch's argument whose bits pass as they are. Only their number is checked.\n\n"
      "An Array passes the address of its first element, whatever its type and strides. Bytes,\n"
      "NumPy scalars and records, and ctypes structures pass their bytes. A Python `int` or\n"
      "`float` passes eight.")
      .def(
          "__init__", [](Unchecked* self, nb::handle value) { new (self) Unchecked(make_unchecked(value)); },
          "value"_a);
}

}  // namespace cutwater::python
