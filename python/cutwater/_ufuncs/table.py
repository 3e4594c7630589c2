"""NumPy's element-wise functions, and the standard's other names for them."""

import math
from collections.abc import Callable

import numpy as np

from .. import _core
from .._core import Array
from . import formulas
from .ufunc import Result, ufunc


def _engines(
    like: np.ufunc, operation: str, doc: str, of_complex: Callable[..., Array] | None = None
) -> ufunc[Array]:
    return ufunc(like.__name__, like, doc, of_complex, operation=operation)


def _composed(like: np.ufunc, formula: Callable[..., Result], doc: str) -> ufunc[Result]:
    return ufunc(like.__name__, like, doc, formula)


add = _engines(np.add, "add", "The sum.")
subtract = _engines(np.subtract, "subtract", "The difference.")
multiply = _engines(np.multiply, "multiply", "The product.")
divide = true_divide = _engines(np.divide, "divide", "The quotient, in a floating type.")
floor_divide = _engines(np.floor_divide, "floor_divide", "The quotient, rounded down.")
remainder = mod = _engines(np.remainder, "remainder", "What `floor_divide` leaves, with the divisor's sign.")
power = pow = _engines(np.power, "pow", "`x1` to the power `x2`.")
maximum = _engines(np.maximum, "maximum", "The greater. NaN wins.", formulas.complex_maximum)
minimum = _engines(np.minimum, "minimum", "The less. NaN wins.", formulas.complex_minimum)
negative = _engines(np.negative, "negative", "`-x`.")
positive = _engines(np.positive, "positive", "`+x`.")
absolute = abs = _engines(np.absolute, "abs", "The magnitude.")
sign = _engines(np.sign, "sign", "-1, 0 or 1. Of a complex number, its direction.")
square = _engines(np.square, "square", "`x * x`.")
reciprocal = _engines(np.reciprocal, "reciprocal", "`1 / x`, in the operand's type.")
ceil = _engines(np.ceil, "ceil", "Rounded up.")
floor = _engines(np.floor, "floor", "Rounded down.")
trunc = _engines(np.trunc, "trunc", "Rounded towards zero.")
equal = _engines(np.equal, "equal", "`x1 == x2`.")
not_equal = _engines(np.not_equal, "not_equal", "`x1 != x2`.")
less = _engines(np.less, "less", "`x1 < x2`.", formulas.complex_less)
less_equal = _engines(
    np.less_equal, "less_equal", "`x1 <= x2`.", lambda x, y: formulas.complex_less(x, y, True)
)
greater = _engines(np.greater, "greater", "`x1 > x2`.", lambda x, y: formulas.complex_less(y, x))
greater_equal = _engines(
    np.greater_equal, "greater_equal", "`x1 >= x2`.", lambda x, y: formulas.complex_less(y, x, True)
)
isfinite = _engines(np.isfinite, "isfinite", "Whether it is neither infinite nor NaN.")
isinf = _engines(np.isinf, "isinf", "Whether it is infinite.")
isnan = _engines(np.isnan, "isnan", "Whether it is NaN.")
signbit = _engines(np.signbit, "signbit", "Whether its sign is negative, even for a zero or NaN.")
logical_and = _engines(np.logical_and, "logical_and", "Whether both are nonzero.")
logical_or = _engines(np.logical_or, "logical_or", "Whether either is nonzero.")
logical_xor = _engines(np.logical_xor, "logical_xor", "Whether just one is nonzero.")
logical_not = _engines(np.logical_not, "logical_not", "Whether it is zero.")
bitwise_and = _engines(np.bitwise_and, "bitwise_and", "`x1 & x2`.")
bitwise_or = _engines(np.bitwise_or, "bitwise_or", "`x1 | x2`.")
bitwise_xor = _engines(np.bitwise_xor, "bitwise_xor", "`x1 ^ x2`.")
invert = bitwise_invert = bitwise_not = _engines(np.invert, "bitwise_invert", "`~x`.")
left_shift = bitwise_left_shift = _engines(np.left_shift, "bitwise_left_shift", "`x1 << x2`.")
right_shift = bitwise_right_shift = _engines(np.right_shift, "bitwise_right_shift", "`x1 >> x2`.")
sqrt = _engines(np.sqrt, "sqrt", "The square root.")
exp = _engines(np.exp, "exp", "e to the power `x`.")
expm1 = _engines(np.expm1, "expm1", "`exp(x) - 1`, accurate near zero.")
log = _engines(np.log, "log", "The natural logarithm.")
log1p = _engines(np.log1p, "log1p", "`log(1 + x)`, accurate near zero.")
log2 = _engines(np.log2, "log2", "The logarithm to base 2.")
log10 = _engines(np.log10, "log10", "The logarithm to base 10.")
logaddexp = _engines(np.logaddexp, "logaddexp", "`log(exp(x1) + exp(x2))`, without overflow.")
sin = _engines(np.sin, "sin", "The sine.")
cos = _engines(np.cos, "cos", "The cosine.")
tan = _engines(np.tan, "tan", "The tangent.")
arcsin = asin = _engines(np.arcsin, "asin", "The inverse of `sin`.")
arccos = acos = _engines(np.arccos, "acos", "The inverse of `cos`.")
arctan = atan = _engines(np.arctan, "atan", "The inverse of `tan`.")
arctan2 = atan2 = _engines(np.arctan2, "atan2", "The angle of the point `(x2, x1)`.")
sinh = _engines(np.sinh, "sinh", "The hyperbolic sine.")
cosh = _engines(np.cosh, "cosh", "The hyperbolic cosine.")
tanh = _engines(np.tanh, "tanh", "The hyperbolic tangent.")
arcsinh = asinh = _engines(np.arcsinh, "asinh", "The inverse of `sinh`.")
arccosh = acosh = _engines(np.arccosh, "acosh", "The inverse of `cosh`.")
arctanh = atanh = _engines(np.arctanh, "atanh", "The inverse of `tanh`.")
hypot = _engines(np.hypot, "hypot", "The length of the vector `(x1, x2)`.")
copysign = _engines(np.copysign, "copysign", "`x1` with the sign of `x2`.")
nextafter = _engines(np.nextafter, "nextafter", "The next number after `x1`, towards `x2`.")
conjugate: ufunc[Array] = ufunc(
    "conjugate", np.conjugate, "With the imaginary part negated.", operation="conj", direct=formulas.conjugate
)
conj = conjugate
erf: ufunc[Array] = ufunc("erf", ("e->e", "f->f", "d->d"), "The error function.", operation="erf")

rint = _composed(np.rint, _core.round, "Rounded to a whole number, and halves to the even one.")
fabs = _composed(np.fabs, _core.abs, "The magnitude of a real number, in a floating type.")
fmax = _composed(np.fmax, formulas.fmax, "The greater. NaN loses.")
fmin = _composed(np.fmin, formulas.fmin, "The less. NaN loses.")
fmod = _composed(np.fmod, formulas.in_kernel("fmod"), "The remainder with the dividend's sign.")
float_power = _composed(np.float_power, _core.pow, "`power`, in 64 bits.")
exp2 = _composed(np.exp2, lambda x: 2**x, "2 to the power `x`.")
cbrt = _composed(np.cbrt, formulas.in_kernel("cbrt"), "The cube root.")
logaddexp2 = _composed(np.logaddexp2, formulas.logaddexp2, "`log2(2**x1 + 2**x2)`, without overflow.")
heaviside = _composed(np.heaviside, formulas.heaviside, "0 below zero, `x2` at zero, and 1 above.")
ldexp = _composed(np.ldexp, formulas.ldexp, "`x1 * 2**x2`, exactly.")
gcd = _composed(np.gcd, formulas.in_kernel("gcd"), "The greatest common divisor.")
lcm = _composed(np.lcm, formulas.lcm, "The least common multiple.")
bitwise_count = _composed(
    np.bitwise_count,
    formulas.in_kernel("bitwise_count", np.uint8),
    "The ones among the bits of the magnitude.",
)
deg2rad = _composed(np.deg2rad, formulas.scaled_by(math.pi / 180), "Degrees as radians.")
radians = _composed(np.radians, formulas.scaled_by(math.pi / 180), "Degrees as radians.")
rad2deg = _composed(np.rad2deg, formulas.scaled_by(180 / math.pi), "Radians as degrees.")
degrees = _composed(np.degrees, formulas.scaled_by(180 / math.pi), "Radians as degrees.")
divmod = _composed(np.divmod, formulas.divmod, "`floor_divide` and `remainder`.")
modf = _composed(np.modf, formulas.modf, "The fraction and the whole part, each with the sign of `x`.")
frexp = _composed(
    np.frexp, formulas.frexp, "A fraction from a half up to 1, and the power of 2 that multiplies it."
)

# fmt: off
__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count", "bitwise_invert",
    "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil",
    "conj", "conjugate", "copysign", "cos", "cosh", "deg2rad", "degrees", "divide", "divmod", "equal", "erf",
    "exp", "exp2", "expm1", "fabs", "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "frexp",
    "gcd", "greater", "greater_equal", "heaviside", "hypot", "invert", "isfinite", "isinf", "isnan", "lcm",
    "ldexp", "left_shift", "less", "less_equal", "log", "log1p", "log2", "log10", "logaddexp", "logaddexp2",
    "logical_and", "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "mod", "modf",
    "multiply", "negative", "nextafter", "not_equal", "positive", "pow", "power", "rad2deg", "radians",
    "reciprocal", "remainder", "right_shift", "rint", "sign", "signbit", "sin", "sinh", "sqrt", "square",
    "subtract", "tan", "tanh", "true_divide", "trunc",
]
# fmt: on
