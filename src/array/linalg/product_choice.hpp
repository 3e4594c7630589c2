#pragma once

// Chooses how to multiply matrices: as a reduction, which fuses with the operations around it; by cuBLAS or
// the host's BLAS; or by our own kernel.

#include <string_view>

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// Along the last axis, deferred. No product is rounded to a half type.
Array sum_of_products(const Array& a, const Array& b, DType dtype, bool conjugates);

/// Of two stacks of matrices, whose inner lengths agree.
Array multiply_matrices(std::string_view operation, const Array& a, const Array& b);

}  // namespace cutwater::detail
