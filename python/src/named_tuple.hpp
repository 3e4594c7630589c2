#pragma once

#include "bindings.hpp"

namespace cutwater::python {

/// Adds a named tuple to the module, which keeps it alive.
inline nb::handle def_tuple(nb::module_& module, const char* name, const char* fields, const char* doc) {
  const nb::object type = nb::module_::import_("collections")
                              .attr("namedtuple")(name, fields, "module"_a = module.attr("__name__"));
  type.attr("__doc__") = doc;
  module.attr(name) = type;
  return type.ptr();  // The module keeps it alive.
}

}  // namespace cutwater::python
