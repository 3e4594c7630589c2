#pragma once

#include <string>
#include <string_view>

#include "array/plan/plan.hpp"

namespace cutwater::detail {

/// What kernels/types.cuh calls the type.
std::string_view type_name(DType dtype);

/// The name of the kernel that `write_source` defines, such as "cutwater_tile".
std::string entry_name(const Plan& plan);

/// The expression, and the lines that instantiate its family's template. It depends on no size or scalar.
std::string write_source(const Program& program, const Plan& plan);

}  // namespace cutwater::detail
