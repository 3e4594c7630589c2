#pragma once

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// Filters each row of `signals`, deferred, in a floating or complex type of 32 bits or more.
///
/// `coefficients` has two rows: the numerator, and the denominator, whose first element is taken as 1.
/// `delays` has the filter's state before each signal, with one column fewer than that. Each row of the
/// result is the filtered signal, and then the state after it.
Array recursive_filter(const Array& signals, const Array& coefficients, const Array& delays);

}  // namespace cutwater::detail
