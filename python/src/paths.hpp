#pragma once

#include <string>

#include "errors.hpp"

namespace cutwater::python {

/// The file system's bytes for a `str` or an `os.PathLike`.
inline std::string to_path(nb::handle object) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(object.ptr(), static_cast<void*>(&encoded)) == 0) throw nb::python_error();
  return nb::steal<nb::bytes>(encoded).c_str();
}

inline nb::object from_path(const std::string& path) {
  return checked(PyUnicode_DecodeFSDefault(path.c_str()));
}

}  // namespace cutwater::python
