#include "launches/launch_arguments.hpp"

#include <algorithm>
#include <vector>

#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "core/numbers/scalar_bits.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/pointer_table.hpp"
#include "interop/frameworks.hpp"
#include "launches/host_structs.hpp"

namespace cutwater::python {
namespace {

/// An array, or else bytes.
struct Unchecked {
  std::optional<Array> array;
  std::vector<std::byte> bytes;
};

std::vector<std::byte> bits_of(const Scalar& number) {
  const DType dtype = number.dtype().value_or(number.held_as());
  const ElementBits bits = element_as(number, dtype);
  const auto bytes = std::as_bytes(std::span(bits)).first(size_of(dtype));
  return {bytes.begin(), bytes.end()};
}

Unchecked make_unchecked(nb::handle value) {
  if (is_array(value)) return {.array = array_in(value)};
  if (PyObject_CheckBuffer(value.ptr()) != 0) {
    const HostBytes host(value);
    return {.bytes = {host.bytes().begin(), host.bytes().end()}};
  }
  if (const std::optional<Scalar> number = find_number(value)) return {.bytes = bits_of(*number)};
  throw TypeError(cat("unchecked takes an Array, a number, or an object with the buffer protocol, got ",
                      describe(value), '.'));
}

Argument to_argument(const Unchecked& value) {
  if (!value.array) return Argument(Argument::Value(Argument::Unchecked{value.bytes}));
  const Argument typed = in_call([&]() -> Argument { return *value.array; });
  Argument::View view = std::get<Argument::View>(typed.value());
  view.checked = false;
  return Argument(Argument::Value(view));
}

void make_table(PointerTable* self, nb::handle arrays, std::optional<AnyDevice> device, MaybeStream stream) {
  LaunchArguments holder({});
  const std::vector<Argument> entries = holder.convert_each("PointerTable", arrays);
  for (const nb::handle item : arrays) {
    if (!device && !stream && is_array(item)) device = AnyDevice{array_in(item).device()};
  }
  in_call([&] { new (self) PointerTable(entries, choose_stream(device, stream)); });
}

}  // namespace

Argument LaunchArguments::convert_unusual(nb::handle object) {
  if (object.is_none()) return nullptr;
  if (nb::isinstance<Unchecked>(object)) return to_argument(nb::cast<const Unchecked&>(object));
  if (nb::isinstance<PointerTable>(object)) return nb::cast<const PointerTable&>(object);
  if (PyDict_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()))
    return convert_members(object);
  if (const std::optional<Scalar> number = find_number(object)) return *number;
  if (is_foreign_array(object)) return convert_foreign(object);
  if (const auto fields = find_fields(object)) {
    const auto bytes = nb::borrow<nb::bytes>(keep(nb::hasattr(object, "tobytes")
                                                      ? object.attr("tobytes")()
                                                      : checked(PyBytes_FromObject(object.ptr()))));
    return Argument(Argument::Value(
        Argument::Record{{static_cast<const std::byte*>(bytes.data()), bytes.size()}, *fields}));
  }
  if (is_ctypes_number(object) || nb::isinstance(object, nb::module_::import_("enum").attr("Enum"))) {
    if (const std::optional<Scalar> number = find_number(object.attr("value"))) return *number;
  }
  return Argument(Argument::Value(
      Argument::Foreign{PyLong_Check(object.ptr()) ? "an integer beyond 64 bits" : keep(describe(object))}));
}

Argument LaunchArguments::convert_foreign(nb::handle object) {
  // A write to a tracked tensor would falsify its gradient, but a read is harmless.
  ImportOptions options{.copy = false, .read_only = is_tracked(object), .joins_capture = true};
  if (kernel_ != nullptr) options.stream = in_call([&] { return Stream::current(kernel_->device()); });
  const Import& import = imports_.emplace_front(
      import_array(options.read_only ? keep(object.attr("detach")()) : object, options));
  return in_call([&]() -> Argument { return import.array; });
}

void LaunchArguments::choose_stream(LaunchOptions& options) const {
  if (options.stream) return;
  const auto joined = std::ranges::find_if(imports_, &Import::joined_capture);
  options.stream = joined != imports_.end() ? joined->stream : Stream::current(kernel_->device());
}

void LaunchArguments::hand_back(const Stream& stream) const {
  std::optional<std::uintptr_t> last;
  for (const Import& import : imports_) {
    if (!last || import.owners_stream != last) import.hand_back(stream);
    last = import.owners_stream;
  }
}

// The members are copied out first, since another thread may change a list or a dict during the launch.
Argument LaunchArguments::convert_members(nb::handle object) {
  constexpr int most_depth = 32;
  const std::string_view description = keep(describe(object));
  const bool by_name = PyDict_Check(object.ptr());
  const nb::handle items =
      keep(checked(by_name ? PyDict_Items(object.ptr()) : PySequence_Tuple(object.ptr())));
  if (nb::len(items) > members_left_ || depth_ == most_depth)
    return Argument(Argument::Value(Argument::Foreign{description}));
  members_left_ -= nb::len(items);
  std::vector<Named>& members = members_.emplace_front();
  ++depth_;
  for (const nb::handle item : items) {
    const std::string_view name = by_name ? keep(nb::cast<std::string>(nb::str(item[0]))) : "";
    members.push_back({by_name && name.empty() ? " " : name,
                       convert(by_name ? PyTuple_GET_ITEM(item.ptr(), 1) : item.ptr())});
  }
  --depth_;
  return Argument(Argument::Value(Argument::Members{members.data(), members.size(), description}));
}

std::vector<Argument> LaunchArguments::convert_each(std::string_view name, nb::handle sequence) {
  if (!PyTuple_Check(sequence.ptr()) && !PyList_Check(sequence.ptr()))
    throw TypeError(cat(name, " wants a list or a tuple of arrays, got ", describe(sequence), '.'));
  std::vector<Argument> all;
  for (const nb::handle item : keep(checked(PySequence_Tuple(sequence.ptr()))))
    all.push_back(convert(item.ptr()));
  return all;
}

void bind_arguments(nb::module_& module) {
  nb::class_<PointerTable>(
      module, "PointerTable",
      "The addresses of dense arrays, in device memory, for a parameter such as `const float* const*`.\n\n"
      "It keeps them alive, and a launch checks and orders each as if it were an argument. None is null.")
      .def("__init__", make_table, "arrays"_a, nb::kw_only(), "device"_a = nb::none(),
           "stream"_a = nb::none())
      .def("__len__", &PointerTable::size)
      .def_prop_ro(
          "addresses",
          [](const PointerTable& self) { return in_call([&] { return Array(self.addresses()); }); },
          "The table itself, as uint64.");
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
