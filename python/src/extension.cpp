#include "base/bindings.hpp"
#include "base/numpy.hpp"
#include "base/paths.hpp"
#include "compile/toolkit.hpp"

NB_MODULE(_core, module) {
  using namespace cutwater::python;

  // Objects in globals and daemon threads are still alive at exit, by design.
  nb::set_leak_warnings(false);
  release_gil_in_destructors();
  watch_for_exit();

  // NVIDIA's wheels are wherever Python would import them from.
  for (const nb::handle folder : nb::getattr(nb::module_::import_("sys"), "path")) {
    if (nb::isinstance<nb::str>(folder) && nb::len(folder) != 0) {
      cutwater::compiler::add_search_folder(to_path(folder));
    }
  }

  // Types and functions take this name as their `__module__`, so that users see the public one.
  const nb::object own_name = module.attr("__name__");
  module.attr("__name__") = "cutwater";
  module.attr("__version__") = CUTWATER_VERSION;

  bind_errors();
  bind_downloads(module);
  bind_devices(module);
  bind_settings(module);
  bind_kernel_reports(module);
  bind_scopes(module);
  bind_array(module);
  bind_kernel(module);
  bind_modules(module);
  bind_files(module);
  bind_host_values();
  bind_types(module);
  bind_creation(module);
  bind_views(module);
  bind_copies(module);
  bind_elementwise(module);
  bind_element_functions(module);
  bind_indexing(module);
  bind_reductions(module);
  bind_routines(module);
  bind_products(module);
  bind_linalg(module);
  bind_raw_pointers(module);
  bind_fft(module);
  bind_random(module);
  bind_imports(module);
  bind_exports();
  bind_memory(module);
  bind_graphs(module);
  bind_benchmarks(module);
  bind_profiles(module);

  module.attr("__name__") = own_name;
}
