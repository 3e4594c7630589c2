#pragma once

// Stands in for <math.h> and <cmath>. NVRTC has their functions built in, for float and double, and
// `cuda/std/cmath` would add a second to each compile.

#include <cutwater/constants.cuh>

// The other stand-ins open `cuda::std` inside `std`, and its overloads, such as those for complex numbers,
// must neither be hidden by these nor tie with them. So these are opened in the same way, and as variadic
// templates they lose every tie.
#define CUTWATER_IN_STD(name)                                                    \
  namespace std {                                                                \
  namespace __cutwater {                                                         \
  template <class... _Tp>                                                        \
  __device__ __forceinline__ auto name(_Tp... __x) -> decltype(::name(__x...)) { \
    return ::name(__x...);                                                       \
  }                                                                              \
  }                                                                              \
  using namespace __cutwater;                                                    \
  }
#define CUTWATER_BOTH_IN_STD(name) CUTWATER_IN_STD(name) CUTWATER_IN_STD(name##f)

#include <cutwater/math_functions.cuh>

CUTWATER_UNARY_FUNCTIONS(CUTWATER_BOTH_IN_STD)
CUTWATER_BINARY_FUNCTIONS(CUTWATER_BOTH_IN_STD)
CUTWATER_OTHER_FUNCTIONS(CUTWATER_BOTH_IN_STD)
CUTWATER_PREDICATES(CUTWATER_IN_STD)
CUTWATER_IN_STD(abs)
CUTWATER_IN_STD(labs)
CUTWATER_IN_STD(llabs)
