#pragma once

#include <cstddef>

#include "array/libraries/nvidia.hpp"

// The part of cuFFT's ABI that we use, so that the library builds without its header.

namespace cutwater::detail::cufft {

enum class Status : int { success = 0, out_of_memory = 2, invalid_size = 8, not_supported = 16 };
enum class Type : int { r2c = 0x2a, c2r = 0x2c, c2c = 0x29, d2z = 0x6a, z2d = 0x6c, z2z = 0x69 };

inline constexpr int forward = -1;
inline constexpr int inverse = 1;

using Handle = int;
using Length = long long;

// clang-format off
#define CUTWATER_CUFFT_FUNCTIONS(X)                                                                          \
  X(create, cufftCreate, Handle*)                                                                            \
  X(destroy, cufftDestroy, Handle)                                                                           \
  X(set_auto_allocation, cufftSetAutoAllocation, Handle, int)                                                \
  X(make_plan, cufftMakePlanMany64, Handle, int, Length*, Length*, Length, Length, Length*, Length, Length,  \
    Type, Length, std::size_t*)                                                                              \
  X(set_stream, cufftSetStream, Handle, void*)                                                               \
  X(set_work_area, cufftSetWorkArea, Handle, void*)                                                          \
  X(execute, cufftXtExec, Handle, void*, void*, int)
// clang-format on

struct Functions {
  explicit Functions(const SharedLibrary& library) { CUTWATER_CUFFT_FUNCTIONS(CUTWATER_RESOLVE_ROW); }

  CUTWATER_CUFFT_FUNCTIONS(CUTWATER_DECLARE_ROW)
};

}  // namespace cutwater::detail::cufft
