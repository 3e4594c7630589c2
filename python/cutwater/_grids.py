"""NumPy's `mgrid` and `ogrid`, which spell `meshgrid` of `arange` and `linspace` as slices."""

from . import _core, errors
from ._core import Array


def _points(bounds: object) -> Array:
    if not isinstance(bounds, slice) or bounds.stop is None:
        raise errors.TypeError("An axis of a grid is `start:stop:step`, or `start:stop:5j` for five points.")
    start = 0 if bounds.start is None else bounds.start
    if isinstance(bounds.step, complex):
        return _core.linspace(start, bounds.stop, int(abs(bounds.step)))
    return _core.arange(start, bounds.stop, 1 if bounds.step is None else bounds.step)


def _grids(key: tuple[slice, ...], sparse: bool) -> tuple[Array, ...]:
    vectors = [_points(bounds) for bounds in key]
    dtype = _core.result_type(_core.int64, *vectors)
    return _core.meshgrid(*(vector.astype(dtype) for vector in vectors), indexing="ij", sparse=sparse)


class DenseGrid:
    """Indexed with slices, it gives each axis's coordinates at every point, stacked."""

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Array:
        return _core.stack(_grids(key, sparse=False)) if isinstance(key, tuple) else _points(key)


class OpenGrid:
    """Indexed with slices, it gives each axis's coordinates, shaped to broadcast with the others."""

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Array | tuple[Array, ...]:
        return _grids(key, sparse=True) if isinstance(key, tuple) else _points(key)
