#include <nanobind/stl/map.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "kernel_object.hpp"
#include "numpy.hpp"
#include "paths.hpp"

namespace cutwater::python {
namespace {

Module compile_source(std::string_view source, std::vector<std::string> options,
                      const std::optional<std::map<std::string, std::string>>& headers, std::string name,
                      const std::optional<AnyDevice>& device) {
  CompileOptions all{.options = std::move(options), .name = std::move(name)};
  if (headers) all.headers = *headers;
  return compile(source, all, device_or_current(device));
}

/// PTX has several lines, or at least its `.version` directive; no sensible path has either.
bool is_ptx_text(std::string_view text) {
  return text.find('\n') != std::string_view::npos || text.find(".version ") != std::string_view::npos;
}

Module load_image(nb::handle image, const std::optional<AnyDevice>& device) {
  if (PyObject_CheckBuffer(image.ptr()) != 0) {
    const HostBytes host(image);
    return in_call([&] { return load(host.bytes(), device_or_current(device)); });
  }
  if (std::string_view text; nb::try_cast(image, text) && is_ptx_text(text)) {
    return in_call([&] { return load(text, device_or_current(device)); });
  }
  if (!nb::isinstance<nb::str>(image) && !nb::hasattr(image, "__fspath__")) {
    throw TypeError(cat("load takes a path, bytes or PTX text, got ", describe(image), '.'));
  }
  const std::string path = to_path(image);
  return in_call([&] { return load_file(path, device_or_current(device)); });
}

nb::object find_kernel(const Module& module, std::string_view name) {
  return new_kernel(in_call([&] { return module.kernel(name); }));
}

Array find_symbol(const Module& module, std::string_view name, DType dtype, const Shape& shape) {
  return {module.symbol_memory(name, bytes_of(shape, dtype)), dtype, shape};
}

}  // namespace

void bind_modules(nb::module_& module) {
  nb::class_<Module>(module, "Module",
                     "Kernels and variables loaded on one device. A `with` block closes it.")
      .def("kernel", find_kernel, "name"_a,
           "By its name in the source, such as 'fill' or 'ns::scale<float, 4>'.")
      .def("symbol", find_symbol, "name"_a, "dtype"_a, "shape"_a = nb::tuple(), as_call,
           "An Array over a `__device__` or `__constant__` variable, which must have exactly its size.")
      .def_prop_ro("device", &Module::device)
      .def("close", &Module::close, as_call,
           "Waits for the module's work and unloads it. Its kernels and symbols then raise ClosedError.")
      .def("__enter__", [](nb::handle self) { return self; })
      .def(
          "__exit__", [](const Module& self, const nb::args&) { self.close(); }, as_call)
      .def("__repr__", [](const Module& self) { return cat("<Module on ", self.device().name(), '>'); });

  module.def(
      "compile", compile_source, "source"_a, "options"_a = nb::tuple(), "headers"_a = nb::none(),
      nb::kw_only(), "name"_a = CompileOptions().name, "device"_a = nb::none(), as_call,
      "Compiles CUDA C++ with NVRTC, or finds it in the cache.\n\n"
      "`options` are NVRTC's, `headers` maps `#include` names to text, and messages call the source `name`.");
  module.def("load", load_image, "image"_a, nb::kw_only(), "device"_a = nb::none(),
             "Loads PTX, a cubin or a fatbin, told apart by content, from a path, bytes or PTX text.");
}

}  // namespace cutwater::python
