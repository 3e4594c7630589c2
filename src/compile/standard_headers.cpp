#include "compile/standard_headers.hpp"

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

constexpr Header headers[] = {
    {"assert.h", ""},
    {"cassert", ""},
    {"cfloat", float_limits},
    {"climits", "#include <cuda/std/climits>\n"},
    {"cmath", "#include <math.h>\n"},
    {"cstddef", CUTWATER_FORWARD("cstddef")},
    {"cstdint", CUTWATER_FORWARD("cstdint")},
    {"cstdio", "namespace std { using ::printf; }\n"},
    {"float.h", "#include <cfloat>\n"},
    {"limits", CUTWATER_FORWARD("limits")},
    {"limits.h", "#include <climits>\n"},
    {"math.h", math},
    {"stddef.h", "#include <cstddef>\n"},
    {"stdint.h", "#include <cstdint>\n"},
    {"stdio.h", ""},
    {"type_traits", CUTWATER_FORWARD("type_traits")},
};

#undef CUTWATER_FORWARD

}  // namespace

std::span<const Header> standard_headers() { return headers; }

}  // namespace cutwater::compiler
