"""Pickles name `cutwater._load_array`, and every later release must go on loading each format.

Format 1: the type's name, the shape, and the elements as little-endian bytes in row-major order. A
column-major array is stored as the transpose of such a one.
"""

import copyreg
import pickle
from typing import SupportsIndex

import numpy as np

from .. import _core, errors
from .._base.orders import is_column_major
from .._base.types import Varied
from .._core import Array

_FORMAT = 1
_OUT_OF_BAND_PROTOCOL = 5


def _load_array(version: int, /, *fields: Varied) -> Array:
    if version != _FORMAT or len(fields) != 3:
        raise errors.ValueError(
            f"This array was pickled in format {version} with {len(fields)} fields, which cutwater"
            f" {_core.__version__} cannot load. Upgrade cutwater."
        )
    name, shape, contents = fields
    return _core.from_bytes(contents, name, shape)


_load_array.__module__ = "cutwater"


def reduce_array(array: Array, protocol: SupportsIndex) -> tuple[Varied, ...]:
    if not array.is_contiguous and is_column_major(array):
        return getattr, (array.T, "T")
    host = array.numpy().reshape(-1).view(np.uint8)
    contents = pickle.PickleBuffer(host.data) if int(protocol) >= _OUT_OF_BAND_PROTOCOL else host.tobytes()
    return _load_array, (_FORMAT, array.dtype.name, array.shape, contents)


# The extension's functions go to other processes by name, as Python's do. Their type is its own.
copyreg.pickle(type(_core.synchronize), lambda function: function.__qualname__)
