"""Arrays from data that exists: the host's, another library's, or ours in another type or layout."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

import numpy as np

from .. import _core, errors
from .._base import subclasses
from .._base.arguments import array_of, cast, expect_cast
from .._base.orders import axis_order, is_column_major, laid_out, letter_of, lies_in, made_like, restored
from .._base.types import FLOAT64, ArrayLike, DeviceLike, DTypeLike, Order, StreamLike, Varied, is_inexact
from .._core import Array

# fmt: off
__all__ = [
    "array", "asanyarray", "asarray", "asarray_chkfinite", "ascontiguousarray", "asfarray", "asfortranarray",
    "astype", "copy", "fromDlpack", "from_dlpack", "require",
]
# fmt: on


def _upload(
    obj: Varied, dtype: DTypeLike, letter: str, device: DeviceLike, stream: StreamLike | None
) -> Array:
    """A host array keeps its layout, unless the letter says otherwise."""
    axes = axis_order(obj, letter)
    if axes is None:
        return _core.asarray(obj, dtype, device, None, stream)
    return restored(_core.asarray(obj.transpose(axes), dtype, device, None, stream), axes)


def asarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: Order = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    stream: StreamLike | None = None,
    blocking: bool = False,
) -> Array:
    """Uploads a NumPy array, nested lists or a number. The caller may change them once this returns.

    An Array is returned as it is, and another library's device array shares its memory, unless `dtype`,
    `order`, `device` or `copy` asks for a new one.
    """
    letter = letter_of(order, "K")
    if isinstance(a, np.ndarray) and a.ndim > 1 and copy is not False:
        return _upload(a, dtype, letter, device, stream)
    if not isinstance(a, Array):
        result = _core.asarray(a, dtype, device, None if copy is None else bool(copy), stream)
    else:
        result = a if type(a) is Array else a.view(type=Array)
        if device is not None or stream is not None:
            result = _core.asarray(result, None, device, False if copy is False else None, stream)
        if (dtype is not None and _core.dtype(dtype) is not a.dtype) or (copy and result.device == a.device):
            if copy is False:
                raise errors.ValueError("asarray: a new type needs a copy. Leave out copy=False.")
            with contextlib.nullcontext() if stream is None else _core.stream_of(stream):
                return astype(result, a.dtype if dtype is None else dtype, letter)
    if letter in "KA" or lies_in(result, letter):
        return result
    if copy is False:
        raise errors.ValueError("asarray: a new order needs a copy. Leave out copy=False.")
    return laid_out(result, letter)


def asanyarray(a: ArrayLike, dtype: DTypeLike = None, order: Order = None, **options: Varied) -> Array:
    """As `asarray`, but an instance of a subclass keeps its class."""
    result = asarray(a, dtype, order, **options)
    if (model := subclasses.first_instance([a])) is None:
        return result
    is_view = result.base is not None
    return model if is_view else subclasses.as_class(result, type(model), model)


def array(
    obj: ArrayLike,
    dtype: DTypeLike = None,
    copy: bool | None = True,
    order: Order = "K",
    subok: bool = False,
    ndmin: int = 0,
    *,
    device: DeviceLike = None,
    blocking: bool = False,
) -> Array:
    """As `asarray`, but by default it copies an Array too. Leading axes are added until there are `ndmin`."""
    # Programs for CuPy write copy=False where they mean "only if needed", and an upload always is.
    is_upload = not isinstance(obj, Array) and not hasattr(obj, "__cuda_array_interface__")
    convert = asanyarray if subok else asarray
    result = convert(obj, dtype, order, device=device, copy=None if is_upload and not copy else copy)
    return result if result.ndim >= ndmin else result[(None,) * (ndmin - result.ndim)]


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    """The array itself if it is row-major with no gaps and of that type, else a deferred copy that is."""
    if type(a) is Array and dtype is None and a.ndim:
        return a if a.is_contiguous else _core.copy(a)
    return array(a, dtype, None, "C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: DTypeLike = None) -> Array:
    """The array itself if it is column-major with no gaps and of that type, else a deferred copy that is."""
    return array(a, dtype, None, "F", ndmin=1)


def asfarray(a: ArrayLike, dtype: DTypeLike = np.float64) -> Array:
    """As `asarray`, with float64 for a `dtype` that is not floating or complex."""
    return asarray(a, dtype if is_inexact(_core.dtype(dtype)) else FLOAT64)


def asarray_chkfinite(a: ArrayLike, dtype: DTypeLike = None, order: Order = None) -> Array:
    """As `asarray`, but it waits, and refuses infinities and NaN."""
    result = asarray(a, dtype, order)
    if not _core.isfinite(result).all():
        raise errors.ValueError("The array must not contain infs or NaNs. Replace them with nan_to_num.")
    return result


def require(a: ArrayLike, dtype: DTypeLike = None, requirements: Iterable[str] | None = None) -> Array:
    """The array, or a copy, that is 'C_CONTIGUOUS', 'F_CONTIGUOUS', 'WRITEABLE' or has its 'OWNDATA'."""
    names = [
        "C_CONTIGUOUS",
        "CONTIGUOUS",
        "F_CONTIGUOUS",
        "FORTRAN",
        "OWNDATA",
        "WRITEABLE",
        "ALIGNED",
        "ENSUREARRAY",
    ]
    letters = set()
    for name in (each.upper() for each in requirements or ()):
        if name not in names and name not in [each[0] for each in names]:
            raise errors.ValueError(
                f"require: there is no requirement {name!r}. Choose from: {', '.join(names)}."
            )
        letters.add(name[0])
    if letters >= {"C", "F"}:
        raise errors.ValueError("require: an array cannot be asked to lie in both orders. Name one.")
    result = asarray(a, dtype, "C" if "C" in letters else "F" if "F" in letters else "A")
    must_copy = ("O" in letters and result.base is not None) or ("W" in letters and result._is_read_only())
    return copy(result, "A") if must_copy else result


def of_class(model: ArrayLike, subok: bool | None, result: Array) -> Array:
    return subclasses.as_class(result, type(model), model) if subok and isinstance(model, Array) else result


def copy(a: ArrayLike, order: Order = "K", subok: bool = False) -> Array:
    """A deferred copy: laid out like the array, or row-major for the order 'C' and column-major for 'F'."""
    return of_class(a, subok, made_like(array_of(a), letter_of(order, "K"), _core.copy))


def astype(
    x: Array,
    dtype: DTypeLike,
    order: Order = "K",
    casting: str | None = None,
    subok: bool | None = None,
    copy: bool = True,
    *,
    device: DeviceLike = None,
) -> Array:
    """A deferred copy as another type. With copy=False, an array that suits is returned as it is."""
    source = array_of(x)
    wanted = FLOAT64 if dtype is None else _core.dtype(dtype)
    letter = letter_of(order, "K")
    if casting is not None:
        expect_cast("astype", source.dtype, "the result", wanted, casting)
    if device is not None and _core.Device(device) != source.device:
        source, copy = _core.to_device(source, device, None), False
    if source.dtype is not wanted:
        return made_like(source, letter, lambda each: cast(each, wanted))
    is_ready = lies_in(source, letter) if letter != "A" else source.is_contiguous or is_column_major(source)
    return source if not copy and is_ready else made_like(source, letter, _core.copy)


def from_dlpack(x: object, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An Array over another library's memory, ordered after that library's pending work.

    Host memory goes to the CPU device. It is a copy only where `device`, `copy` or misaligned elements need
    one.
    """
    return _core.from_dlpack(x, device, copy)


def fromDlpack(dltensor: object) -> Array:
    """`from_dlpack` of a capsule."""
    return from_dlpack(dltensor)
