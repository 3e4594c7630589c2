"""Arguments as NumPy takes them: anything like an array, axes, options by name, and `out`."""

import math
import operator
from collections.abc import Collection, Iterable

import numpy as np

from .. import _core, errors
from .._core import Array
from .modules import warn
from .types import ArrayLike, Axes, DType, DTypeLike, HostArray, Shape, Varied, is_complex, kind

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def array_of(value: ArrayLike | None, beside: Array | None = None) -> Array:
    """An Array as it is. Anything else goes to the device of `beside`, or the current one."""
    if isinstance(value, Array):
        return value
    return _core.asarray(value, None, None if beside is None else beside.device, None, None)


def arrays_of(values: Iterable[ArrayLike]) -> list[Array]:
    """As `array_of`, beside the first that is an Array."""
    given = list(values)
    first = next((value for value in given if isinstance(value, Array)), None)
    return [array_of(value, first) for value in given]


def expect_array(name: str, value: object) -> Array:
    """For what is written, and for where an upload in each call would go unnoticed."""
    if not isinstance(value, Array):
        given = "a host array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        raise errors.TypeError(f"{name} wants an Array, got {given}. Make one with cutwater.asarray.")
    return value


def host_of(value: ArrayLike, dtype: DTypeLike = None) -> HostArray:
    """For a few numbers that steer an algorithm. It waits if they are on a device."""
    return np.asarray(value, dtype)


def cast(array: Array, dtype: DTypeLike) -> Array:
    """The array itself if it has the type, else a row-major copy. Dropping imaginary parts warns."""
    if dtype is None or array.dtype is (wanted := _core.dtype(dtype)):
        return array
    if is_complex(array) and kind(wanted) in "iuf":
        warn("Casting complex values to real discards the imaginary part", np.exceptions.ComplexWarning)
        array = _core.real_view(array)
    return _core.astype(array, wanted)


def constant(value: Varied, dtype: DTypeLike, beside: Array, shape: Shape = ()) -> Array:
    """One value on the device of `beside`. It takes no memory inside an expression."""
    return _core.full(shape, value, dtype, beside.device, None)


def counting(length: int, beside: Array) -> Array:
    """The int64 numbers below `length`, on the device of `beside`."""
    return _core.arange(0, length, 1, None, beside.device, None)


def complex_of(real: Array, imag: Array) -> Array:
    """Unlike `real + 1j * imag`, it keeps infinities."""
    dtype = _core.result_type(real, imag, np.complex64)
    result = _core.empty(_core.broadcast_shapes(real.shape, imag.shape), dtype, real.device, None)
    _core.real_view(result)[...] = real
    _core.imag_view(result)[...] = imag
    return result


def integer(name: str, value: Varied) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise errors.TypeError(f"{name} must be an integer, got a {type(value).__name__}.") from None


def integers(name: str, values: Varied) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    if isinstance(values, Array | np.ndarray):
        values = values.tolist()
    return tuple(integer(name, each) for each in (values if np.iterable(values) else [values]))


def axis_of(name: str, axis: Varied, ndim: int) -> int:
    """The axis as a number from 0."""
    number = integer(f"{name}: an axis", axis)
    if not -ndim <= number < ndim:
        raise errors.AxisError(f"{name}: there is no axis {number} in an array of {ndim} axes.")
    return number % ndim


def axes_of(name: str, axes: Axes, ndim: int) -> tuple[int, ...]:
    """Distinct axes as numbers from 0. None stands for all."""
    if axes is None:
        return tuple(range(ndim))
    numbers = tuple(axis_of(name, each, ndim) for each in integers(f"{name}: an axis", axes))
    if len(set(numbers)) != len(numbers):
        raise errors.ValueError(f"{name}: the axes {axes} name one axis twice.")
    return numbers


def part(array: Array, axis: int, key: Varied) -> Array:
    """`array[key]` along one axis, which is a number from 0. It is a view even where no axis is left."""
    return array[(*[slice(None)] * axis, key, ...)]


def along(vector: Array, axis: int, ndim: int) -> Array:
    """A view that broadcasts along one of `ndim` axes."""
    return _core.reshape(vector, [vector.size if each == axis else 1 for each in range(ndim)], None)


def as_rows(name: str, array: Array, axes: Axes) -> tuple[Array, tuple[int, ...]]:
    """The array with those axes merged into a last one, and its shape with ones in their places."""
    merged = axes_of(name, axes, array.ndim)
    kept = [axis for axis in range(array.ndim) if axis not in merged]
    shape = [*(array.shape[axis] for axis in kept), math.prod(array.shape[axis] for axis in merged)]
    rows = _core.reshape(_core.permute_dims(array, [*kept, *merged]), shape, None)
    return rows, tuple(1 if axis in merged else length for axis, length in enumerate(array.shape))


def flat_key(array: Array, positions: Array) -> tuple[Array, tuple[Array, ...]]:
    """A view of the array, and the key that picks these row-major positions from it."""
    if array.is_contiguous or array.ndim == 1:
        return _core.reshape(array, -1, None), (positions,)
    inner = []
    for length in array.shape[:0:-1]:
        inner.append(positions % length)
        positions = positions // length
    return array, (positions, *inner[::-1])


def one_of(name: str, value: object, choices: Collection[object]) -> None:
    if isinstance(value, Array | np.ndarray | list) or value not in choices:
        raise errors.ValueError(f"{name} cannot be {value!r}. Choose from: {', '.join(map(repr, choices))}.")


def can_cast(given: DType, wanted: DType, casting: str) -> bool:
    one_of("`casting`", casting, _CASTINGS)
    if "V" not in (given.kind, wanted.kind) or casting not in ("safe", "same_kind"):
        return np.can_cast(given, wanted, casting)  # type: ignore[arg-type]
    if casting == "safe":
        return _core.result_type(given, wanted) == wanted
    return "buifc".index(kind(given)) <= "buifc".index(kind(wanted))


def expect_cast(name: str, given: DType, target: str, wanted: DType, casting: str = "same_kind") -> None:
    if given is not wanted and not can_cast(given, wanted, casting):
        raise errors.TypeError(
            f"{name} gives {given}, which cannot be written to {target}, an array of {wanted}, under the rule"
            f" {casting!r}. Convert with astype, and assign."
        )


def deliver(name: str, result: Array, out: Array | None, casting: str = "same_kind") -> Array:
    """The result, or `out` with that written to it. It is deferred, so its kernel writes straight there."""
    if out is None:
        return result
    expect_array(f"{name}: `out`", out)
    expect_cast(name, result.dtype, "`out`", out.dtype, casting)
    if result.shape != out.shape:
        raise errors.ValueError(
            f"{name} gives the shape {result.shape}, which cannot be written to `out`, of shape {out.shape}."
        )
    out[...] = result
    return out


def widened_for(out: Array | None, array: Array) -> Array:
    """The array as a reduction or a running total takes it: in the type of `out`, as far as that is wider."""
    if not isinstance(out, Array):
        return array
    common = _core.result_type(array, out)
    # uint64 with a signed type gives float64, which would lose digits.
    return array if kind(common) in "fc" and kind(out) not in "fc" else cast(array, common)


def taken_as(a: ArrayLike, dtype: DTypeLike, out: Array | None) -> Array:
    """The elements as `dtype`, or else as `out` widens them."""
    return widened_for(out, array_of(a)) if dtype is None else cast(array_of(a), dtype)
