#pragma once

#include <optional>
#include <string>

#include "base/call.hpp"
#include "cutwater/dtype.hpp"

namespace cutwater::python {

/// The `numpy.dtype`, which is how Python knows the type.
nb::handle numpy_dtype(DType dtype);

/// Our type for a `numpy.dtype` in either byte order, if we have one.
std::optional<DType> from_numpy_dtype(nb::handle dtype);

/// The type that anything which `numpy.dtype` takes stands for.
std::optional<DType> find_dtype(nb::handle object);

/// Every type's name, for messages.
std::string dtype_names();

}  // namespace cutwater::python
