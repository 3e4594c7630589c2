#pragma once

#include "base/conversions.hpp"

// Each function adds one topic to the extension module.

namespace cutwater::python {

using namespace nb::literals;

void bind_devices(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_kernel_reports(nb::module_& module);
void bind_scopes(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_modules(nb::module_& module);
void bind_files(nb::module_& module);
void bind_host_values();
void bind_types(nb::module_& module);
void bind_creation(nb::module_& module);
void bind_views(nb::module_& module);
void bind_copies(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_element_functions(nb::module_& module);
void bind_indexing(nb::module_& module);
void bind_reductions(nb::module_& module);
void bind_routines(nb::module_& module);
void bind_products(nb::module_& module);
void bind_linalg(nb::module_& module);
void bind_raw_pointers(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_random(nb::module_& module);
void bind_imports(nb::module_& module);
void bind_exports();
void bind_memory(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_benchmarks(nb::module_& module);
void bind_profiles(nb::module_& module);

}  // namespace cutwater::python
