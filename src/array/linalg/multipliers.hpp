#pragma once

#include "array/libraries/cublas.hpp"
#include "array/linalg/product_plan.hpp"
#include "blas/lapack.hpp"

// The ways to carry out a plan. The factors have one type, and the result has that type and `shape`.

namespace cutwater::detail {

/// Both factors have a `blas_layout`, and neither's batch runs backwards.
Array multiply_by_cublas(const cublas::Library& blas, const ProductPlan& plan, const Array& a, const Array& b,
                         const Shape& shape);

/// Likewise, for the CPU device.
Array multiply_on_host(const Lapack& blas, const ProductPlan& plan, const Array& a, const Array& b,
                       const Shape& shape);

Array multiply_by_kernel(const ProductPlan& plan, const Array& a, const Array& b, const Shape& shape);

}  // namespace cutwater::detail
