"""Operations that give NumPy's result, and a bound on how far a right implementation may be from it.

Each element is a ball: a value and a radius. A radius of zero demands that very value, and an infinite one
demands nothing. Arithmetic that IEEE 754 defines keeps a radius of zero. A sum gets the worst case over every
order of its terms, and later operations carry that on. An integer or a bool that rounding could change, such
as a close comparison or the place of a near tie, has an infinite radius. So no program can fail by bad luck.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np


class Ball(NamedTuple):
    value: np.ndarray
    radius: np.ndarray

    @property
    def dtype(self):
        return self.value.dtype

    @property
    def wide(self):
        return self.value.astype(np.promote_types(self.dtype, np.float64))

    @property
    def reach(self):
        """The greatest magnitude in the ball."""
        return abs(self.wide) + self.radius


def is_rounded(dtype):
    return dtype.kind in "fc"


def ball(value, radius, dtype=None):
    """Rounds `value` to `dtype`. Where there is a radius, it grows by a rounding on each side."""
    value = np.asarray(value, dtype)
    if not np.any(radius):
        return Ball(value, np.zeros(value.shape))
    grown = np.inf
    if is_rounded(value.dtype):
        limits, reach = np.finfo(value.dtype), Ball(value, radius).reach
        grown = radius + 2 * float(limits.eps) * reach + float(limits.smallest_normal)
        grown = np.where(reach < float(limits.max) / 2, grown, np.inf)
    return Ball(value, np.broadcast_to(np.where(radius == 0, 0.0, grown), value.shape))


def error(dtype, roundings):
    """The relative error of so many roundings in a row, on each side. Half types accumulate in float32."""
    if not is_rounded(dtype):
        return 0.0
    return math.expm1(2 * (roundings + 2) * float(np.finfo(np.promote_types(dtype, np.float32)).eps))


def widened(x):
    """What the reference accumulates. Integers stay as they are, since they wrap."""
    return x.wide if is_rounded(x.dtype) else x.value


def astype(x, dtype):
    return ball(x.value.astype(dtype), x.radius)


# Element-wise operations. Their operands have one type.


def gentle(function, *operands):
    """An exact function that moves no further than its operands do."""
    return ball(function(*(x.value for x in operands)), sum(x.radius for x in operands))


def multiply(a, b):
    radius = a.reach * b.radius + b.reach * a.radius if a.radius.any() or b.radius.any() else 0.0
    if a.dtype.kind == "c":  # Its products may be fused with its sums.
        radius = radius + error(a.dtype, 1) * a.reach * b.reach
    return ball(a.value * b.value, radius)


def divide(a, b):
    value, least = np.asarray(a.value / b.value), np.maximum(abs(b.wide) - b.radius, 0)
    return ball(value, (a.radius + abs(a.wide / b.wide) * b.radius) / least)


def absolute(x):
    return ball(abs(x.value), x.radius + (error(x.dtype, 1) * x.reach if x.dtype.kind == "c" else 0))


def sqrt(x):
    return ball(np.sqrt(x.value), np.where(x.radius == 0, 0, x.radius / np.sqrt(x.wide - x.radius)))


def approximated(function, slope, x):
    """A function of a math library, which is within a few roundings. `slope` bounds its derivative."""
    value = function(x.wide)
    return ball(value, slope(x) * x.radius + error(x.dtype, 2) * abs(value), x.dtype)


def compare(function, a, b):
    radius = a.radius + b.radius
    return ball(function(a.value, b.value), np.where(abs(a.wide - b.wide) > 2 * radius, 0, radius))


# Operations along axes.


def count(x, axis):
    return math.prod(x.value.shape if axis is None else np.take(x.value.shape, axis).flat)


def total(function, x, axis=None, **keywords):
    """A sum, a mean or a running sum."""
    apply = partial(function, axis=axis, **keywords)
    radius = apply(x.radius + error(x.dtype, count(x, axis)) * x.reach)
    return ball(apply(widened(x)), radius, x.dtype if is_rounded(x.dtype) else None)


def prod(x, axis=None, keepdims=False):
    apply, terms = partial(np.prod, axis=axis, keepdims=keepdims), count(x, axis)
    if not is_rounded(x.dtype):
        return ball(apply(x.value), np.sum(x.radius, axis, keepdims=keepdims))
    # In some order, a partial product is as large as this, or underflows and is then multiplied by it.
    largest, limits = apply(np.maximum(x.reach, 1)), np.finfo(np.promote_types(x.dtype, np.float32))
    radius = apply(x.reach) * (1 + error(x.dtype, 2 * terms)) - apply(abs(x.wide))
    radius = radius + terms * float(limits.smallest_normal) * largest
    return ball(apply(x.wide), np.where(largest < float(limits.max) / 2, radius, np.inf), x.dtype)


def var(x, axis=None, keepdims=False):
    value = np.var(x.wide, axis, keepdims=keepdims)
    moved, reach = (np.max(part, axis, keepdims=keepdims) for part in (x.radius, x.reach))
    rounding = error(x.dtype, count(x, axis)) * (2 * reach) ** 2  # No deviation is larger than `2 * reach`.
    return ball(value, 2 * np.sqrt(value) * moved + moved**2 + rounding, x.dtype)


def extreme(function, x, axis=None, keepdims=False):
    return ball(function(x.value, axis, keepdims=keepdims), np.max(x.radius, axis, keepdims=keepdims))


def argmax(x, axis=None, keepdims=False):
    floor = np.max(x.wide - 2 * x.radius, axis, keepdims=True)
    rivals = np.sum(x.wide + 2 * x.radius >= floor, axis, keepdims=keepdims)
    radius = np.where(rivals == 1, 0, np.max(x.radius, axis, keepdims=keepdims))
    return ball(np.argmax(x.value, axis, keepdims=keepdims), radius)


def sort(x, axis):
    return ball(np.sort(x.value, axis), np.max(x.radius, axis, keepdims=True))


def argsort(x, axis):
    radius = np.max(x.radius, axis, keepdims=True)
    apart = np.all(np.diff(np.sort(x.wide, axis), axis=axis) > 4 * radius, axis, keepdims=True)
    return ball(np.argsort(x.value, axis, stable=True), np.where(apart, 0, radius))


def matmul(a, b):
    radius = a.reach @ b.radius + a.radius @ b.reach + error(a.dtype, a.value.shape[-1]) * (a.reach @ b.reach)
    return ball(widened(a) @ widened(b), radius, a.dtype)


def transform(function, x, axis, **keywords):
    """An FFT's error is bounded in the norm of a whole row's result, and rows may be transformed in pairs."""
    length = keywords.get("n", x.value.shape[axis])
    scale = 1 if function in (np.fft.fft, np.fft.rfft) else 2 / length
    norm = math.sqrt(length) * np.max(np.sqrt(np.sum(x.reach**2, axis)))
    radius = scale * (np.max(np.sum(x.radius, axis)) + error(x.dtype, 8 * math.log2(length)) * norm)
    dtype = function(x.value, axis=axis, **keywords).dtype
    return ball(function(x.wide, axis=axis, **keywords), radius, dtype)


OPERATIONS = {
    **{
        name: partial(gentle, getattr(np, name))
        for name in ("add", "subtract", "negative", "maximum", "minimum", "real")
    },
    "multiply": multiply,
    "divide": divide,
    "abs": absolute,
    "sqrt": sqrt,
    "exp": partial(approximated, np.exp, lambda x: np.exp(x.wide + x.radius)),
    "tanh": partial(approximated, np.tanh, lambda x: 1),
    "greater": partial(compare, np.greater),
    "equal": partial(compare, np.equal),
    **{name: partial(total, getattr(np, name)) for name in ("sum", "mean", "cumsum")},
    "prod": prod,
    "var": var,
    "min": partial(extreme, np.min),
    "max": partial(extreme, np.max),
    "argmax": argmax,
    "sort": sort,
    "argsort": argsort,
    "matmul": matmul,
}
TRANSFORMS = {name: partial(transform, getattr(np.fft, name)) for name in ("fft", "ifft", "rfft", "irfft")}
