#pragma once

#include "base/conversions.hpp"

namespace cutwater::python {

/// The first Array in nested lists and tuples, or null. Throws ValueError if they go deeper than any array.
nb::handle find_nested_array(nb::handle object);

/// Joins nested lists and tuples of Arrays and host data, without bringing the Arrays to the host.
Array stack_nested(nb::handle object, std::optional<DType> dtype, const Stream& stream);

/// An Array as it is, or host data on the current device.
Array to_array(nb::handle object);

/// An Array as it is, or host data on `device`, as `dtype` if there is one.
Array to_array(nb::handle object, const Device& device, std::optional<DType> dtype = {});

}  // namespace cutwater::python
