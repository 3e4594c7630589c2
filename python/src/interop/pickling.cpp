// Pickles name `cutwater._load_array`, and every later release must go on loading each format.
//
// Format 1: the type's name, the shape, and the elements as little-endian bytes in row-major order.

#include <bit>

#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "core/text.hpp"
#include "cutwater/creation.hpp"

namespace cutwater::python {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int format = 1;
constexpr int out_of_band_protocol = 5;

nb::tuple reduce_array(const Array& array, int protocol) {
  const nb::object host = download_bytes(array);
  const nb::object bytes = checked(protocol >= out_of_band_protocol ? PyPickleBuffer_FromObject(host.ptr())
                                                                    : PyBytes_FromObject(host.ptr()));
  return nb::make_tuple(nb::module_::import_("cutwater").attr("_load_array"),
                        nb::make_tuple(format, name_of(array.dtype()), to_tuple(array.shape()), bytes));
}

Array load_array(int version, const nb::args& fields) {
  if (version != format || fields.size() != 3) {
    throw ValueError(cat("This array was pickled in format ", version, " with ", fields.size(),
                         " fields, which cutwater " CUTWATER_VERSION " cannot load. Upgrade cutwater."));
  }
  const auto dtype = from_python<DType>(fields[0]);
  const auto shape = from_python<Shape>(fields[1]);
  const HostBytes host(fields[2]);
  return in_call([&] { return asarray(host.bytes(), dtype, shape, Stream::current()); });
}

}  // namespace

void bind_pickling(nb::module_& module) {
  module.def("_load_array", load_array);
  def_method("__reduce_ex__", reduce_array, "protocol"_a);

  // Functions go to other processes by name, as Python's do. Their type belongs to this extension alone.
  nb::module_::import_("copyreg").attr("pickle")(
      module.attr("_load_array").type(),
      nb::cpp_function([](nb::handle function) { return nb::getattr(function, "__qualname__"); }));
}

}  // namespace cutwater::python
