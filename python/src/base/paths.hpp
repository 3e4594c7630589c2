#pragma once

#include <string>

#include "base/errors.hpp"
#include "core/text.hpp"

namespace cutwater::python {

inline bool is_path(nb::handle object) {
  return nb::isinstance<nb::str>(object) || nb::isinstance<nb::bytes>(object) ||
         nb::hasattr(object, "__fspath__");
}

/// The file system's bytes for a `str`, `bytes` or an `os.PathLike`.
inline std::string to_path(nb::handle object) {
  if (!is_path(object)) throw TypeError(cat("Expected a path, got ", describe(object), '.'));
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(object.ptr(), static_cast<void*>(&encoded)) == 0) throw nb::python_error();
  return nb::steal<nb::bytes>(encoded).c_str();
}

inline nb::object from_path(const std::string& path) {
  return checked(PyUnicode_DecodeFSDefault(path.c_str()));
}

}  // namespace cutwater::python
