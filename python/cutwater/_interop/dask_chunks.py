"""Makes arrays Dask's chunks."""

import math
import sys
from typing import Any

import numpy as np

from .. import Array, full
from .._base.types import DTypeLike


def tokenize(array: Array) -> tuple[object, ...]:
    """Equal for arrays of one device, type, shape and contents."""
    from dask.hashing import hash_buffer_hex

    contents = array.numpy().reshape(-1).view(np.uint8)
    return "cutwater.Array", array.device.name, array.dtype.name, array.shape, hash_buffer_hex(contents.data)


def _weigh(chunk: Array) -> int:
    # A worker weighs each task's result. One that stayed deferred would keep its inputs alive, unaccounted.
    return sys.getsizeof(chunk.eval())


def _count(
    chunk: Array, axis: int | tuple[int, ...] | None = None, keepdims: bool = False, dtype: DTypeLike = float
) -> Array:
    """The elements behind each result of a reduction. Dask's own answer would be a host array."""
    every = range(chunk.ndim)
    axes = every if axis is None else [every[each] for each in ((axis,) if isinstance(axis, int) else axis)]
    shape = [1 if each in axes else chunk.shape[each] for each in every if keepdims or each not in axes]
    return full(shape, math.prod(chunk.shape[each] for each in axes), dtype, device=chunk.device)


def register() -> None:
    """Dask has no entry point for chunk types, and a worker imports the two packages in either order."""
    from dask.array import chunk_types, dispatch
    from dask.sizeof import sizeof

    def on_host(lookup: Any) -> None:  # noqa: ANN401
        lookup.register(Array, lambda chunk, *args, **kwargs: lookup(np.asarray(chunk), *args, **kwargs))

    chunk_types.register_chunk_type(Array)
    sizeof.register(Array, _weigh)
    dispatch.numel_lookup.register(Array, _count)
    on_host(dispatch.percentile_lookup)
    on_host(dispatch.to_numpy_dispatch)
