#pragma once

#include <span>
#include <string_view>

#include "cutwater/array.hpp"

namespace cutwater {

/// Sums products as NumPy's subscripts say, as in `einsum("bij,bjk->bik", arrays)`. Arrays are taken in
/// pairs, from the left: by `matmul` where each has an axis of its own, else as a deferred expression. Of one
/// array with nothing to sum, it gives a view.
Array einsum(std::string_view subscripts, std::span<const Array> arrays);

}  // namespace cutwater
