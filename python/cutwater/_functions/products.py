"""Sums of products."""

from __future__ import annotations

import math
import string
from collections.abc import Sequence

import numpy as np

from .. import _core, errors
from .._base.arguments import (
    array_of,
    arrays_of,
    cast,
    deliver,
    expect_array,
    expect_cast,
    integer,
    integers,
    widened_for,
)
from .._base.modules import warn
from .._base.orders import laid_out, letter_of
from .._base.types import ArrayLike, DTypeLike, Order, Shape, Varied, is_inexact, working_type
from .._core import Array
from .._ufuncs import table
from .._ufuncs.ufunc import operand_of
from .views import ravel

# fmt: off
__all__ = [
    "cross", "dot", "einsum", "inner", "kron", "matmul", "outer", "tensordot", "trace", "vdot", "vecdot",
]
# fmt: on


def _matrix_axes(axes: Sequence[Shape], ranks: list[int]) -> list[tuple[int, ...]]:
    given = [integers("matmul: an axis", each) for each in axes]
    if [len(each) for each in given] != ranks:
        raise errors.AxisError(
            f"matmul: `axes` is {axes}. Give three tuples, of {ranks} axes: for each factor and the result."
        )
    return given


def matmul(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
    order: Order = "K",
    axes: Sequence[Shape] | None = None,
) -> Array:
    """The product of matrices, or of stacks of them, which broadcast.

    A vector is a row on the left and a column on the right. `axes` says where the matrices lie in each factor
    and in the result.
    """
    a, b = expect_array("matmul", x1), expect_array("matmul", x2)
    if axes is not None:
        ranks = min(a.ndim, 2), min(b.ndim, 2)
        left, right, own = _matrix_axes(axes, [*ranks, sum(ranks) - 2])
        a, b = (_core.moveaxis(x, at, range(-len(at), 0)) for x, at in ((a, left), (b, right)))
        result = _core.moveaxis(matmul(a, b, dtype=dtype, casting=casting), range(-len(own), 0), own)
        return deliver("matmul", laid_out(result, letter_of(order, "K")), out, casting)
    if dtype is not None:
        for factor in (a, b):
            expect_cast("matmul", factor.dtype, "`dtype`", _core.dtype(dtype), casting)
        a, b = cast(a, dtype), cast(b, dtype)
    if out is None:
        return laid_out(a @ b, letter_of(order, "K"))
    if casting != "same_kind":
        return deliver("matmul", a @ b, out, casting)
    _core.matmul_into(out, a, b)
    return out


def dot(a: Varied, b: Varied, out: Array | None = None) -> Array:
    """Sums the products over the last axis of `a` and the last but one of `b`, or its only one."""
    if isinstance(a, Array) and isinstance(b, Array):
        return deliver("dot", _core.dot(a, b), out)
    return deliver("dot", table.multiply(operand_of("dot", a), operand_of("dot", b)), out)


def vdot(a: ArrayLike, b: ArrayLike) -> Array:
    """The sum of `conj(a) * b`, with both flattened."""
    first, second = map(ravel, arrays_of([a, b]))
    if first.size != second.size:
        raise errors.ValueError(
            f"vdot: there are {first.size} and {second.size} elements. They must be as many."
        )
    return _core.vecdot(first, second, -1)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The sum of `conj(x1) * x2` along an axis, deferred. The other axes broadcast."""
    first, second = arrays_of([x1, x2])
    return _core.vecdot(first, second, axis)


def inner(a: ArrayLike, b: ArrayLike) -> Array:
    """Sums the products over the last axis of each."""
    first, second = arrays_of([a, b])
    return _core.tensordot(first, second, -1, -1) if first.ndim and second.ndim else first * second


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The product of each element of `a` with each of `b`, as a matrix."""
    first, second = arrays_of([a, b])
    return deliver("outer", first.reshape(-1, 1) * second.reshape(-1), out)


def tensordot(a: ArrayLike, b: ArrayLike, axes: Varied = 2) -> Array:
    """Sums the products over the last `axes` axes of `a` and the first of `b`, or over two lists of axes."""
    first, second = arrays_of([a, b])
    if not np.iterable(axes):
        if not 0 <= (count := integer("tensordot: `axes`", axes)) <= min(first.ndim, second.ndim):
            raise errors.ValueError(
                f"tensordot: the shapes {first.shape} and {second.shape} do not have {count} axes to share."
            )
        axes = range(-count, 0), range(count)
    if len(axes) != 2:
        raise errors.ArgumentError("tensordot: `axes` wants a count, or the axes of each array as a pair.")
    return _core.tensordot(first, second, *(integers("tensordot: an axis", each) for each in axes))


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """Kronecker's product: `b` times each element of `a`, in blocks."""
    first, second = arrays_of([a, b])
    rank = max(first.ndim, second.ndim)
    outer_shape, inner_shape = ((1,) * (rank - each.ndim) + each.shape for each in (first, second))
    blocks = first.reshape([n for length in outer_shape for n in (length, 1)])
    blocks = blocks * second.reshape([n for length in inner_shape for n in (1, length)])
    return blocks.reshape([m * n for m, n in zip(outer_shape, inner_shape, strict=True)])


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross products of vectors of three elements. A missing third is zero; two pairs give a number."""
    if axis is not None:
        axisa = axisb = axisc = axis
    first, second = arrays_of([a, b])
    dtype = _core.result_type(first, second)
    if first.ndim == 0 or second.ndim == 0:
        raise errors.ValueError("cross: a 0-d array holds no vector.")
    wide = working_type(dtype) if is_inexact(dtype) else dtype
    u, v = _core.moveaxis(cast(first, wide), axisa, -1), _core.moveaxis(cast(second, wide), axisb, -1)
    if not {u.shape[-1], v.shape[-1]} <= {2, 3}:
        raise errors.ValueError(
            f"cross: the vectors have {u.shape[-1]} and {v.shape[-1]} elements. They need 2 or 3."
        )
    if 2 in (u.shape[-1], v.shape[-1]):
        warn("cross: vectors of two elements are deprecated, as in NumPy. Add a third.", DeprecationWarning)
    z = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
    if u.shape[-1] == v.shape[-1] == 2:
        return cast(z, dtype)
    uz, vz = (each[..., 2] if each.shape[-1] == 3 else 0 for each in (u, v))
    result = _core.stack([u[..., 1] * vz - uz * v[..., 1], uz * v[..., 0] - u[..., 0] * vz, z], -1)
    return _core.moveaxis(cast(result, dtype), -1, axisc)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: Array | None = None,
) -> Array:
    """The sum along a diagonal of the matrices in two axes."""
    return _core.diagonal(array_of(a), offset, axis1, axis2).sum(-1, dtype, out)


def _as_subscripts(operands: Sequence[Varied]) -> tuple[str, Sequence[Varied]]:
    """From the form in which each array is followed by a list of numbers."""

    def letters(numbers: Sequence[Varied]) -> str:
        names = string.ascii_uppercase + string.ascii_lowercase
        if any(
            each is not ... and not 0 <= integer("einsum: a subscript", each) < len(names) for each in numbers
        ):
            raise errors.ValueError(f"einsum: a subscript must lie from 0 to {len(names) - 1}.")
        return "".join("..." if each is ... else names[each] for each in numbers)

    result = f"->{letters(operands[-1])}" if len(operands) % 2 else ""
    return ",".join(map(letters, operands[1::2])) + result, operands[: len(operands) // 2 * 2 : 2]


def _cheapest_order(subscripts: str, arrays: list[Array]) -> tuple[str, list[Array]]:
    """The operands in an order that keeps each product from the left small."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    if "." in given or [len(term) for term in terms] != [each.ndim for each in arrays]:
        return subscripts, arrays
    wanted = (
        wanted if arrow else "".join(sorted(each for each in given if each != "," and given.count(each) == 1))
    )
    lengths = {
        name: n
        for term, each in zip(terms, arrays, strict=True)
        for name, n in zip(term, each.shape, strict=True)
    }

    def cost(order: list[int]) -> int:
        """The multiplications of the last product."""
        later = wanted + "".join(term for number, term in enumerate(terms) if number not in order[:-1])
        kept = {name for number in order[:-1] for name in terms[number] if name in later}
        return math.prod(lengths[name] for name in kept | set(terms[order[-1]]))

    def completed(order: list[int]) -> list[int]:
        while rest := [number for number in range(len(terms)) if number not in order]:
            order = min(([*order, number] for number in rest), key=cost)
        return order

    orders = [completed([first]) for first in range(len(terms))]
    best = min(orders, key=lambda order: sum(cost(order[:end]) for end in range(2, len(order) + 1)))
    return ",".join(terms[number] for number in best) + "->" + wanted, [arrays[number] for number in best]


def _rearranged(subscripts: str, array: Array) -> Array | None:
    """The view that the subscripts describe. None if they sum, or if they do not fit the array."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    if not all(
        name in string.ascii_letters for term in (given, wanted) for name in term.replace("...", "", 1)
    ):
        return None
    if not arrow:
        wanted = "..." + "".join(sorted(name for name in given if name != "." and given.count(name) == 1))
    unnamed = "".join(map(chr, range(256, 259 + array.ndim - len(given)))) if "..." in given else ""
    given, wanted = given.replace("...", unnamed), wanted.replace("...", unnamed)
    if len(given) != array.ndim or sorted(wanted) != sorted(set(given)):
        return None
    lengths = dict(zip(given, array.shape, strict=True))
    if tuple(lengths[name] for name in given) != array.shape:
        return None
    steps = list(zip(given, array.element_strides, strict=True))
    strides = [sum(step for each, step in steps if each == name) for name in wanted]
    return _core.as_strided(array, [lengths[name] for name in wanted], strides, 0)


def einsum(
    *operands: Varied,
    out: Array | None = None,
    dtype: DTypeLike = None,
    order: Order = "K",
    casting: str = "safe",
    optimize: Varied = False,
) -> Array:
    """Sums products as NumPy's subscripts say, as in `einsum('bij,bjk->bik', a, b)`.

    The arrays are taken in pairs, from the left, or with `optimize` in a cheaper order. As in NumPy, one
    array with nothing to sum gives a view, whatever `dtype` and `order` say.
    """
    if len(operands) < 2:
        raise errors.ValueError("einsum needs subscripts and at least one array.")
    subscripts, given = (
        (operands[0], operands[1:]) if isinstance(operands[0], str) else _as_subscripts(operands)
    )
    arrays = arrays_of(given)
    if len(arrays) == 1 and out is None and (view := _rearranged(subscripts, arrays[0])) is not None:
        return view
    for each in arrays if dtype is not None else ():
        expect_cast("einsum", each.dtype, "`dtype`", _core.dtype(dtype), casting)
    arrays = [cast(each, dtype) if dtype is not None else widened_for(out, each) for each in arrays]
    if optimize and len(arrays) > 2:
        subscripts, arrays = _cheapest_order(subscripts, arrays)
    return deliver("einsum", laid_out(_core.einsum(subscripts, arrays), letter_of(order, "K")), out)
