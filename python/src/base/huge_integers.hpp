#pragma once

#include <optional>

#include "base/conversions.hpp"
#include "cutwater/elementwise.hpp"

// Python's integers have any size, and a Scalar has 64 bits. Beside a floating array, a larger integer simply
// becomes a float. These find numbers that can stand in for it beside an array of integers.

namespace cutwater::python {

/// Whether the object is an integer that neither int64 nor uint64 holds.
bool is_huge_integer(nb::handle object);

/// For such an integer beside bool or integers, the infinity that compares with all of them as it does.
std::optional<Scalar> find_stand_in_to_compare(nb::handle object, DType beside);

/// For such an integer beside bool or integers, a number for which `op` gives the same, if there is one.
std::optional<Scalar> find_stand_in(Op op, nb::handle object, DType beside);

}  // namespace cutwater::python
