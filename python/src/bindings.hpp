#pragma once

#include "conversions.hpp"

// Each function adds one topic to the extension module.

namespace cutwater::python {

using namespace nb::literals;

void bind_devices(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_scopes(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_modules(nb::module_& module);
void bind_host_values();
void bind_creation(nb::module_& module);
void bind_views(nb::module_& module);
void bind_copies(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_reductions(nb::module_& module);
void bind_raw_pointers(nb::module_& module);

}  // namespace cutwater::python
