#pragma once

#include <initializer_list>

#include "base/bindings.hpp"

// Results that are only a few named fields.

namespace cutwater::python {

/// A `__repr__` such as "Stats(launches=1, compiles=0)".
inline nb::str show_fields(nb::handle self, std::initializer_list<const char*> fields) {
  nb::list parts;
  for (const char* field : fields) parts.append(nb::str("{}={!r}").format(field, self.attr(field)));
  return nb::str("{}({})").format(self.type().attr("__name__"), nb::str(", ").attr("join")(parts));
}

}  // namespace cutwater::python
