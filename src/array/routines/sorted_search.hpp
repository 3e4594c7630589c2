#pragma once

#include <string_view>

#include "cutwater/array.hpp"
#include "routines/sort.hpp"

namespace cutwater::detail {

/// Two operands that are to be compared, as arrays on one device.
struct Compared {
  Array first;
  Array second;
};

/// A number takes the other operand's type where that holds it. Throws ValueError if the devices differ.
Compared as_arrays(std::string_view operation, const Operand& first, const Operand& second);

/// Looks for each of `values` in the 1-d `sorted`, with both taken as `dtype`.
Array search_sorted(const Array& sorted, const Array& values, DType dtype, kernels::Sought sought);

}  // namespace cutwater::detail
