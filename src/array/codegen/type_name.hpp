#pragma once

#include <string_view>

#include "cutwater/dtype.hpp"

namespace cutwater::detail {

/// What kernels/types.cuh calls the type.
inline std::string_view type_name(DType dtype) {
  // clang-format off
  constexpr std::string_view names[dtype_count] = {
      "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
      "Half", "BFloat", "float", "double", "Complex<float>", "Complex<double>"};
  // clang-format on
  return names[static_cast<int>(dtype)];
}

}  // namespace cutwater::detail
