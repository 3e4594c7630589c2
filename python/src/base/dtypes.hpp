#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/call.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater::python {

/// The one object that stands for the type, such as `cw.float32`.
nb::handle dtype_object(DType dtype);

std::optional<DType> dtype_named(std::string_view name);

/// Every type's name, for messages.
std::string dtype_names();

/// The type that one of ours, a name, a Python type or anything that `numpy.dtype` takes stands for.
std::optional<DType> find_dtype(nb::handle object);

void bind_dtypes(nb::module_& module);

}  // namespace cutwater::python
