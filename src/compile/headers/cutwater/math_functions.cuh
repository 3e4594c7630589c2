#pragma once

// The functions of <math.h> that NVRTC has, by the shape of their parameters.

// clang-format off
#define CUTWATER_UNARY_FUNCTIONS(X)                                                                        \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp)  \
  X(exp2) X(expm1) X(fabs) X(floor) X(ilogb) X(lgamma) X(llrint) X(llround) X(log) X(log10) X(log1p)       \
  X(log2) X(logb) X(lrint) X(lround) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh)   \
  X(tgamma) X(trunc)
#define CUTWATER_BINARY_FUNCTIONS(X)                                                                       \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define CUTWATER_OTHER_FUNCTIONS(X) X(fma) X(frexp) X(ldexp) X(modf) X(nan) X(remquo) X(scalbln) X(scalbn)
#define CUTWATER_PREDICATES(X) X(isfinite) X(isinf) X(isnan) X(signbit)
// clang-format on
