#pragma once

#include <span>
#include <string_view>

#include "cutwater/array.hpp"

namespace cutwater::detail {

/// A function of one element in kernels/, which has no row in operations.def.
struct BuiltIn {
  std::string_view file;
  std::string_view name;         ///< Within `cutwater::kernels`.
  std::string_view memory = {};  ///< Likewise. See `ElementSource::built_in`.
};

/// A deferred call for each element, on the operands taken as `types`. Errors name `operation`.
Array call_built_in(std::string_view operation, BuiltIn function, std::span<const Operand> operands,
                    std::span<const DType> types, DType result);

}  // namespace cutwater::detail
