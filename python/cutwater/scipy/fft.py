"""SciPy's transforms. The module is also a backend for `scipy.fft.set_backend`.

`overwrite_x`, `workers` and `plan` are accepted, and change nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .. import _namespace as xp
from .. import errors
from .. import fft as numpys
from .._base.arguments import array_of, axes_of, cast, complex_of, counting, integer, integers, one_of
from .._base.modules import lacking
from .._base.types import ArrayLike, Axes, Varied, complex_type, is_complex, working_type
from .._core import Array
from ..cuda.cufft import Plan
from ..fft import fftfreq, fftshift, ifftshift, rfftfreq
from ._host import from_scipy

# fmt: off
__all__ = [
    "dct", "dctn", "dst", "dstn", "fft", "fft2", "fftfreq", "fftn", "fftshift", "fht", "get_fft_plan", "hfft",
    "hfft2", "hfftn", "idct", "idctn", "idst", "idstn", "ifft", "ifft2", "ifftn", "ifftshift", "ifht",
    "ihfft", "ihfft2", "ihfftn", "irfft", "irfft2", "irfftn", "next_fast_len", "rfft", "rfft2", "rfftfreq",
    "rfftn",
]
# fmt: on
__getattr__ = lacking(__name__)

__ua_domain__ = "numpy.scipy.fft"

_OPPOSITE = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}
# Each type is twice the sum over k of x[k] times the cosine or the sine of pi (n + a) (k + b) / (N + c).
_COSINE_TYPES = {1: (0, 0, -1), 2: (0, 0.5, 0), 3: (0.5, 0, 0), 4: (0.5, 0.5, 0)}
_SINE_TYPES = {1: (1, 1, 1), 2: (1, 0.5, 0), 3: (0.5, 1, 0), 4: (0.5, 0.5, 0)}


def __ua_convert__(dispatchables: Iterable[Varied], coerce: bool) -> Varied:
    values = [
        xp.asarray(each.value) if coerce and each.coercible and each.type is np.ndarray else each.value
        for each in dispatchables
    ]
    return values if all(isinstance(each, Array) for each in values) else NotImplemented


def __ua_function__(
    method: Callable[..., Varied], args: Sequence[Varied], kwargs: dict[str, Varied]
) -> Varied:
    return globals()[method.__name__](*args, **kwargs) if method.__name__ in __all__ else NotImplemented


def get_fft_plan(a: Array, shape: Axes = None, axes: Axes = None, value_type: str = "C2C") -> Plan:
    """A stand-in for a plan, which the transforms accept and do not need."""
    one_of("get_fft_plan: `value_type`", value_type, ("C2C", "R2C", "C2R"))
    return Plan()


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up whose prime factors are 2, 3, 5 and 7."""
    if (least := integer("`target`", target)) < 0:
        raise errors.ValueError("next_fast_len: a length cannot be negative.")
    odd = [1]
    for prime in (3, 5, 7):
        odd = [
            each * prime**power
            for each in odd
            for power in range(least.bit_length() + 1)
            if each * prime**power < 2 * least + 2
        ]
    return least and min(each << ((least - 1) // each).bit_length() for each in odd)


def _lengths_and_axes(name: str, x: Array, s: Axes, axes: Axes) -> tuple[list[int] | None, tuple[int, ...]]:
    lengths = None if s is None else integers(f"{name}: a length", s)
    if lengths is not None and len(lengths) > x.ndim:
        raise errors.ValueError(f"{name}: there are {len(lengths)} lengths for {x.ndim} axes. Give fewer.")
    chosen = axes_of(name, range(-len(lengths), 0) if axes is None and lengths is not None else axes, x.ndim)
    if lengths is None:
        return None, chosen
    if len(lengths) != len(chosen):
        raise errors.ValueError(
            f"{name}: there are {len(lengths)} lengths for {len(chosen)} axes. Give one for each."
        )
    return [
        x.shape[axis] if length == -1 else length for length, axis in zip(lengths, chosen, strict=True)
    ], chosen


def _across(transform: Callable[..., Array], x: ArrayLike, s: Axes, axes: Axes, norm: str | None) -> Array:
    array = array_of(x)
    return transform(array, *_lengths_and_axes(transform.__name__, array, s, axes), norm)


def _opposite(norm: str | None) -> str:
    one_of("`norm`", norm, _OPPOSITE)
    return _OPPOSITE[norm]


def fft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.fft`."""
    return numpys.fft(x, n, axis, norm)


def fftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`fft` along several axes."""
    return _across(numpys.fftn, x, s, axes, norm)


def fft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`fftn`, by default along the last two axes."""
    return fftn(x, s, axes, norm)


def ifft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.ifft`."""
    return numpys.ifft(x, n, axis, norm)


def ifftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ifft` along several axes."""
    return _across(numpys.ifftn, x, s, axes, norm)


def ifft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ifftn`, by default along the last two axes."""
    return ifftn(x, s, axes, norm)


def rfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.rfft`."""
    return numpys.rfft(x, n, axis, norm)


def rfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`rfft` along several axes."""
    return _across(numpys.rfftn, x, s, axes, norm)


def rfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`rfftn`, by default along the last two axes."""
    return rfftn(x, s, axes, norm)


def irfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.irfft`."""
    return numpys.irfft(x, n, axis, norm)


def irfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`irfft` along several axes."""
    return _across(numpys.irfftn, x, s, axes, norm)


def irfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`irfftn`, by default along the last two axes."""
    return irfftn(x, s, axes, norm)


def hfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.hfft`."""
    return numpys.hfft(x, n, axis, norm)


def hfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`hfft` along several axes."""
    return _across(numpys.irfftn, array_of(x).conj(), s, axes, _opposite(norm))


def hfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`hfftn`, by default along the last two axes."""
    return hfftn(x, s, axes, norm)


def ihfft(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """See `cutwater.fft.ihfft`."""
    return numpys.ihfft(x, n, axis, norm)


def ihfftn(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ihfft` along several axes."""
    return _across(numpys.rfftn, x, s, axes, _opposite(norm)).conj()


def ihfft2(
    x: ArrayLike,
    s: Axes = None,
    axes: Axes = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: Plan | None = None,
) -> Array:
    """`ihfftn`, by default along the last two axes."""
    return ihfftn(x, s, axes, norm)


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
    opposite = _opposite(norm)
    if name.startswith("i"):
        type, norm = {2: 3, 3: 2}.get(type, type), opposite
    result = array_of(x)
    lengths, chosen = _lengths_and_axes(name, result, s, axes)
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


def _hankel(values: ArrayLike, dln: float, mu: float, offset: float, bias: float, is_inverse: bool) -> Array:
    """Hamilton's FFTLog: in the logarithm of the radius, the transform is a convolution."""
    array = array_of(values)
    dln, mu, offset, bias = map(float, (dln, mu, offset, bias))
    count, log_gamma = array.shape[-1], from_scipy("special", "loggamma")
    y = np.arange(count // 2 + 1) * np.pi / (count * dln)
    ratio = log_gamma((mu + 1 + bias) / 2 + 1j * y) - log_gamma((mu + 1 - bias) / 2 - 1j * y)
    factors = np.exp(ratio + bias * math.log(2) + 2j * (math.log(2) - offset) * y)
    factors[0] = 2**bias * from_scipy("special", "poch")((mu + 1 - bias) / 2, bias)
    if count % 2 == 0:
        factors[-1] = factors[-1].real
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = 1 / factors.conj() if is_inverse else factors
    factors[~np.isfinite(factors)] = 0  # The transform is singular there.
    logs = (counting(count, array) - (count - 1) / 2) * dln
    first, second = xp.exp(-bias * logs), xp.exp(-bias * (logs + offset))
    if bias != 0:
        array = array / second if is_inverse else array * first
    spectrum = numpys.rfft(array)
    result = numpys.irfft(spectrum * cast(array_of(factors, array), spectrum.dtype), count)[..., ::-1]
    return result.copy() if bias == 0 else result / first if is_inverse else result * second


def fht(a: ArrayLike, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The Hankel transform of order `mu`, of samples whose radii's logarithms are `dln` apart."""
    return _hankel(a, dln, mu, offset, bias, False)


def ifht(A: ArrayLike, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The inverse of `fht`."""
    return _hankel(A, dln, mu, offset, bias, True)
