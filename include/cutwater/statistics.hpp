#pragma once

#include <optional>

#include "cutwater/reductions.hpp"

// NumPy's reductions that are expressions of the standard's. They fuse as those do.

namespace cutwater {

/// These leave NaN out. Where nothing else is there, the sum is 0, the product 1 and the rest NaN.
Array nansum(const Array& array, const Over& over = {}, std::optional<DType> dtype = {});
Array nanprod(const Array& array, const Over& over = {}, std::optional<DType> dtype = {});
Array nanmin(const Array& array, const Over& over = {});
Array nanmax(const Array& array, const Over& over = {});
Array nanmean(const Array& array, const Over& over = {});
Array nanvar(const Array& array, const Over& over = {}, double correction = 0);
Array nanstd(const Array& array, const Over& over = {}, double correction = 0);

/// The greatest element less the least.
Array ptp(const Array& array, const Over& over = {});

/// The weighted mean. `weights` has the array's shape, or the lengths of the axes in their given order.
Array average(const Array& array, const Array& weights, const Over& over = {});

}  // namespace cutwater
