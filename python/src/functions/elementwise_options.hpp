#pragma once

#include "base/call.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::python {

/// Takes a call of an element-wise function that has other arguments than its operands: `out`, the decimals
/// of `round`, or the lone condition of `where`. The parameters are a vectorcall's.
[[gnu::cold]] PyObject* apply_with_options(Op op, PyObject* const* arguments, Py_ssize_t count,
                                           PyObject* keywords) noexcept;

}  // namespace cutwater::python
