#pragma once

#include <initializer_list>

#include "base/bindings.hpp"

// Results that are only a few named fields.

namespace cutwater::python {

/// Adds a named tuple to the module, which keeps it alive.
inline nb::handle def_tuple(nb::module_& module, const char* name, const char* fields, const char* doc) {
  const nb::object type = nb::module_::import_("collections")
                              .attr("namedtuple")(name, fields, "module"_a = module.attr("__name__"));
  type.attr("__doc__") = doc;
  module.attr(name) = type;
  return type.ptr();
}

/// A `__repr__` such as "Stats(launches=1, compiles=0)".
inline nb::str show_fields(nb::handle self, std::initializer_list<const char*> fields) {
  nb::list parts;
  for (const char* field : fields) parts.append(nb::str("{}={!r}").format(field, self.attr(field)));
  return nb::str("{}({})").format(self.type().attr("__name__"), nb::str(", ").attr("join")(parts));
}

}  // namespace cutwater::python
