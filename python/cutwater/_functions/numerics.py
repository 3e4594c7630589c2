"""Functions of each element that are no ufuncs in NumPy."""

from __future__ import annotations

import math

import numpy as np

from .. import _core, errors
from .._base.arguments import array_of, cast, complex_of, deliver, expect_array, expect_cast, integer, one_of
from .._base.types import FLOAT64, ArrayLike, Operand, Varied, inexact_type, is_complex, is_inexact, kind
from .._core import Array
from .._ufuncs import table
from .inspection import finfo

# fmt: off
__all__ = [
    "angle", "around", "clip", "fix", "i0", "imag", "nan_to_num", "packbits", "real", "real_if_close",
    "round", "round_", "sinc", "unpackbits",
]
# fmt: on

_MOST_DECIMALS = 400  # No float64 has a digit this far from the point.


def real(val: ArrayLike, *, out: Array | None = None) -> Array:
    """A view of the real parts. Of real numbers, the array itself."""
    array = array_of(val)
    return deliver("real", _core.real_view(array) if is_complex(array) else array, out)


def imag(val: ArrayLike, *, out: Array | None = None) -> Array:
    """A view of the imaginary parts. Of real numbers, zeros that cannot be written."""
    array = array_of(val)
    if is_complex(array):
        return deliver("imag", _core.imag_view(array), out)
    # One zero stands for all, so a write, which could not reach the array, is refused.
    zero = _core.full((), 0, array.dtype, array.device, None)
    return deliver("imag", _core.broadcast_to(zero, array.shape), out)


def angle(z: ArrayLike, deg: bool = False) -> Array:
    """Each number's angle from the positive real axis."""
    array = array_of(z)
    array = cast(array, FLOAT64) if kind(array) == "b" else array
    radians = _core.atan2(imag(array), real(array))
    return table.rad2deg(radians) if deg else radians


def real_if_close(a: ArrayLike, tol: float = 100) -> Array:
    """The real parts if all imaginary ones are below `tol` steps of the type, else the array. Waits."""
    array = array_of(a)
    if not is_complex(array):
        return array
    return array.real if (abs(array.imag) < (tol * finfo(array).eps if tol > 1 else tol)).all() else array


def round(a: ArrayLike, decimals: int = 0, out: Array | None = None) -> Array:
    """Each element rounded to `decimals` places, and halves to the even neighbour."""
    places = max(min(integer("round: `decimals`", decimals), _MOST_DECIMALS), -_MOST_DECIMALS)
    array = array_of(a)
    if kind(array) == "b":  # NumPy rounds them as `rint` does.
        array = cast(array, np.float16)
    return deliver("round", _core.round_to(array, places) if places else _core.round(array), out)


around = round_ = round


def fix(x: Operand, out: Array | None = None) -> Array:
    """Each element rounded towards zero."""
    return table.trunc(x) if out is None else table.trunc(x, out)


def clip(
    a: ArrayLike,
    min: Varied = None,
    max: Varied = None,
    out: Array | None = None,
    *,
    a_min: Varied = None,
    a_max: Varied = None,
) -> Array:
    """Limits each element to the bounds that are given. A floating array keeps its type; others promote."""
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise errors.TypeError(
            "clip: `a_min` and `a_max` are NumPy's names for `min` and `max`. Give each once."
        )
    array = array_of(a)
    low, high = a_min if min is None else min, a_max if max is None else max
    if isinstance(low, list | tuple) or isinstance(high, list | tuple):
        low, high = (
            array_of(each, array) if isinstance(each, list | tuple) else each for each in (low, high)
        )
    if is_complex(array):
        result = array if low is None else table.maximum(array, low)
        return deliver("clip", _core.copy(result) if high is None else table.minimum(result, high), out)
    result = _core.clip(array, low, high, None)
    if out is None:
        return result
    expect_cast("clip", result.dtype, "`out`", expect_array("clip: `out`", out).dtype)
    del result  # It must not be computed before the write.
    return _core.clip(array, low, high, out)


def _substituted(array: Array, nan: Varied, posinf: Varied, neginf: Varied) -> Array:
    limits = finfo(array)
    given = nan, limits.max if posinf is None else posinf, limits.min if neginf is None else neginf
    for_nan, above, below = (
        each
        if isinstance(each, int | float)
        else _core.broadcast_to(cast(array_of(each, array), array.dtype), array.shape)
        for each in given
    )
    finite = _core.where(array == math.inf, above, _core.where(array == -math.inf, below, array))
    return _core.where(_core.isnan(array), for_nan, finite)


def nan_to_num(
    x: ArrayLike,
    copy: bool = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike | None = None,
    neginf: ArrayLike | None = None,
) -> Array:
    """Replaces NaN, and infinities, by default with the type's extremes."""
    array = array_of(x)
    if is_complex(array):
        result = complex_of(*(_substituted(each, nan, posinf, neginf) for each in (array.real, array.imag)))
    else:
        result = _substituted(array, nan, posinf, neginf) if is_inexact(array) else _core.copy(array)
    return deliver("nan_to_num", result, None if copy else array)


def sinc(x: ArrayLike) -> Array:
    """`sin(pi x) / (pi x)`, which is 1 at zero."""
    array = array_of(x)
    turned = math.pi * cast(array, inexact_type(array.dtype))
    return _core.where(turned == 0, 1, _core.sin(turned) / turned)


def i0(x: ArrayLike) -> Array:
    """The modified Bessel function of the first kind and order zero."""
    array = array_of(x)
    if is_complex(array):
        raise errors.TypeError("i0 takes real numbers. Pass `.real` or `abs`.")
    return cast(_core.call_built_in("special", "i0", (array,), [FLOAT64], FLOAT64), inexact_type(array.dtype))


def _bits_of_a_byte(name: str, bitorder: str, beside: Array) -> Array:
    one_of(f"{name}: `bitorder`", bitorder, ("big", "little"))
    shifts = _core.arange(0, 8, 1, np.uint8, beside.device, None)
    return 7 - shifts if bitorder == "big" else shifts


def packbits(a: ArrayLike, axis: int | None = None, bitorder: str = "big") -> Array:
    """Whether each element is nonzero, as the bits of uint8, along an axis or flattened."""
    array = array_of(a)
    if kind(array) not in "biu":
        raise errors.TypeError(f"packbits: the array holds {array.dtype}. Give bools or integers.")
    bits = cast(array != 0, np.uint8)
    bits = bits.reshape(-1) if axis is None else _core.moveaxis(bits, axis, -1)
    bits = _core.pad(bits, [(0, 0, 0, 0)] * (bits.ndim - 1) + [(0, -bits.shape[-1] % 8, 0, 0)], "constant")
    groups = bits.reshape(*bits.shape[:-1], bits.shape[-1] // 8, 8) << _bits_of_a_byte(
        "packbits", bitorder, array
    )
    return _core.copy(_core.moveaxis(groups.sum(-1, np.uint8), -1, axis or 0))


def unpackbits(
    a: ArrayLike, axis: int | None = None, bitorder: str = "big", *, count: int | None = None
) -> Array:
    """The bits of uint8 as zeros and ones, along an axis or flattened, up to `count` of them."""
    array = array_of(a)
    if array.dtype != np.uint8:
        raise errors.TypeError(f"unpackbits: the array holds {array.dtype}. View it as uint8.")
    rows = array.reshape(-1) if axis is None else _core.moveaxis(array, axis, -1)
    bits = (rows[..., None] >> _bits_of_a_byte("unpackbits", bitorder, array)) & 1
    bits = bits.reshape(*rows.shape[:-1], rows.shape[-1] * 8)[..., :count]
    missing = max((count or 0) - bits.shape[-1], 0)
    bits = _core.pad(bits, [(0, 0, 0, 0)] * (bits.ndim - 1) + [(0, missing, 0, 0)], "constant")
    return _core.copy(_core.moveaxis(bits, -1, axis or 0))
