#include <nanobind/stl/map.h>
#include <nanobind/stl/vector.h>

#include "base/bindings.hpp"
#include "base/paths.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"
#include "cutwater/module.hpp"
#include "launches/kernel_object.hpp"

namespace cutwater::python {
namespace {

using Texts = std::map<std::string, std::string>;

CompileOptions to_options(std::vector<std::string> options, const std::optional<Texts>& headers,
                          const std::vector<nb::object>& folders) {
  CompileOptions all{.options = std::move(options), .headers = headers.value_or(Texts())};
  for (const nb::object& folder : folders) all.include_folders.push_back(to_path(folder));
  return all;
}

Module compile_source(nb::handle source, std::vector<std::string> options,
                      const std::optional<Texts>& headers, const std::vector<nb::object>& folders,
                      std::string name, MaybeDevice device) {
  CompileOptions all = to_options(std::move(options), headers, folders);
  all.name = std::move(name);
  std::string_view text;
  if (nb::bytes bytes; nb::try_cast(source, bytes, false)) {
    text = {bytes.c_str(), bytes.size()};
  } else if (!nb::try_cast(source, text)) {
    if (nb::isinstance<nb::str>(source) &&
        !nb::cast<bool>(source.attr("endswith")(nb::make_tuple(".cu", ".cuh"))))
      throw TypeError("compile: the source is not valid Unicode. Pass its bytes, or its path.");
    if (!is_path(source))
      throw TypeError(cat("compile takes text, bytes or a path, got ", describe(source), '.'));
    const std::string path = to_path(source);
    return in_call([&] { return compile_file(path, all, device_or_current(device)); });
  }
  return in_call([&] { return compile(text, all, device_or_current(device)); });
}

Module link_sources(nb::handle sources, std::vector<std::string> options, const std::optional<Texts>& headers,
                    const std::vector<nb::object>& folders, MaybeDevice device) {
  Texts named;
  if (std::vector<std::string> listed; nb::try_cast(sources, listed)) {
    for (std::string& text : listed) named.emplace(cat("source", named.size() + 1, ".cu"), std::move(text));
  } else if (!nb::try_cast(sources, named)) {
    throw TypeError(
        cat("link takes a list of sources, or a dict of them by name, got ", describe(sources), '.'));
  }
  const CompileOptions all = to_options(std::move(options), headers, folders);
  return in_call([&] { return link(named, all, device_or_current(device)); });
}

nb::object ptx_of(const Module& module, std::optional<int> architecture) {
  return decode(in_call([&] { return module.ptx(architecture); }));
}

nb::bytes cubin_of(const Module& module, std::optional<int> architecture) {
  const std::string cubin = in_call([&] { return module.cubin(architecture); });
  return nb::bytes(cubin.data(), cubin.size());
}

void save(const Module& module, nb::handle file, std::optional<int> architecture) {
  const std::string path = to_path(file);
  in_call([&] { module.save(path, architecture); });
}

nb::object find_kernel(const Module& module, std::string_view name) {
  return new_kernel(in_call([&] { return module.kernel(name); }));
}

Array find_symbol(const Module& module, std::string_view name, DType dtype, const Shape& shape) {
  return {module.symbol_memory(name, bytes_of(shape, dtype)), dtype, shape};
}

Array bytes_of_symbol(const Module& module, std::string_view name) {
  const Memory memory = module.symbol_memory(name);
  return {memory, DType::uint8, {static_cast<std::int64_t>(memory.bytes())}};
}

}  // namespace

void bind_modules(nb::module_& module) {
  nb::class_<Module>(module, "Module",
                     "Kernels and variables loaded on one device. A `with` block closes it.")
      .def("kernel", find_kernel, "name"_a,
           "By its name in the source, such as 'fill' or 'ns::scale<float, 4>'.")
      .def("symbol", find_symbol, "name"_a, "dtype"_a, "shape"_a = nb::tuple(), as_call,
           "An Array over a `__device__` or `__constant__` variable, which must have exactly its size.")
      .def("_symbol_bytes", bytes_of_symbol, as_call)
      .def_prop_ro(
          "log", [](const Module& self) { return decode(in_call([&] { return self.log(); })); },
          "The compiler's warnings.")
      .def("ptx", ptx_of, "architecture"_a = nb::none(),
           "The code, for a compute capability such as 90; by default the device's.")
      .def("cubin", cubin_of, "architecture"_a = nb::none(),
           "As `ptx`. A loaded or linked module has only the form that it came in.")
      .def("save", save, "path"_a, "architecture"_a = nb::none(),
           "Writes PTX or a cubin, as the path ends in '.ptx' or '.cubin'.")
      .def_prop_ro("device", &Module::device, "The device that it is loaded on.")
      .def("close", &Module::close, as_call,
           "Waits for the module's work and unloads it. Its kernels and symbols then raise ClosedError.")
      .def("__enter__", [](nb::handle self) { return self; })
      .def(
          "__exit__", [](const Module& self, const nb::args&) { self.close(); }, as_call)
      .def("__repr__", [](const Module& self) { return cat("<Module on ", self.device().name(), '>'); });

  module.def(
      "compile", compile_source, "source"_a, "options"_a = nb::tuple(), "headers"_a = nb::none(),
      nb::kw_only(), "include_folders"_a = nb::tuple(), "name"_a = CompileOptions().name,
      "device"_a = nb::none(),
      "Compiles CUDA C++, given as text, bytes or a path, with NVRTC, or finds it in the cache.\n\n"
      "`options` are NVRTC's, `headers` maps `#include` names to text, and messages call the source `name`.");
  module.def(
      "link", link_sources, "sources"_a, "options"_a = nb::tuple(), "headers"_a = nb::none(), nb::kw_only(),
      "include_folders"_a = nb::tuple(), "device"_a = nb::none(),
      "Compiles a list of sources, or a dict of them by name, and links them with link-time optimisation.");
}

}  // namespace cutwater::python
