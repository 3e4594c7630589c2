#include "compile/standard_headers.hpp"

#include <algorithm>

namespace cutwater::compiler {
namespace {

// A using-directive adds no names of its own to `std`, so those that NVRTC has put there come first.
#define CUTWATER_FORWARD(name) \
  "#pragma once\n#include <cuda/std/" name ">\nnamespace std { using namespace ::cuda::std; }\n"

// NVRTC has the functions of these built in. `cuda/std/cmath` would add a second to each compile.
constexpr std::string_view math = R"(#pragma once
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fffffff)
#endif
#ifndef M_PI
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_LOG2E 1.4426950408889634
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#endif
namespace std {
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil, ::copysign, ::cos, ::cosh;
using ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma, ::fmax, ::fmin, ::fmod, ::frexp, ::hypot;
using ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma, ::log, ::log10, ::log1p, ::log2, ::modf, ::nearbyint, ::pow;
using ::remainder, ::rint, ::round, ::signbit, ::sin, ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma, ::trunc;
}
)";

// Under NVRTC, `cuda/std/cfloat` is empty.
constexpr std::string_view float_limits = R"(#ifndef FLT_MAX
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#endif
)";

// The original also has the algorithms that launch kernels from the host, which NVRTC cannot compile.
constexpr std::string_view cub = R"(#pragma once
#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>
)";

constexpr Header stand_ins[] = {
    {"array", CUTWATER_FORWARD("array")},
    {"assert.h", ""},
    {"cassert", ""},
    {"cfloat", float_limits},
    {"climits", "#include <cuda/std/climits>\n"},
    {"cmath", "#include <math.h>\n"},
    {"complex", CUTWATER_FORWARD("complex")},
    {"cstddef", CUTWATER_FORWARD("cstddef")},
    {"cstdint", CUTWATER_FORWARD("cstdint")},
    {"cstdio", "namespace std { using ::printf; }\n"},
    {"cstdlib", "#include <stdlib.h>\nnamespace std { using ::abs, ::free, ::malloc, ::size_t; }\n"},
    {"cstring", "namespace std { using ::memcpy, ::memset; }\n"},
    {"cub/cub.cuh", cub},
    {"cuda.h", ""},  // It has only the host's functions.
    {"float.h", "#include <cfloat>\n"},
    {"limits", CUTWATER_FORWARD("limits")},
    {"limits.h", "#include <climits>\n"},
    {"math.h", math},
    {"stddef.h", "#include <cstddef>\n"},
    {"stdint.h", "#include <cstdint>\n"},
    {"stdio.h", ""},
    {"stdlib.h", ""},
    {"string.h", ""},
    {"tuple", CUTWATER_FORWARD("tuple")},
    {"type_traits", CUTWATER_FORWARD("type_traits")},
    {"utility", CUTWATER_FORWARD("utility")},
};

#undef CUTWATER_FORWARD

}  // namespace

void add_standard_headers(std::vector<Header>& headers) {
  for (const std::span<const Header> ours : {std::span<const Header>(stand_ins), public_headers()}) {
    for (const Header& header : ours) {
      if (std::ranges::find(headers, header.name, &Header::name) == headers.end()) headers.push_back(header);
    }
  }
}

}  // namespace cutwater::compiler
