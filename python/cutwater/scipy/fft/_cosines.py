"""The discrete cosine and sine transforms."""

from __future__ import annotations

import math

from ... import _namespace as xp
from ... import errors
from ... import fft as numpys
from ..._base.arguments import array_of, cast, complex_of, counting, one_of
from ..._base.types import ArrayLike, Axes, complex_type, is_complex, working_type
from ..._core import Array
from ._arguments import lengths_and_axes, opposite_of

# Each type is twice the sum over k of x[k] times the cosine or the sine of pi (n + a) (k + b) / (N + c).
_COSINE_TYPES = {1: (0, 0, -1), 2: (0, 0.5, 0), 3: (0.5, 0, 0), 4: (0.5, 0.5, 0)}
_SINE_TYPES = {1: (1, 1, 1), 2: (1, 0.5, 0), 3: (0.5, 1, 0), 4: (0.5, 0.5, 0)}


def _real_transform(
    x: Array, is_sine: bool, type: int, norm: str | None, orthogonalize: bool | None
) -> Array:
    """Along the last axis, by one transform of twice the length between two rotations."""
    if is_complex(x):
        return complex_of(
            *(_real_transform(each, is_sine, type, norm, orthogonalize) for each in (x.real, x.imag))
        )
    a, b, spare = (_SINE_TYPES if is_sine else _COSINE_TYPES)[type]
    count, period = x.shape[-1], x.shape[-1] + spare
    if count < 1 or period < 1:
        raise errors.ValueError(f"A transform of type {type} cannot take {count} points.")
    dtype, k = working_type(x.dtype), counting(count, x)
    # A point on an axis of the symmetry has no mirror image, and so half the weight.
    lone_input, lone_output = ((k + shift) % period == 0 for shift in (b, a))
    is_orthogonal = norm == "ortho" if orthogonalize is None else orthogonalize
    scale = {"ortho": 1 / math.sqrt(2 * period), "forward": 1 / (2 * period)}.get(norm or "", 1)
    before = xp.where(lone_input, math.sqrt(2) if is_orthogonal else 1.0, 2.0) * xp.exp(
        -1j * math.pi * a / period * k
    )
    after = xp.where(lone_output & is_orthogonal, scale / math.sqrt(2), scale) * xp.exp(
        -1j * math.pi * b / period * (k + a)
    )
    spectrum = numpys.fft(cast(x, dtype) * cast(before, complex_type(dtype)), 2 * period)[..., :count] * cast(
        after, complex_type(dtype)
    )
    return -spectrum.imag if is_sine else spectrum.real.copy()


def _real_transforms(
    name: str, x: ArrayLike, type: int, s: Axes, axes: Axes, norm: str | None, orthogonalize: bool | None
) -> Array:
    one_of(f"{name}: `type`", type, _COSINE_TYPES)
    opposite = opposite_of(norm)
    if name.startswith("i"):
        type, norm = {2: 3, 3: 2}.get(type, type), opposite
    result = array_of(x)
    lengths, chosen = lengths_and_axes(name, result, s, axes)
    for number, axis in enumerate(chosen):
        lines = xp.moveaxis(result, axis, -1)
        if lengths is not None:
            lines = lines[..., : max(lengths[number], 0)]
            lines = xp.pad(
                lines, [(0, 0)] * (lines.ndim - 1) + [(0, max(lengths[number] - lines.shape[-1], 0))]
            )
        result = xp.moveaxis(_real_transform(lines, "dst" in name, type, norm, orthogonalize), -1, axis)
    return result


def dct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete cosine transform of a type from 1 to 4."""
    return _real_transforms("dct", x, type, n, axis, norm, orthogonalize)


def dctn(
    x: ArrayLike,
    type: int = 2,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """`dct` along several axes."""
    return _real_transforms("dctn", x, type, s, axes, norm, orthogonalize)


def idct(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dct`."""
    return _real_transforms("idct", x, type, n, axis, norm, orthogonalize)


def idctn(
    x: ArrayLike,
    type: int = 2,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """`idct` along several axes."""
    return _real_transforms("idctn", x, type, s, axes, norm, orthogonalize)


def dst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete sine transform of a type from 1 to 4."""
    return _real_transforms("dst", x, type, n, axis, norm, orthogonalize)


def dstn(
    x: ArrayLike,
    type: int = 2,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """`dst` along several axes."""
    return _real_transforms("dstn", x, type, s, axes, norm, orthogonalize)


def idst(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dst`."""
    return _real_transforms("idst", x, type, n, axis, norm, orthogonalize)


def idstn(
    x: ArrayLike,
    type: int = 2,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """`idst` along several axes."""
    return _real_transforms("idstn", x, type, s, axes, norm, orthogonalize)
