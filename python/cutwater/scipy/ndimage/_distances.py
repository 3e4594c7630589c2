"""The distance from each element to the nearest zero.

A squared distance is a sum over the axes, so they are taken in turn. Along each, every element tries those
within a radius. The result is exact once no distance exceeds that radius, which grows until then.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ... import _core
from ... import _namespace as xp
from ..._base.arguments import cast, counting
from ..._base.types import FLOAT64, ArrayLike, Varied
from ..._core import Array
from ._ranks import real_image
from ._windows import ImageError, extended, for_each_axis

_FIRST_RADIUS = 16


def _coordinates(image: Array) -> tuple[Array, ...]:
    with image.device:
        return tuple(xp.indices(image.shape, sparse=True))


def _within(
    is_set: Array, spacings: Sequence[float], radius: float, wants_places: bool
) -> tuple[Array, list[Array]]:
    """The squared distances to the zeros within this radius, and if wanted, the nearest's coordinates."""
    squares, own = _core.where(is_set, np.float64(np.inf), 0), _coordinates(is_set)
    nearest = [xp.broadcast_to(each, is_set.shape) for each in own] if wants_places else []
    for axis, (length, spacing) in enumerate(zip(is_set.shape, spacings, strict=True) if is_set.size else ()):
        if radius >= spacing * (length // 2):
            others, first = xp.swapaxes(squares[..., None], axis, -1), 0 * own[axis]
            steps = counting(length, is_set) - own[axis][..., None]
        else:
            reach = math.ceil(radius / spacing)
            sizes = [2 * reach + 1 if each == axis else 1 for each in range(is_set.ndim)]
            padded = extended(squares, sizes, [0] * len(sizes), "constant", math.inf)
            others, first = xp.sliding_window_view(padded, sizes[axis], axis), own[axis] - reach
            steps = counting(sizes[axis], is_set) - reach
        tried = others + (steps * spacing) ** 2
        squares = tried.min(-1)
        if wants_places:
            best = xp.maximum(first + tried.argmin(-1), 0)
            nearest = [xp.take_along_axis(each, best, axis) for each in nearest]
    return squares, nearest


def _nearest_zeros(is_set: Array, spacings: Sequence[float], wants_places: bool) -> tuple[Array, list[Array]]:
    widest = max(
        (each * (length // 2) for each, length in zip(spacings, is_set.shape, strict=True)), default=0
    )
    radius = _FIRST_RADIUS * min((each for each in spacings if each), default=0)
    while True:
        squares, nearest = _within(is_set, spacings, radius, wants_places)
        if radius >= widest or is_set.size == 0 or (farthest := math.sqrt(squares.max())) <= radius:
            return squares, nearest
        radius = min(farthest, 4 * radius)


def _written(name: str, values: Array, target: Array | None, is_wanted: bool) -> list[Array]:
    if target is None:
        return [values] if is_wanted else []
    if (
        not is_wanted
        or target.shape != values.shape
        or target.dtype.kind not in ("f" if values.dtype.kind == "f" else "iu")
        or (
            target.dtype.kind != "f"
            and (target.itemsize < 2 or max(values.shape) > np.iinfo(target.dtype).max)
        )
    ):
        raise ImageError(
            f"`{name}` must be asked for, and be an array of {values.dtype} with the shape {values.shape}."
        )
    target[...] = values
    return []


def distance_transform_edt(
    image: ArrayLike,
    sampling: Varied = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: Array | None = None,
    indices: Array | None = None,
    *,
    block_params: Varied = None,
    float64_distances: bool = True,
) -> Varied:
    """The exact distance from each element to the nearest zero, and that zero's coordinates. It may wait."""
    is_set = cast(real_image(image), bool)
    if not (return_distances or return_indices):
        raise ImageError("Neither distances nor indices were asked for.")
    given = for_each_axis("sampling", 1 if sampling is None else sampling, is_set.ndim)
    spacings = [abs(float(each)) for each in given]
    squares, nearest = _nearest_zeros(is_set, spacings, return_indices)
    if is_set.ndim:  # Without any zero, SciPy measures from just before the first element.
        corner, is_lost = [-(axis == 0) for axis in range(is_set.ndim)], xp.isinf(squares)
        nearest = [_core.where(is_lost, *pair) for pair in zip(corner, nearest, strict=False)]
        legs = zip(_coordinates(is_set), corner, spacings, strict=True)
        squares = _core.where(is_lost, sum(((each - at) * step) ** 2 for each, at, step in legs), squares)
    lengths = cast(xp.sqrt(squares), FLOAT64 if float64_distances else np.float32)
    if distances is not None and distances.dtype != lengths.dtype:
        raise ImageError(f"`distances` must be an array of {lengths.dtype}.")
    results = _written("distances", lengths, distances, return_distances)
    if indices is not None and not return_indices:
        raise ImageError("`indices` must be asked for. Pass `return_indices=True`.")
    if return_indices:
        results += _written("indices", cast(xp.stack(nearest), np.int32), indices, return_indices)
    return tuple(results) if len(results) == 2 else results[0] if results else None
