"""The methods of NumPy's and CuPy's arrays. Importing this gives them to the extension's class."""

from __future__ import annotations

import importlib
import inspect
import pickle
import types
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from .. import _core, errors
from .._base import subclasses
from .._base.orders import axis_order, in_reading_order, letter_of, made_like
from .._base.types import (
    ArrayLike,
    DeviceLike,
    DTypeLike,
    HostArray,
    Operand,
    Order,
    Shape,
    StreamLike,
    Varied,
    is_complex,
)
from .._core import Array
from .._functions import (
    conversion,
    cumulative,
    indexing,
    joining,
    moments,
    numerics,
    products,
    reductions,
    sorting,
    views,
)
from .._ufuncs.ufunc import operand_of
from . import construction, inspection, pickling, pointers, printing
from .attributes import Flags, flatiter


def _expect_twin(what: str, host: object, array: Array) -> None:
    if not isinstance(host, np.ndarray) or host.dtype.name != array.dtype.name:
        raise errors.TypeError(f"{what} wants a NumPy array of {array.dtype}, which is this array's type.")
    if host.shape != array.shape:
        raise errors.ValueError(f"{what} wants a NumPy array of shape {array.shape}, got {host.shape}.")


def get(
    a: Array,
    /,
    stream: StreamLike | None = None,
    order: Order = "C",
    out: HostArray | None = None,
    blocking: bool = True,
) -> HostArray:
    """CuPy's name for `numpy`. It can write to a NumPy array `out`."""
    axes = axis_order(a, letter_of(order, "C"))
    if out is not None:
        _expect_twin("get: `out`", out, a)
    with pointers.on(stream):
        values = (
            a.numpy() if axes is None else _core.permute_dims(a, axes).numpy().transpose(np.argsort(axes))
        )
    if out is None:
        return values
    out[...] = values
    return out


def set_(a: Array, /, arr: HostArray, stream: StreamLike | None = None) -> None:
    """Uploads a NumPy array of the same shape and type into this array."""
    _expect_twin("set", arr, a)
    with pointers.on(stream):
        a[...] = arr


def item(a: Array, /, *position: Varied) -> Varied:
    """Waits, and gives the only element as a Python number, or that at a flat position or at coordinates."""
    if not position:
        return a._item()
    key = position if len(position) > 1 else position[0]
    return (a[key] if isinstance(key, tuple) else a.flat[key])._item()


def tolist(a: Array, /) -> Varied:
    """Waits, and gives the values as nested lists of Python numbers."""
    return printing.readable(a).tolist()


def tobytes(a: Array, /, order: Order = "C") -> bytes:
    """Waits, and gives the elements' bytes."""
    return in_reading_order(a, letter_of(order, "C", "CFA")).numpy().tobytes()


def tofile(a: Array, /, fid: Varied, sep: str = "", format: str = "%s") -> None:
    """NumPy's `tofile` of a download."""
    a.numpy().tofile(fid, sep, format)


def dumps(a: Array, /) -> bytes:
    """The array as a pickle."""
    return pickle.dumps(a)


def dump(a: Array, /, file: Varied) -> None:
    """Writes the array as a pickle, to a path or a binary file."""
    write = file.write if hasattr(file, "write") else Path(file).write_bytes
    write(dumps(a))


def to_host_array(a: Array, /, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
    if copy is False:
        raise errors.ValueError("An Array's values reach NumPy only as a copy. Leave out copy=False.")
    return a.numpy() if dtype is None else np.asarray(printing.readable(a), dtype)


def to_device(a: Array, device: DeviceLike, /, *, stream: StreamLike | None = None) -> Array:
    """A view of this array if it is on `device`, else a copy there."""
    return _core.to_device(a, device, stream)


def copy(a: Array, /, order: Order = "C") -> Array:
    """A deferred copy: row-major, column-major for the order 'F', or for 'K' laid out like the array."""
    return _core.copy(a) if order == "C" else made_like(a, letter_of(order, "C"), _core.copy)


def view(a: Array, /, dtype: DTypeLike = None, type: type[Array] | None = None) -> Array:
    """A view of the same bytes as a subclass, or as a dtype, which may change the last axis's length."""
    if inspect.isclass(dtype) and issubclass(dtype, Array):
        if type is not None:
            raise errors.ValueError("view: a class was given twice.")
        dtype, type = None, dtype
    if type is not None and not (inspect.isclass(type) and issubclass(type, Array)):
        raise errors.ValueError(f"view: `type` wants a subclass of ndarray, got {type!r}.")
    return subclasses.as_class(_core.view_as(a, a.dtype if dtype is None else dtype), type or a.__class__, a)


def fill(a: Array, /, value: Varied) -> None:
    """Writes one value to every element."""
    if getattr(value, "ndim", 0) != 0:
        raise errors.ValueError("fill takes a single value. To copy an array, assign it: `x[...] = values`.")
    a[...] = operand_of("fill", value)


def reshape(a: Array, /, *shape: Varied, order: Order = "C", copy: bool | None = None) -> Array:
    """See `cutwater.reshape`. The lengths may also be separate arguments."""
    return views.reshape(a, shape[0] if len(shape) == 1 else shape, order, copy=copy)


def transpose(a: Array, /, *axes: Varied) -> Array:
    """A view with the axes in the given order, or in reverse."""
    return views.transpose(a, axes[0] if len(axes) == 1 else axes or None)


def flatten(a: Array, /, order: Order = "C") -> Array:
    """A copy of the elements as a vector."""
    return _core.reshape(in_reading_order(a, letter_of(order, "C")), -1, True)


def sort(
    a: Array,
    /,
    axis: int = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> None:
    """Sorts this array in place along an axis."""
    if axis is None:
        raise errors.TypeError("sort in place needs an axis. For a flattened copy, use cutwater.sort.")
    a[...] = sorting.sort(a, axis, kind, descending=descending, stable=stable)


def partition(a: Array, /, kth: Shape, axis: int = -1) -> None:
    """Partitions this array in place along an axis."""
    a[...] = sorting.partition(a, kth, axis)


def compress(a: Array, /, condition: ArrayLike, axis: int | None = None, out: Array | None = None) -> Array:
    """See `cutwater.compress`."""
    return indexing.compress(condition, a, axis, out)


def conj(a: Array, /) -> Array:
    """With the imaginary parts negated. As in NumPy, a real array gives itself."""
    return _core.conj(a) if is_complex(a) else a


def byteswap(a: Array, /, inplace: bool = False) -> Array:
    """With the bytes of each number, or of each part of a complex one, in reverse order."""
    parts = _core.copy(a).reshape(-1, 1).view(a.real.dtype).reshape(-1, 1).view(np.uint8)
    swapped = _core.copy(parts[:, ::-1]).reshape(-1).view(a.dtype).reshape(a.shape)
    if inplace:
        a[...] = swapped
    return a if inplace else swapped


def contains(a: Array, value: Varied, /) -> bool:
    found: Varied = a == value
    return isinstance(found, Array) and bool(found.any())


def divide_with_remainder(a: Operand, b: Operand, /) -> tuple[Array, Array]:
    quotient: Varied = a // b  # type: ignore[operator]
    return quotient, a % b  # type: ignore[operator]


def _set_real(a: Array, value: ArrayLike) -> None:
    _core.real_view(a)[...] = value


def _set_imag(a: Array, value: ArrayLike) -> None:
    _core.imag_view(a)[...] = value


def _set_flat(a: Array, value: ArrayLike) -> None:
    flatiter(a)[:] = value


def call_ufunc(a: Array, ufunc: np.ufunc, method: str, /, *inputs: Varied, **options: Varied) -> Varied:
    return importlib.import_module("cutwater._interop.numpy_dispatch").call_ufunc(
        ufunc, method, *inputs, **options
    )


def call_function(
    a: Array, function: Varied, classes: Iterable[type], args: Sequence[Varied], kwargs: Mapping[str, Varied]
) -> Varied:
    return importlib.import_module("cutwater._interop.numpy_dispatch").call_function(
        a, function, classes, args, kwargs
    )


class Methods:
    """To a type checker, this is the base class of Array."""

    __slots__ = ()

    all = reductions.all
    any = reductions.any
    argmax = reductions.argmax
    argmin = reductions.argmin
    argpartition = sorting.argpartition
    argsort = sorting.argsort
    astype = conversion.astype
    byteswap = byteswap
    choose = indexing.choose
    clip = numerics.clip
    compress = compress
    conj = conjugate = conj
    copy = copy
    cumprod = cumulative.cumprod
    cumsum = cumulative.cumsum
    diagonal = views.diagonal
    dot = products.dot
    dump = dump
    dumps = dumps
    fill = fill
    flatten = flatten
    get = get
    item = item
    max = reductions.max
    mean = moments.mean
    min = reductions.min
    nonzero = indexing.nonzero
    partition = partition
    prod = reductions.prod
    ptp = reductions.ptp
    put = indexing.put
    ravel = views.ravel
    repeat = joining.repeat
    reshape = reshape
    round = numerics.round
    scatter_add = indexing.scatter_add
    searchsorted = sorting.searchsorted
    set = set_
    sort = sort
    squeeze = views.squeeze
    std = moments.std
    sum = reductions.sum
    swapaxes = views.swapaxes
    take = indexing.take
    to_device = to_device
    tobytes = tobytes
    tofile = tofile
    tolist = tolist
    trace = products.trace
    transpose = transpose
    var = moments.var
    view = view

    __array__ = to_host_array
    __array_function__ = call_function
    __array_namespace__ = inspection.namespace_of
    __array_priority__ = 10.0  # Above NumPy's arrays, below those that wrap them.
    __array_ufunc__ = call_ufunc
    __bytes__ = tobytes
    __contains__ = contains
    __copy__ = conversion.copy
    __divmod__ = divide_with_remainder


_FOR_PYTHON_ALONE = {
    "data": property(pointers.data_of),
    "flags": property(Flags, doc=Flags.__doc__),
    "flat": property(flatiter, _set_flat, doc=flatiter.__doc__),
    "imag": property(numerics.imag, _set_imag),
    "real": property(numerics.real, _set_real),
    "_create": classmethod(construction.create),
    "__class_getitem__": classmethod(types.GenericAlias),
    "__dask_tokenize__": lambda a: importlib.import_module("cutwater._interop.dask_chunks").tokenize(a),
    "__deepcopy__": lambda a, memo: conversion.copy(a),
    "__format__": printing.formatted,
    "__init_subclass__": classmethod(construction.prepare_subclass),
    "__rdivmod__": lambda a, b: divide_with_remainder(b, a),
    "__reduce_ex__": pickling.reduce_array,
    "__repr__": printing.to_repr,
    "__round__": lambda a, ndigits=None: round(a.item(), ndigits),
    "__sizeof__": lambda a: Array.__basicsize__ + a.nbytes,
    "__str__": printing.to_text,
}

for _name, _member in (vars(Methods) | _FOR_PYTHON_ALONE).items():
    if _name not in ("__module__", "__doc__", "__slots__", "__firstlineno__", "__static_attributes__"):
        setattr(Array, _name, _member)
