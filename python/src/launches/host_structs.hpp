#pragma once

#include <optional>
#include <span>

#include "base/call.hpp"
#include "cutwater/detail/fields.hpp"

namespace cutwater::python {

/// The numbers in a NumPy record, or in a ctypes structure or array, by offset; none where they cannot be
/// listed. It is empty for any other object. The list lasts as long as the process.
std::optional<std::span<const detail::Field>> find_fields(nb::handle object);

/// Whether it is such as a `ctypes.c_int`.
bool is_ctypes_number(nb::handle object);

}  // namespace cutwater::python
