#pragma once

#include "base/call.hpp"
#include "cutwater/kernel.hpp"

// `cw.Kernel` is a plain CPython type with a vectorcall slot, so that a launch builds no tuple and no dict.

namespace cutwater::python {

nb::object new_kernel(Kernel kernel);

}  // namespace cutwater::python
